//! Every report shows a step's warnings.

use serde_json::json;

use crate::project::{GUIDE, Project, block, run};

const WARNING: &str = "line 2, `false`, exited 1, and the script went on";

fn guide() -> String {
    run("", "$ true") + &block("run lenient", "bash", "#!/bin/bash\nfalse\necho on")
}

#[test]
fn a_warning_is_in_the_log_and_in_each_report() {
    let project = Project::new();
    let ran = project.verify(guide(), &["--junit", "junit.xml", "--summary", "summary.txt"]);
    ran.ends(0, "pass pass")
        .says(&format!("\n    warning: runbooks/g.md:6: {WARNING}\n"))
        .says("0 blocked; 1 warning\n");
    assert_eq!([&ran.step(0)["warnings"], &ran.step(1)["warnings"]], [&json!([]), &json!([WARNING])]);
    assert!(project.read("junit.xml").contains(&format!("<system-err>warning: {WARNING}\n</system-err>")));
    assert_eq!(
        project.read("summary.txt"),
        format!(
            "## Guides on local\n\n1 of 1 guide passed.\n\n### Warnings\n\n- **runbooks/g.md**\n  - the step at line 6: {}\n",
            WARNING.replace('`', "\\`")
        )
    );
}

#[test]
fn guides_that_run_side_by_side_each_show_their_warnings() {
    let (project, paths) = (Project::new(), [GUIDE, "runbooks/other.md"]);
    paths.iter().for_each(|path| project.write(path, guide()));
    let ran = project.run(&["verify", "--jobs", "2"]);
    for path in paths {
        ran.exits(0).says(&format!("\n    warning: {path}:6: {WARNING}\n")).says("; 2 warnings\n");
    }
}

#[test]
fn in_a_new_project_what_cannot_be_seen_fails_its_step() {
    let project = Project::new();
    project.run(&["init"]).exits(0);
    project.verify(run("", "#!/bin/sh\nfalse\necho on"), &[]).ends(1, "fail").says("under `strict`");
}
