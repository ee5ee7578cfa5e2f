use indoc::indoc;

use crate::project::{GUIDE, Project, Ran, block, run};
use crate::{NONE, fenced, findings, on_page};

fn check(page: &str) -> Ran {
    on_page(&Project::new(), page, &["check"])
}

#[test]
fn faults_in_an_unmarked_batch_script_are_found_on_their_lines() {
    let ran = check(indoc! {"
        1. Submit this:

           ```
           #!/bin/bash
           #SBATCH –-nodes=2
           #SBATCH --memory 4G
           #SBATCH --uenv=prgenv
           #SBTACH --time=10
           #SBATCH --cpu-bind=cores
           module purge
           #SBATCH --time=10
           srun -mpi=pmix \\
             ./a.out –v
           ```
    "});
    let expected = [
        "5 typographic-dash",
        "6 unknown-option",
        "7 unknown-option?",
        "8 misspelt-prefix",
        "9 unknown-option",
        "11 late-option",
        "12 unknown-option",
        "13 typographic-dash",
    ];
    assert_eq!(findings(&ran), expected);
    ran.exits(1).says("runbooks/g.md:6:12").says("did you mean `--mem`?").says("write `--nodes`");
}

#[test]
fn pbs_options_and_resources_are_known() {
    let script =
        "#!/bin/bash\n#PBS -l select=2:ncpu=4:gpu_type=a100,waltime=1:00\n#PBS -y\n#PBS -V -j oe -N my-job\ndate";
    let ran = check(&fenced(script));
    assert_eq!(findings(&ran), ["3 unknown-option", "3 unknown-option", "4 unknown-option"]);
    ran.says("did you mean `ncpus`?").says("did you mean `walltime`?");
}

#[test]
fn what_only_looks_wrong_is_left_alone() {
    for body in [
        "#!/bin/bash\n#SBATCH --tasks-per-node=4 --part gpu -N2 # 2 nodes –really\n##SBATCH --memory=1\n# SBATCH --x",
        "#!/bin/bash\n#SBATCH -A <your project>\n#SBATCH ...\n...\n#SBATCH hetjob\n#SBATCH --<option>=1",
        "#!/bin/bash\nfor n in 1 2; do\nsbatch <<END\n#SBATCH --nodes=$n\ndate\nEND\ndone",
        "#!/bin/bash\n#SBATCH -N1\ndate\n\n#!/bin/bash\n#SBATCH -N2\ndate",
        "$ cat job.sh\n#!/bin/bash\n#SBATCH -N1\n$ echo a –b\na –b\n$ srun --sites-own=1 prog --memory=1",
        "$ sbatch --memory=4G job.sh\nsbatch: unrecognized option '--memory=4G'",
        "ls # see –l\nseq 1 – 2\ngit commit -m 'pages 1–x'",
    ] {
        assert_eq!(findings(check(&fenced(body)).exits(0)), NONE, "{body}");
    }
}

#[test]
fn two_versions_of_a_module_are_a_warning_unless_the_page_means_them() {
    let ran = check(&(fenced("module load gcc/12 cuda/12") + &fenced("ml cuda/12.4 gcc/13\nmodule load gcc/13")));
    assert_eq!(findings(ran.exits(0)), ["5 mixed-versions?"]);
    assert_eq!(findings(&check(&fenced("module load gcc/12\nmodule swap gcc gcc/13"))), NONE);
    let tabs =
        "=== \"A\"\n    ```\n    module load gcc/12\n    ```\n\n=== \"B\"\n    ```\n    module load gcc/13\n    ```\n";
    assert_eq!(findings(&check(tabs)), NONE);
}

#[test]
fn directives_and_links_are_checked_and_no_site_is_written() {
    let project = Project::new();
    let page = format!("# G\n\n[a](gone.md)\n[b](#nowhere)\n[c](#g)\n\n{}", run("timout=1s", "$ touch $OUTSIDE/ran"));
    let ran = on_page(&project, &page, &["check"]);
    assert_eq!(findings(ran.exits(1)), ["3 broken-link", "4 broken-anchor?", "7 bad-directive"]);
    assert_eq!(crate::project::names_in(&project.root), ["runbooks"]);
    assert_eq!(project.traces(), NONE);
}

#[test]
fn an_unreadable_page_is_one_finding_and_does_not_hide_the_others() {
    let project = Project::new();
    project.write("runbooks/a.md", "a\0");
    assert_eq!(findings(&on_page(&project, &fenced("ls –l"), &["check"])), ["1 bad-page", "2 typographic-dash"]);
}

#[test]
fn a_record_goes_stale_with_its_commands_and_a_damaged_one_is_named() {
    let project = Project::new();
    project.verify(run("", "$ true") + &run("", "$ echo"), &[]).exits(0);
    assert_eq!(findings(&project.report(&["check"])), NONE);
    let ran = on_page(&project, &(run("", "$ true") + &run("", "$ echo a")), &["check"]);
    assert_eq!(findings(ran.exits(0).says("stale for 1 step: the guide has changed")), ["6 stale-record?"]);
    project.write(&format!(".runbook/records/{GUIDE}/local.json"), "{");
    assert_eq!(findings(&project.report(&["check"])), ["1 bad-record?"]);
}

#[test]
fn steps_that_reach_past_the_scratch_home_are_warned_of() {
    let escaping = "$ mkdir /scratch/me/run\n$ crontab table\n$ cp a ~me/b";
    let lines = [3, 4, 5].map(|line| format!("{line} escapes-home?"));
    assert_eq!(findings(&check(&run("", escaping))), lines);
    assert_eq!(findings(&check(&run("", "$ date >> /work/me/log"))), ["1 escapes-home?"]);
    assert_eq!(findings(&check(&fenced(escaping))), NONE);
    let staying = "$ ssh-keygen\n$ ssh node1 true\n$ cp /scratch/shared/a ~/a\n$ mkdir $SCRATCH/run\n$ qsub job.pbs";
    assert_eq!(findings(&check(&run("", staying))), NONE);
}

#[test]
fn a_job_that_nothing_checks_is_warned_of() {
    let job = |options: &str, first: &str| {
        block(&format!("submit {options}"), "bash", &format!("#!/bin/sh\n{first}\n./a.out"))
    };
    assert_eq!(findings(&check(&job("", "make"))), ["1 unchecked-job?"]);
    let shown = job("", "make") + &block("output", "text", "done");
    for page in [job("", "set -eu"), job("expect=done", "make"), job("dry", "make"), shown] {
        assert_eq!(findings(&check(&page)), NONE, "{page}");
    }
    let typed =
        block("file j.sh", "bash", "#!/bin/sh\nmake\n./a.out") + &run("", "$ sbatch j.sh\nSubmitted batch job 1234");
    assert_eq!(findings(&check(&typed)), ["1 unchecked-job?"]);
    assert_eq!(findings(&check(&(typed + &run("", "$ cat slurm-1234.out\ndone")))), NONE);
}

#[test]
fn of_bash_jobs_only_a_lenient_one_is_unchecked() {
    let project = Project::new();
    let script = "#!/bin/bash\nmake\n./a.out";
    for (option, expected) in [("", &NONE[..]), ("lenient", &["1 unchecked-job?"])] {
        let typed = block("file j.sh", "bash", script) + &run(option, "$ sbatch j.sh");
        for page in [block(&format!("submit {option}"), "bash", script), typed] {
            assert_eq!(findings(&on_page(&project, &page, &["check"])), expected, "{page}");
        }
    }
}
