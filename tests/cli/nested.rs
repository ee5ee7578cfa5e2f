//! Shells inside shells.

use crate::cluster::Cluster;
use crate::project::{Project, file, run};

const WHERE: &str = "$ echo at-${SLURMD_NODENAME:-login} | tr a-z A-Z";

#[test]
fn ssh_then_srun_are_followed_in_and_out() {
    let cluster = Cluster::up();
    let guide = run("quiet", "$ ssh -F $SSH_CONFIG node1")
        + &run(
            "",
            "$ echo ${CLUSTER_HOST^^} $HOME\nNODE1 /home/user\n$ srun -p gpu --gres=gpu:1 --pty bash\n[user@gpu1 ~]$",
        )
        + &run("", &format!("{WHERE}\nAT-GPU1\n$ sbatch -Q --wrap 'touch from-job'"))
        + &run("", "$ exit")
        + &run("", &format!("{WHERE}\nAT-LOGIN\n$ echo ${{CLUSTER_HOST^^}}\nNODE1\n$ exit"))
        + &run("", "$ echo ${CLUSTER_HOST:-outside}; ls from-job\noutside\nfrom-job");
    let ran = cluster.project().verify(guide, &[]);
    ran.ends(0, "pass pass pass pass pass pass");
    assert_eq!((&ran.step(2)["node"], &ran.step(2)["job"]), (&"gpu1".into(), &"100001".into()));
    assert!(ran.step(5)["job"].is_null());
    cluster.assert_queue(&[]);
}

#[test]
fn salloc_and_qsub_open_shells_and_one_left_open_is_closed() {
    let cluster = Cluster::up();
    let guide = run("expect=node1 expect=node2", "salloc -N2\nsrun printenv SLURMD_NODENAME\nexit")
        + &run("", "> qsub -I -l nodes=1:ppn=1 -q debug\n> test -n \"$SLURM_JOB_ID\"");
    let mut project = cluster.project();
    project.env.remove("SHELL");
    project.verify(guide, &[]).ends(0, "pass pass");
    cluster.assert_queue(&[]);
}

#[test]
fn commands_for_a_node_never_run_on_the_login_node() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let inner = run("", "$ touch $OUTSIDE/ran") + &run("", "$ exit");
    project
        .verify(run("", "$ srun -p retired --pty bash") + &inner, &[])
        .ends(1, "fail blocked blocked")
        .says("no shell opened");
    project.verify(run("exit=any", "$ srun -p retired --pty bash") + &inner, &[]).ends(1, "fail blocked blocked");
    project
        .verify(run("", "$ srun -t 5:00:00 --pty bash") + &inner, &[])
        .ends(1, "fail blocked blocked")
        .says("can never start");
    project
        .verify(run("needs=cmd:absent", "$ srun --pty bash") + &inner + &run("", "$ true"), &[])
        .ends(0, "skip skip skip pass");
    project.verify(run("", "$ bash\n$ kill -9 $$") + &inner, &[]).ends(1, "fail blocked blocked");
    assert!(project.traces().is_empty());
    cluster.assert_queue(&[]);
}

#[test]
fn time_in_the_queue_is_not_running_time() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let ran = cluster.project().verify(run("timeout=2s queue=4s", "$ srun -p gpu --pty bash"), &[]);
    ran.ends(4, "unavailable").says("is PENDING (Resources)");
    cluster.assert_queue(&[&other]);
}

#[test]
fn a_skipped_exit_still_leaves_its_shell() {
    let guide = run("", "$ OUTER=yes\n$ bash --norc")
        + &run("needs=cmd:absent", "$ absent\n$ exit")
        + &run("", "$ echo $OUTER\nyes");
    Project::new().verify(guide, &[]).ends(0, "pass skip pass");
}

#[test]
fn a_cleanup_runs_in_the_shell_of_its_step() {
    let project = Project::new();
    let guide = run("id=outer", "WHERE=outer")
        + &run("id=gone", "bash\nWHERE=gone")
        + &run("", "exit\nbash\nWHERE=inner\nfalse")
        + &run("cleanup=gone", "touch $OUTSIDE/wrong")
        + &run("cleanup=outer", "touch $OUTSIDE/$WHERE");
    project.verify(guide, &[]).ends(1, "pass pass fail blocked pass");
    assert_eq!(project.traces(), ["outer"]);
}

#[test]
fn exec_and_a_sites_own_wrapper_are_followed_whatever_their_prompt() {
    let project = Project::new();
    project.write("runbook.toml", "shells = ['sinteractive']\n");
    let guide = file("rc", "PS1='\\[\\e[1m\\]gpu01\\n❯ '; PROMPT_COMMAND=:; WHERE=inner")
        + &file("sinteractive", "#!/bin/sh\necho Waiting...; sleep 0.3; exec bash --rcfile rc")
        + &run("", "$ ./sinteractive\n...\n$ echo $WHERE\ninner\n$ exec bash\n$ echo ${WHERE:-gone}\ngone\n$ exit")
        + &run("", "$ false");
    project.verify(guide, &[]).ends(1, "pass pass pass fail");
}

#[test]
fn a_shell_that_is_not_bash_fails_with_that_reason() {
    Project::new()
        .verify(run("", "$ dash") + &run("", "$ true"), &[])
        .ends(1, "fail blocked")
        .says("the shell that opened, dash, is not bash");
}

#[test]
fn an_old_bash_does_all_of_this() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    project
        .set("PATH", format!("{}:{}", cluster.vars["CLUSTER_OLD_BASH"].trim_end_matches("/bash"), project.env["PATH"]));
    let version = "$ echo ${BASH_VERSINFO[0]}\n4";
    let guide =
        run("", &format!("{version}\n$ PS1=x; PROMPT_COMMAND=:\n$ x={}\n$ echo ${{#x}}\n9000", "y".repeat(9000)))
            + &run("", &format!("$ srun --pty bash\n{version}\n$ module load gcc"))
            + &file("'a b'", "é\t!")
            + &run(
                "answer='Name=>Ada' nowait",
                "$ read -p 'Name: ' name\n$ id=$(sbatch --parsable --wrap 'sleep 300'); scancel $id\n$ exit",
            )
            + &run("", "$ cat 'a b'\né\t!\n$ absent | cat");
    project.verify(guide, &[]).ends(1, "pass pass pass pass fail").says("absent: command not found");
    cluster.assert_queue(&[]);
}

#[test]
fn an_exit_that_a_failure_causes_is_a_failure() {
    let project = Project::new();
    for command in ["cd gone || exit", "cd gone || exit 0", "cd gone || { echo no; exit; }", "false; exit"] {
        let guide = run("", "bash") + &run("", command) + &run("", "touch $OUTSIDE/ran");
        project.verify(guide, &[]).ends(1, "pass fail blocked");
        project.verify(run("", command), &[]).ends(1, "fail");
    }
    assert!(project.traces().is_empty());
    let skipped = run("needs=cmd:absent", "cd gone || exit");
    let guide = run("", "bash\nWHERE=inner") + &skipped + &run("exit=1", "test $WHERE = outer") + &run("", "exit");
    project.verify(guide, &[]).ends(0, "pass skip pass pass");
}

#[test]
fn steps_in_a_shell_that_another_cluster_opens_are_skipped() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.a]\nenv = ['*']\n[cluster.b]\nenv = ['*']\n");
    let guide = run("", "bash\nOUTER=yes")
        + &run("cluster=a", "bash")
        + &run("cluster=b", "bash --norc")
        + &run("", "touch $OUTSIDE/inner; bash")
        + &run("", "exit\nexit")
        + &run("", "$ echo $OUTER\nyes");
    project
        .verify(guide, &[])
        .ends(0, "pass skip skip pass")
        .says("belongs in the shell that line 7 would have opened");
    assert!(project.traces().is_empty());
    for cluster in ["a", "b"] {
        project.verify_again(&["--cluster", cluster]).ends(0, "pass pass pass pass pass");
    }
}

#[test]
fn an_allocation_inside_another_says_why_it_waits() {
    let cluster = Cluster::up();
    let guide = run("", "salloc -p gpu --exclusive") + &run("queue=4s", "salloc -p gpu --exclusive");
    let ran = cluster.project().verify(guide, &[]);
    ran.ends(4, "pass unavailable").says("waiting     runbooks/g.md: job 100002 is PENDING");
    let reason = ran.step(1)["reason"].as_str().unwrap();
    assert!(reason.contains("the command runs inside job 100001, which an earlier command opened"), "{reason}");
}

#[test]
fn the_downloaded_script_runs_its_commands_inside_an_interactive_job() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let in_job = "$ echo in ${SLURM_JOB_ID:-no job}";
    let steps = ["$ srun --pty bash", in_job, "$ exit", "$ salloc", "$ srun true", in_job, "$ exit", in_job];
    project.write("runbooks/g.md", run("", &steps.join("\n")));
    project.run(&["build"]).exits(0);
    let ran = project.command("bash", &["public/downloads/runbooks/g.sh"]).output().unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert_eq!((ran.status.code(), &*said), (Some(0), "in 100001\nin 100002\nin no job\n"), "{ran:?}");
}
