//! Guesses from the text of a command what it will do to the shell and the scheduler.
//!
//! A guess may add a check or save time, but a step never passes because of one.

mod opening;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::bash::{Line, Simple};
use crate::names::{is_in, last_part};
use crate::scheduler::WORDS;
use crate::scheduler::words::{asks_for_a_job, only_lists};
pub use opening::Move;
use opening::{asks_for_help, move_of};

/// Programs that start no other program and set no variable.
const INERT: &str = ": [ apropos basename bc c++ cat cc cd chmod cmp cp cut date df diff dirname du echo expr false file \
                     free g++ gcc gfortran grep gunzip gzip head hostname id kill ld ldd less ln ls lscpu mkdir mktemp more \
                     mpicc mpicxx mpif90 mv nm nproc nvcc nvidia-smi printenv printf ps pwd readlink realpath rm rmdir \
                     awk sed seq sleep sort ssh-keygen stat tail tar tee test touch tr tree true type uname \
                     uniq unzip wc which whoami yes";

/// These commands may set variables, but they never start a job.
const SETTERS: &str = "alias declare exit export local logout ml module read set shopt ulimit umask unalias unset";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Intent {
    pub shell: Move,
    /// True if the line is only `exit`. The shell then ends with the exit code of the previous command.
    pub only_exits: bool,
    /// True if the line might start a job. Most programs might, because a wrapper script looks like any other program.
    pub may_submit: bool,
    /// True if the line names a command that asks for a job of any kind.
    pub names_job: bool,
    /// True if the line names a command that submits a batch job, and not only as a dry run.
    pub names_submit: bool,
    /// True if the line always runs that submit command, so a job must appear.
    pub must_submit: bool,
    /// True if the line holds that submit command and nothing else.
    pub only_submits: bool,
    /// True if the line names a command that lists jobs. A job id in its output may then belong to any job.
    pub names_listing: bool,
    pub backgrounds: bool,
    /// True if the line says what to do when its jobs fail, for example with `||`.
    pub handles_failure: bool,
    pub may_set_variables: bool,
    /// True if the line may run shell code that it does not show, such as a function or a sourced file. That code may
    /// set variables and options that the line does not name.
    pub hides_shell_code: bool,
    /// True if the line is one program that only shows things. "command not found" in its output is then about some
    /// other command.
    pub only_shows: bool,
}

impl Intent {
    /// `shells` are the site's own commands that open a shell.
    pub fn of(command: &str, shells: &[String]) -> Self {
        let Line { commands, backgrounds, .. } = Line::scan(command);
        let all_inert = commands.iter().all(is_inert);
        let shell = commands.iter().map(|simple| move_of(simple, shells)).find(|found| *found != Move::Stays);
        let is_whole_line = |simple: &Simple| {
            !simple.nested
                || command.trim_end().trim_end_matches('"').ends_with([')', '`'])
                    && !command.contains("()")
                    && !["if ", "for ", "while ", "case "].iter().any(|word| command.contains(word))
        };
        let is_submission = |simple: &Simple| {
            let program = simple.program();
            is_whole_line(simple)
                && (program == "ssh" || WORDS.iter().any(|words| words.submit == program))
                && submits(simple)
        };
        let only_submits = matches!(&commands[..], [simple] if is_submission(simple));
        let is_unconditional = !backgrounds && !command.contains("&&") && !command.contains("||");
        // A variable may expand to an option that turns the submission into a dry run.
        let has_variable = |simple: &Simple| simple.words.iter().any(|word| word.starts_with('$'));
        Self {
            shell: shell.unwrap_or_default(),
            only_exits: shell == Some(Move::Leaves) && matches!(&commands[..], [only] if only.words.len() == 1),
            may_submit: commands.iter().any(may_submit),
            names_job: commands.iter().any(|simple| may_submit(simple) && all_words(simple).any(asks_for_a_job)),
            names_submit: commands.iter().any(submits),
            must_submit: only_submits && !backgrounds
                || is_unconditional && commands.iter().any(|simple| is_submission(simple) && !has_variable(simple)),
            only_submits,
            names_listing: commands.iter().flat_map(all_words).any(only_lists),
            backgrounds,
            handles_failure: handles_failure(&commands),
            may_set_variables: command.contains('=') || !all_inert,
            hides_shell_code: commands.iter().any(hides_shell_code),
            only_shows: commands.len() == 1 && all_inert,
        }
    }

    /// The intent of a line that is typed into a running program. It may do anything except open or close a shell.
    pub fn unknown() -> Self {
        Self { may_submit: true, may_set_variables: true, hides_shell_code: true, ..Self::default() }
    }

    /// The change in the number of nested shells after the command.
    pub fn depth_change(&self) -> isize {
        match self.shell {
            Move::Opens => 1,
            Move::Leaves => -1,
            Move::Stays | Move::Replaces => 0,
        }
    }
}

/// A name with a directory other than `/bin` or `/usr/bin` is not trusted: `./test` is a script, and not `test`.
fn is_inert(simple: &Simple) -> bool {
    let word = &simple.words[0];
    let name = word.strip_prefix("/usr/bin/").or_else(|| word.strip_prefix("/bin/")).unwrap_or(word);
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| INERT.split_whitespace().collect());
    NAMES.contains(name) || !name.contains('/') && only_lists(name)
}

fn hides_shell_code(simple: &Simple) -> bool {
    let is_spelt_out = |word: &String| {
        let name = word.split('=').next().unwrap_or_default();
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let first = &simple.words[0];
    let is_a_program = first.contains('/') && !first.contains(['$', '`']) || is_inert(simple);
    !(is_a_program || first == "export" && simple.words[1..].iter().all(is_spelt_out))
}

fn may_submit(simple: &Simple) -> bool {
    !is_inert(simple) && !is_in(SETTERS, &simple.words[0])
}

/// Returns all words, including those inside quotes, as in `ssh HOST 'cd run; COMMAND'`.
fn all_words(simple: &Simple) -> impl Iterator<Item = &str> {
    simple.words.iter().flat_map(|word| word.split([' ', ';']))
}

/// Looks at the commands that clearly ask for a job. If there are none, it looks at all commands that might start one.
fn handles_failure(commands: &[Simple]) -> bool {
    let mut might = commands.iter().filter(|simple| may_submit(simple));
    let asking: Vec<&Simple> =
        might.clone().filter(|simple| simple.words.iter().any(|word| asks_for_a_job(word))).collect();
    if asking.is_empty() {
        return might.any(|simple| simple.may_fail);
    }
    // The failure of the last fallback need not be handled, because its exit code becomes that of the line.
    let is_last = |simple: &Simple| !simple.nested && commands.last().is_some_and(|last| std::ptr::eq(last, simple));
    asking.iter().any(|simple| simple.may_fail) && asking.iter().all(|simple| simple.may_fail || is_last(simple))
}

fn submits(simple: &Simple) -> bool {
    let words: Vec<&str> = all_words(simple).collect();
    let runs = |program: &str| words.iter().any(|word| last_part(word) == program);
    may_submit(simple)
        && simple.program() != "man"
        && !asks_for_help(&words)
        && WORDS.iter().any(|known| runs(known.submit) && (known.submits)(&words))
}

#[cfg(test)]
mod tests {
    use super::{Intent, Move};

    fn intent(command: &str) -> Intent {
        Intent::of(command, &["sinteractive".to_owned(), "uenv start".to_owned()])
    }

    #[test]
    fn these_open_a_shell() {
        for command in [
            "bash",
            "/bin/bash -l",
            "bash --rcfile rc -i",
            "zsh",
            "cd a && A=1 bash",
            "env -i bash",
            "srun -p gpu --gres=gpu:1 --pty /bin/bash",
            "srun --pty -t 5 $SHELL -l",
            "srun --pty apptainer shell a.sif",
            "salloc",
            "salloc -N2 -p gpu --time 10 --exclusive",
            "salloc -N 1 srun --pty bash",
            "qsub -I -l nodes=1",
            "qsub -l select=1 -IX",
            "ssh node1",
            "ssh -Y -F conf -p22 me@gw -i key",
            "ssh -t gw 'cd a; ssh node1'",
            "apptainer shell --nv a.sif",
            "singularity exec a.sif bash",
            "./sinteractive -A x",
            "uenv start prgenv",
        ] {
            assert_eq!(intent(command).shell, Move::Opens, "{command}");
        }
        assert_eq!(intent("exec bash").shell, Move::Replaces);
    }

    #[test]
    fn these_do_not() {
        for command in [
            "bash run.sh",
            "bash -lc date",
            "bash --version",
            "curl x | bash",
            "bash <<E\nE",
            "which bash",
            "f() { bash; }",
            "srun --pty hostname",
            "srun bash job.sh",
            "salloc -N2 srun hostname",
            "salloc --no-shell",
            "qsub job.pbs",
            "ssh node1 hostname",
            "ssh node1 bash",
            "ssh -fN -L 1:a:2 gw",
            "ssh -V",
            "apptainer exec a.sif python",
            "sinteractive --help",
            "uenv status",
            "if false; then exit; fi",
            "cd build || exit",
        ] {
            assert_eq!(intent(command).shell, Move::Stays, "{command}");
        }
    }

    #[test]
    fn only_what_stands_before_the_provision_is_provided_for() {
        for command in [
            "srun a || ./notify",
            "srun a | sort && echo ok || echo no",
            "id=$(sbatch a) || exit",
            "{ cd b; srun a; } || true",
            "if srun a; then ./b; fi",
            "until sbatch a; do sleep 1; done",
            "for n in 1; do srun a || break; done",
            "! srun a",
            "sbatch -p a b || sbatch b",
            "./submit || true",
        ] {
            assert!(intent(command).handles_failure, "{command}");
        }
        for command in [
            "cd b || exit; sbatch a | tee log",
            "while read n; do srun a; done <list",
            "if true; then srun a; echo; fi",
            "for n in 1; do srun a; true || break; done",
            "true || srun a",
            "sbatch a || sbatch b | cat",
        ] {
            assert!(!intent(command).handles_failure, "{command}");
        }
    }

    #[test]
    fn a_job_must_come_only_of_a_submission_on_no_condition() {
        for command in ["sbatch a | cut -c 1", "cd b; qsub a; echo", "id=$(sbatch a | cut -c 1)"] {
            assert!(intent(command).must_submit, "{command}");
        }
        for command in [
            "[ -f a ] && sbatch a",
            "sbatch a &",
            "sbatch $T a | cat",
            "go() { sbatch a; }",
            "(for a in $b; do sbatch $a; done)",
        ] {
            assert!(!intent(command).must_submit, "{command}");
        }
    }

    #[test]
    fn only_known_programs_are_trusted_not_to_submit() {
        for (command, may, names, only) in [
            ("module load gcc; echo sbatch | wc", false, false, false),
            ("./test", true, false, false),
            ("./submit.sh", true, false, false),
            ("sbatch --test-only job.sh", true, false, false),
            ("ssh gw 'sbatch job.sh'", true, true, true),
            ("go() { sbatch job.sh; }", true, true, false),
            ("id=$(sbatch --parsable job.sh)", true, true, true),
            ("/usr/bin/qsub -V job.pbs", true, true, true),
        ] {
            let found = intent(command);
            assert_eq!((found.may_submit, found.names_submit, found.only_submits), (may, names, only), "{command}");
        }
    }
}
