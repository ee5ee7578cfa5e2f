//! The cluster goes wrong under a running guide.

use std::process::Child;

use crate::cluster::{Cluster, await_trace, signal};
use crate::project::{GUIDE, Project, eventually, names_in, run};

const UNTIL_GO: &str = "until [ -e $OUTSIDE/go ]; do sleep 0.1; done";
/// Slurm's commands otherwise keep trying a dead controller for ten seconds.
const IMPATIENT: (&str, &str) = ("CLUSTER_SLURM_EXTRA", "MessageTimeout=2");

fn start(project: &Project, guide: &str, flags: &[&str]) -> Child {
    project.write(GUIDE, guide);
    project.start_report(&[&["verify"], flags].concat())
}

fn go(project: &Project) {
    std::fs::write(project.outside.join("go"), "").unwrap();
}

/// Until the run has written the job down, so that the fault comes while it waits.
fn await_waiting(project: &Project) {
    eventually("the run knows its job", || {
        let directory = project.home.join(".runbook-scratch");
        names_in(&directory)
            .iter()
            .any(|name| std::fs::read_to_string(directory.join(name)).is_ok_and(|ledger| ledger.contains("\"job\"")))
    });
}

#[test]
fn a_controller_that_restarts_in_mid_wait_costs_nothing() {
    let cluster = Cluster::with(&[IMPATIENT]);
    let project = cluster.project();
    let mut child = start(&project, &run("", &format!("sbatch --wrap '{UNTIL_GO}'")), &[]);
    cluster.await_job("R");
    cluster.ctl("stop", "controller");
    let mut said = std::io::BufRead::lines(std::io::BufReader::new(child.stdout.as_mut().unwrap()));
    assert!(said.any(|line| line.unwrap().contains("Unable to contact slurm controller")));
    cluster.ctl("start", "controller");
    go(&project);
    project.finish(child).ends(0, "pass");
    cluster.assert_queue(&[]);
}

#[test]
fn a_controller_that_stays_down_is_unavailable_and_the_next_run_cancels_the_job() {
    let cluster = Cluster::with(&[IMPATIENT]);
    let project = cluster.project();
    let child = start(&project, &run("queue=2s", "sbatch --wrap 'sleep 300'"), &[]);
    let job = cluster.await_job("R");
    await_waiting(&project);
    cluster.ctl("stop", "controller");
    project.finish(child).ends(4, "unavailable").says("the next run will try again");
    project
        .verify(run("", "sbatch --wrap true"), &[])
        .ends(4, "unavailable")
        .says("Unable to contact slurm controller");
    project.verify(run("", "echo no job here") + &run("", "sh -c true"), &[]).ends(4, "pass unavailable");
    cluster.ctl("start", "controller");
    project.verify(run("", "true"), &[]).ends(0, "pass").says(&format!("cancelled its job {job}"));
    cluster.assert_queue(&[]);
}

#[test]
fn a_dropped_connection_is_unavailable_and_nothing_runs_outside_it() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let waits = format!("touch {}/there; sleep 300", project.outside.display());
    let child = start(
        &project,
        &(run("", "ssh -F $SSH_CONFIG node1") + &run("", &waits) + &run("", "touch $OUTSIDE/ran")),
        &[],
    );
    await_trace(&project, "there");
    cluster.ctl("stop", "sshd");
    project.finish(child).ends(4, "pass unavailable blocked");
    assert_eq!(project.traces(), ["there"]);
}

#[test]
fn sshd_killed_under_a_remote_run_is_unavailable_and_the_next_run_cancels_the_job() {
    let cluster = Cluster::up();
    let project = cluster.laptop();
    let child = start(&project, &run("", "sbatch --wrap 'sleep 300'"), &["--cluster", "far"]);
    await_waiting(&project);
    cluster.ctl("stop", "sshd");
    project.finish(child).ends(4, "unavailable");
    cluster.ctl("start", "sshd");
    project.verify(run("", "true"), &["--cluster", "far"]).ends(0, "pass");
    cluster.assert_queue(&[]);
    assert_eq!(names_in(&cluster.home().join(".runbook-scratch")), [""; 0]);
}

#[test]
fn an_allocation_cancelled_from_outside_fails_and_nothing_runs_on_the_login_node() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let guide = run("", "srun --pty bash")
        + &run("", "trap '' TERM; touch $OUTSIDE/there; sleep 300")
        + &run("", "touch $OUTSIDE/ran");
    let child = start(&project, &guide, &[]);
    await_trace(&project, "there");
    cluster.shell(&format!("scancel {}", cluster.await_job("R")));
    project.finish(child).ends(1, "pass fail blocked");
    assert_eq!(project.traces(), ["there"]);
    cluster.assert_queue(&[]);
}

#[test]
fn a_shell_that_dies_between_steps_runs_nothing_outside() {
    let cluster = Cluster::up();
    let project = cluster.project();
    // The shell is idle while the job is waited for, and the job kills it.
    let guide = run("", "bash") + &run("", "sbatch --wrap \"kill -9 $$\"") + &run("", "touch $OUTSIDE/ran");
    assert_eq!(project.verify(guide, &[]).exits(1).report["guides"][0]["verdict"], "fail");
    assert!(project.traces().is_empty());
}

#[test]
fn a_pending_job_cancelled_by_someone_else_fails_the_step() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let project = cluster.project();
    let child = start(&project, &run("", "sbatch -p gpu --wrap true"), &[]);
    cluster.shell(&format!("scancel {}", cluster.await_job("PD")));
    project.finish(child).ends(1, "fail").says("ended CANCELLED");
    cluster.assert_queue(&[&other]);
}

#[test]
fn a_full_queue_is_unavailable_and_the_last_verdict_stays() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.verify(run("queue=4s", "sbatch -p gpu --wrap true") + &run("", "true"), &[]).ends(0, "pass pass");
    let other = cluster.occupy_gpu();
    project.verify_again(&[]).ends(4, "unavailable blocked").says("is PENDING (Resources)");
    assert_eq!(project.report(&["status"]).report["guides"][0]["verdict"], "pass");
    cluster.assert_queue(&[&other]);
}

/// A job that ends with `status` while the run is suspended, and is purged before the run goes on.
fn purged(accounting: bool, status: u8) -> crate::project::Ran {
    let settings = [("CLUSTER_SLURM_EXTRA", "MinJobAge=2"), ("CLUSTER_ACCOUNTING", "1")];
    let cluster = Cluster::with(&settings[..=usize::from(accounting)]);
    let project = cluster.project();
    let child = start(&project, &run("", &format!("sbatch --wrap '{UNTIL_GO}; exit {status}'")), &[]);
    await_waiting(&project);
    signal(&child, "STOP");
    go(&project);
    eventually("the job is purged", || cluster.jobs("all").is_empty());
    signal(&child, "CONT");
    project.finish(child)
}

#[test]
fn a_job_purged_before_it_was_seen_to_end_is_no_pass() {
    purged(false, 0).ends(4, "unavailable").says("forgot job 100001");
}

#[test]
fn the_accounts_tell_how_a_purged_job_ended() {
    purged(true, 3).ends(1, "fail").says("ended FAILED (exit 3)");
}

#[test]
fn after_kill_9_the_next_run_cancels_the_jobs_and_clears_the_home() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let project = cluster.project();
    let guide = run("", "nohup sleep 300 >/dev/null & echo $! > $OUTSIDE/pid")
        + &run("", "cd /; sbatch -o /dev/null --wrap 'sleep 300'");
    let mut child = start(&project, &guide, &[]);
    await_waiting(&project);
    project.write("runbooks/other.md", run("", "true"));
    project.run(&["verify", "other.md"]).exits(0);
    assert_eq!(cluster.jobs("PD,R").len(), 2, "a living run is no orphan");
    child.kill().unwrap();
    child.wait().unwrap();
    project.run(&["verify", "other.md"]).exits(0).says("an earlier run could not clean up");
    cluster.assert_queue(&[&other]);
    assert!(names_in(&project.home.join(".runbook-scratch")).is_empty() && !crate::cluster::is_alive(&project, "pid"));
}
