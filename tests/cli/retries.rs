//! `retries=N`: every try is on record, and a step that needed one is flaky.

use serde_json::json;

use crate::cluster::Cluster;
use crate::project::{Project, block, run};

/// Fails until it has run this many times.
fn works_on_try(number: usize) -> String {
    format!("echo x >> $OUTSIDE/tries; n=$(wc -l < $OUTSIDE/tries); echo try $n; [ $n -ge {number} ]")
}

#[test]
fn a_step_that_needed_a_retry_is_flaky_in_every_report() {
    let project = Project::new();
    let guide =
        run("", "mkdir sub") + &run("retries=3", &format!("cd sub\n{}", works_on_try(3))) + &run("retries=1", "true");
    let ran = project.verify(guide, &["--junit", "junit.xml", "--summary", "summary.txt"]);
    ran.ends(0, "pass pass pass").says("flaky          6  cd sub").says("on try 3").says("; 1 flaky");
    let flaky: Vec<_> = (0..3).map(|index| &ran.step(index)["flaky"]).collect();
    assert_eq!(json!([flaky, ran.report["guides"][0]["flaky"]]), json!([[false, true, false], true]));
    let tries = ran.step(1)["failed_tries"].as_array().unwrap();
    assert_eq!(
        json!([tries[0]["output"], tries[1]["output"], ran.step(1)["output"]]),
        json!(["try 1", "try 2", "try 3"])
    );
    assert_eq!(project.read("junit.xml").matches("<flakyFailure").count(), 2);
    assert!(project.read("summary.txt").contains("### Flaky\n\n- **runbooks/g.md**\n  - line 6: try 1 failed: "));
    assert!(project.read(".runbook/records/runbooks/g.md/local.json").contains("\"try 2\""));
}

#[test]
fn a_step_that_fails_every_try_fails() {
    let project = Project::new();
    let ran = project.verify(run("retries=2", &works_on_try(4)) + &run("", "true"), &[]);
    ran.ends(1, "fail blocked");
    assert_eq!((&ran.step(0)["flaky"], ran.step(0)["failed_tries"].as_array().unwrap().len()), (&json!(false), 2));
    assert_eq!(ran.step(0)["output"], "try 3");
}

#[test]
fn a_retry_starts_in_the_shell_that_the_step_began_in_or_not_at_all() {
    let project = Project::new();
    let opens = run("", "level=$SHLVL") + &run("retries=1", &format!("[ $SHLVL = $level ]\nbash\n{}", works_on_try(2)));
    project.verify(opens, &[]).ends(0, "pass pass");
    let leaves = run("", "bash") + &run("retries=1", "echo x >> $OUTSIDE/left\nexit\nfalse");
    project.verify(leaves, &[]).ends(1, "pass fail");
    assert_eq!(std::fs::read_to_string(project.outside.join("left")).unwrap(), "x\n");
}

#[test]
fn a_failed_job_is_submitted_again_and_the_jobs_of_a_failed_try_are_cancelled() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let ran = project.verify(block("submit retries=1", "bash", &format!("#!/bin/bash\n{}", works_on_try(2))), &[]);
    ran.ends(0, "pass");
    let exits =
        [&ran.step(0)["failed_tries"][0]["jobs"], &ran.step(0)["jobs"]].map(|jobs| json!([jobs[0]["exit"], jobs[1]]));
    assert_eq!(json!(exits), json!([[1, null], [0, null]]));

    let slow_once =
        "[ -z \"$(squeue -h -t R)\" ]\nsbatch --wrap '[ -e $OUTSIDE/once ] || { touch $OUTSIDE/once; sleep 300; }'";
    let ran = project.verify(run("retries=1 timeout=8s", slow_once), &[]);
    assert_eq!(ran.ends(0, "pass").step(0)["failed_tries"][0]["reason"], "timed out after 8s");
    cluster.assert_queue(&[]);
}

#[test]
fn retries_have_a_limit_and_do_not_go_with_nowait() {
    let project = Project::new();
    project.verify(run("retries=11", "true"), &[]).exits(2).says("`retries` takes a number from 0 to 10");
    project.verify(run("retries=1 nowait", "true"), &[]).exits(2).says("a step with `nowait` cannot have `retries`");
}
