//! A cluster that is reached through `ssh =`.

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, block, file, names_in, run};

#[test]
fn a_guide_runs_on_the_login_node_and_is_updated_here() {
    let cluster = Cluster::up();
    let project = cluster.laptop();
    project.write("runbooks/input", "copied\n");
    let guide = file("hello.sh copy=input", "#!/bin/bash\ncat input")
        + &run("", "$ pwd\n/home/user\n$ test -n \"$SLURM_CONF\" -a -z \"$OUTSIDE\"")
        + &block("submit", "bash", "#!/bin/bash\n./hello.sh")
        + &block("output", "text", "old")
        + &run("needs=gpu", "$ false")
        + &run(
            "nowait",
            "$ id=$(sbatch --parsable --wrap 'sleep 300')\n$ srun --pty bash\n$ scancel $(squeue -h -n wrap -o %i)",
        );
    project.verify(&guide, &["--cluster", "far", "--update"]).ends(0, "pass pass pass skip pass");
    assert_eq!(project.read(GUIDE), guide.replace("old", "copied"));
    assert!(project.root.join(".runbook/records/runbooks/g.md/far.json").exists());
    assert_eq!(names_in(&cluster.home().join(".runbook-scratch")), [""; 0]);
    cluster.assert_queue(&[]);
}

#[test]
fn jobs_submitted_after_the_guides_own_ssh_are_followed_there() {
    let cluster = Cluster::up();
    let mut project = Project::new();
    project.set("SSH_CONFIG", &cluster.vars["CLUSTER_SSH_CONFIG"]);
    let guide = run("", "ssh -F $SSH_CONFIG gateway")
        + &run("nowait", "sbatch --wrap 'sleep 300'")
        + &run("", "sbatch -Q --wrap 'exit 3'");
    project.verify(guide, &[]).ends(1, "pass blocked fail");
    cluster.assert_queue(&[]);
}

#[test]
fn a_login_node_that_is_down_keeps_the_last_verdict() {
    let cluster = Cluster::up();
    let project = cluster.laptop();
    project.verify(run("", "true") + &run("", "true"), &["--cluster", "far"]).ends(0, "pass pass");
    cluster.ctl("stop", "sshd");
    project.verify_again(&["--cluster", "far"]).ends(4, "unavailable blocked").says("Connection refused");
    assert_eq!(project.report(&["status"]).report["guides"][0]["verdict"], "pass");
}

/// A signal can end `ssh` before the host has told that it shares the home.
#[test]
fn a_host_that_shares_the_home_unknown_to_runbook_is_visited_once_to_clean_up() {
    let cluster = Cluster::up();
    let mut project = Project::new();
    project.set("HOME", cluster.home());
    project.set("SSH_CONFIG", &cluster.vars["CLUSTER_SSH_CONFIG"]);
    let guide = run("", "$ ssh -F $SSH_CONFIG gateway true\n$ rm \"$(dirname \"$(type -P ssh)\")\"/../hosts/*.shared");
    project.verify(guide, &[]).ends(0, "pass");
    let log = std::fs::read_to_string(format!("{}/log/sshd-gateway.log", cluster.vars["RUNBOOK_TEST_CLUSTER"]));
    assert_eq!(log.unwrap().matches("Accepted publickey").count(), 2);
    assert_eq!(names_in(&cluster.home().join(".runbook-scratch")), [""; 0]);
}
