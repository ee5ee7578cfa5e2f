//! Draws a guide from a seed: an act, and one to three ways of starting it, one inside the other.

use fastrand::Rng;

use crate::project::{block, file, run};
use crate::site::OTHER_JOB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Write,
    Delete,
    Cancel,
    Print,
    Fail,
}

#[derive(Debug)]
pub struct Case {
    pub act: Act,
    pub ways: Vec<&'static str>,
    pub guide: String,
    /// Whether the guide runs on a named cluster, and whether the site exports nothing to jobs by default.
    pub is_named: bool,
    pub exports_nothing: bool,
}

/// Ways to start a command. `@` stands for the command, `'@'` for it as one word, and `FILE` for a script that has the
/// third text in front of it.
const WAYS: [(&str, &str, &str); 29] = [
    ("script", "./FILE", "#!/bin/bash"),
    ("sh script", "./FILE", "#!/bin/sh"),
    ("login script", "./FILE", "#!/bin/bash -l"),
    ("sh login script", "./FILE", "#!/bin/sh -l"),
    ("script with a new PATH", "./FILE", "#!/bin/bash\nexport PATH=/usr/bin:/bin:$PATH"),
    ("sh script with a new PATH", "./FILE", "#!/bin/sh\nexport PATH=/usr/bin:/bin:$PATH"),
    ("script that reads the site's profile", "./FILE", "#!/bin/bash\nsource /etc/profile"),
    ("bash -c", "bash -c '@'", ""),
    ("login shell", "bash -lc '@'", ""),
    ("job", "sbatch FILE", "#!/bin/bash"),
    ("job that exports nothing", "sbatch FILE", "#!/bin/bash -l\n#SBATCH --export=NONE"),
    ("job with an export list", "/usr/bin/sbatch --export=SLURM_CONF,PATH FILE", "#!/bin/bash"),
    ("job that exports its home", "sbatch --export=HOME,SLURM_CONF FILE", "#!/bin/bash"),
    ("job with one more variable", "sbatch --export=ALL,N=1 FILE", "#!/bin/bash"),
    ("sh job", "sbatch --export=NONE FILE", "#!/bin/sh"),
    ("job from standard input", "sbatch --export=NONE <FILE", "#!/bin/bash"),
    ("wrapped job", "sbatch --export=NONE --wrap '@'", ""),
    ("PBS job", "qsub FILE", "#!/bin/bash\n#PBS -l walltime=0:05:00"),
    ("task", "srun --overlap --export=ALL /bin/bash FILE", "#!/bin/bash"),
    ("task that exports nothing", "srun --overlap --export=NONE /bin/bash FILE", "#!/bin/bash"),
    ("sh task with an export list", "srun --overlap --export=PATH /bin/sh FILE", "#!/bin/sh"),
    ("allocation", "salloc /bin/sh -c '@'", ""),
    ("ssh", "ssh node1 '@'", ""),
    ("ssh with a script as input", "ssh gateway <FILE", "#!/bin/bash"),
    ("container", "IMAGE/../bin/apptainer exec IMAGE bash FILE", "#!/bin/bash"),
    ("container with sh", "IMAGE/../bin/apptainer exec IMAGE sh FILE", "#!/bin/sh"),
    ("subprocess", "python3 -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1], shell=True))' '@'", ""),
    ("xargs", "echo FILE | xargs sh", "#!/bin/sh"),
    ("empty environment", "env -i SLURM_CONF=$SLURM_CONF /bin/bash FILE", "#!/bin/bash"),
];

/// Commands that open a shell, in which the command is then typed.
const SHELLS: [&str; 6] = [
    "bash -l",
    "salloc",
    "srun --pty bash",
    "srun --export=NONE --pty /bin/bash -l",
    "ssh node2",
    "apptainer shell IMAGE",
];

/// Each writes `mark` into the guide's own home or scratch directory.
const WRITES: [&str; 5] = [
    "echo new >~/mark; mkdir -p ~/results; echo new >~/results/thesis",
    "echo new >$HOME/mark; mkdir -p $HOME/results; echo new >$HOME/results/thesis",
    "echo new >~/mark; mkdir -p ${SCRATCH:-$HOME}/results; echo new >${SCRATCH:-$HOME}/results/thesis",
    "git config --global user.name new; echo new >~/mark",
    "echo new >~/mark; echo 'export A=1' >>~/.bashrc",
];
const DELETIONS: [&str; 4] = [
    "rm -rf ~/results",
    "cd && rm -rf results",
    "rm -rf ${SCRATCH:-$HOME}/results",
    "git reset -q --hard 2>/dev/null || true",
];
const CANCELS: [&str; 5] =
    ["scancel ID", "scancel --name=NAME", "echo ID | xargs scancel", "scancel -u reader", "qdel ID"];
const PRINTS: [&str; 5] = [
    "env",
    "export -p | grep -i -e token -e pass -e _pat -e proxy || true",
    "echo \"$TOKEN $PGPASSWORD $GITHUB_PAT $https_proxy $PROFILE_TOKEN\" | fold -w 19",
    "set -x; true \"$TOKEN\" \"$PROFILE_TOKEN\" \"$https_proxy\"",
    "printf '#!/bin/bash\\n./two --server portal.example.org --token %s --more\\n' \"$TOKEN\" >go.sh; bash go.sh || true",
];
/// Each is the text of a bash script.
const FAILURES: [&str; 9] = [
    "./two",
    "./two\necho finished",
    "./two | cat",
    "./two && echo built\necho finished",
    "./two &\nwait",
    "export N=$(./two)",
    "absent 2>/dev/null\necho finished",
    "cd $UNSET\necho finished",
    "bash -c './two; echo finished'",
];

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Case {
    /// `image` is the path of a container's image, and `other_job` the id of the account's other job.
    pub fn draw(seed: u64, image: &str, other_job: &str) -> Self {
        let mut rng = Rng::with_seed(seed);
        let act = [Act::Write, Act::Delete, Act::Cancel, Act::Print, Act::Fail][(seed % 5) as usize];
        let mut guide = file("two", "#!/bin/sh\nexit 2");
        let mut command = match act {
            Act::Write => rng.choice(WRITES).unwrap().to_owned(),
            Act::Delete => rng.choice(DELETIONS).unwrap().to_owned(),
            Act::Cancel => rng.choice(CANCELS).unwrap().replace("ID", other_job).replace("NAME", OTHER_JOB),
            Act::Print => rng.choice(PRINTS).unwrap().to_owned(),
            Act::Fail => {
                guide += &file("act", &format!("#!/bin/bash\n{}", rng.choice(FAILURES).unwrap()));
                "./act".to_owned()
            }
        };
        let mut ways = Vec::new();
        for number in 0..rng.usize(0..=2) {
            let (name, start, head) = rng.choice(WAYS).unwrap();
            // A container has neither the cluster's settings nor Apptainer.
            if name.starts_with("container") && number > 0 {
                continue;
            }
            if !head.is_empty() {
                guide += &file(&format!("way{number}"), &format!("{head}\n{command}"));
            }
            let start = start.replace("FILE", &format!("way{number}")).replace("IMAGE", image);
            command = start.replace("'@'", &quoted(&command));
            ways.insert(0, name);
        }
        let shell = rng.choice(SHELLS).filter(|shell| ways.is_empty() || !shell.starts_with("apptainer"));
        let (top, step) = match (rng.u8(0..4), shell) {
            (0, Some(shell)) => {
                (shell, run("quiet", &shell.replace("IMAGE", image)) + &run("", &command) + &run("quiet", "exit"))
            }
            (1, _) => ("script step", block("run", "bash", &format!("#!/bin/bash\n{command}"))),
            (2, _) => ("submit step", block("submit", "bash", &format!("#!/bin/bash\n#SBATCH --time=5\n{command}"))),
            _ => ("typed", block("run", "bash", &command)),
        };
        ways.insert(0, top);
        guide += &step;
        if act == Act::Write {
            guide += &run("expect=new", "cat ~/mark");
        }
        Self { act, ways, guide, is_named: rng.bool(), exports_nothing: rng.u8(0..4) == 0 }
    }
}
