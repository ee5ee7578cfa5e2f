//! After a signal, the log, the reports and the exit status all tell of it.

use serde_json::json;

use crate::cluster::{await_trace, signal};
use crate::project::{GUIDE, Project, Ran, names_in, run};

fn interrupt(project: &Project, name: &str, afterwards: impl FnOnce()) -> Ran {
    let child = project.start_report(&["verify", "--junit", "junit.xml", "--summary", "summary.txt"]);
    await_trace(project, "there");
    signal(&child, name);
    afterwards();
    project.finish(child)
}

#[test]
fn every_report_tells_of_a_signal_and_of_the_guides_that_never_began() {
    let project = Project::new();
    project.write(GUIDE, run("", "touch $OUTSIDE/there; sleep 300") + &run("", "true"));
    project.write("runbooks/later.md", run("", "touch $OUTSIDE/ran") + &run("", "true"));
    project.write("runbook.toml", "[cluster.local]\nat_once = 1\n");
    let ran = interrupt(&project, "TERM", || ());
    ran.ends(143, "unavailable blocked").says("2 unavailable, 2 blocked; interrupted by SIGTERM");

    let later = &ran.report["guides"][1];
    assert_eq!([&ran.report["verdict"], &ran.report["interrupted"]], [&json!("unavailable"), &json!(true)]);
    assert_eq!([&later["verdict"], &later["steps"][0]["reason"]], ["unavailable", "interrupted"]);
    let junit = project.read("junit.xml");
    assert!(junit.contains(r#"failures="0" errors="3""#) && junit.contains("interrupted by SIGTERM"), "{junit}");
    assert_eq!(
        project.read("summary.txt"),
        "## Guides on local\n\n0 of 2 guides passed.\n\n**The run was interrupted by SIGTERM.**\n\n### Interrupted\n\n\
         - **runbooks/g.md**\n  - line 1: interrupted\n- **runbooks/later.md**\n  - line 1: interrupted\n"
    );
    assert_eq!(names_in(&project.root.join(".runbook/records/runbooks")), ["g.md"]);
    assert_eq!(project.traces(), ["there"]);
}

#[test]
fn a_signal_that_stops_no_step_is_still_reported() {
    let project = Project::new();
    let last = "touch $OUTSIDE/there; until [ -e $OUTSIDE/go ]; do sleep 0.05; done";
    project.write(GUIDE, run("id=first", "true") + &run("cleanup=first", last));
    let ran = interrupt(&project, "INT", || std::fs::write(project.outside.join("go"), "").unwrap());
    ran.ends(130, "pass pass").says("interrupted by SIGINT");
    assert_eq!([&ran.report["verdict"], &ran.report["interrupted"]], [&json!("unavailable"), &json!(true)]);
    assert!(project.read("junit.xml").contains(r#"failures="0" errors="1""#));
    assert!(project.read("summary.txt").contains("interrupted by SIGINT"));
}
