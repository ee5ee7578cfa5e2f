use serde_json::json;

use crate::project::{GUIDE, Project, block, run};
use crate::{fenced, on_test_cluster};

fn page() -> String {
    let unmarked = ["module load gcc", "sbatch -p gpu job.sh", "./solve"].map(fenced).concat();
    run("", "$ true") + &block("submit dry", "bash", "#SBATCH -N1") + &unmarked + "```python\nprint(1)\n```\n"
}

#[test]
fn each_shell_block_is_counted_once_by_page_and_for_the_site() {
    let project = Project::new();
    project.verify(run("", "$ true"), &[]).ends(0, "pass");
    project.write(GUIDE, page());
    project.write("runbooks/a.md", format!("---\nowner: '@apps'\n---\n{}", fenced("date")));
    let ran = project.report(&["coverage"]);
    assert_eq!(
        ran.report["site"],
        json!({"run": 1, "tried": 1, "checked": 2, "skipped": 0, "not_covered": 2, "passed": 1})
    );
    ran.exits(0).says("runbooks/a.md  @apps\n").says("2 of 6 shell blocks are run or tried (33%)");
    project.run(&["coverage", "--fail-under", "33"]).exits(0);
    project.run(&["coverage", "--fail-under", "34"]).exits(1);
}

#[test]
fn a_baseline_refuses_a_fall_and_not_a_deleted_block() {
    let project = Project::new();
    project.run(&["coverage"]).exits(4);
    project.write(GUIDE, page());
    project.run(&["coverage", "--json", "covered.json"]).exits(0);
    for (changed, exit) in [
        (page().replace("<!-- runbook: run -->\n", ""), 1),
        (page().replace("runbook: run", "runbook: submit dry"), 1),
        (page() + &fenced("date"), 1),
        (page().replace(&run("", "$ true"), ""), 0),
        (page() + &run("", "$ date"), 0),
    ] {
        project.write(GUIDE, &changed);
        let ran = project.run(&["coverage", "--baseline", "covered.json"]);
        assert_eq!((ran.code, ran.stderr.contains(GUIDE)), (exit, exit == 1), "{changed}");
    }
}

#[test]
fn a_job_that_is_only_tried_is_checked_and_has_not_run() {
    let (project, dry) = (on_test_cluster(), block("submit dry", "bash", "#SBATCH -N1"));
    for (page, standing, labels) in [
        (dry.clone(), "checked", "Checked, Checked"),
        (dry + &run("", "$ true"), "partial", "Partly verified, Checked, Verified"),
    ] {
        project.verify(page, &[]).exits(0);
        assert_eq!(project.report(&["coverage"]).report["pages"][0]["standing"], standing);
        project.run(&["build"]).exits(0);
        let html = project.read("public/runbooks/g/index.html");
        let shown = html.split("class=\"verdict\">").skip(1).filter_map(|rest| rest.split('<').next());
        assert_eq!(shown.collect::<Vec<_>>().join(", "), labels);
        assert!(html.contains("id=\"step:1\" data-verdict=\"pass\""));
    }
}

#[test]
fn after_an_audit_the_blocks_that_it_judged_count_as_checked() {
    let project = on_test_cluster();
    project.write(GUIDE, ["ls /usr/share", "./solve"].map(fenced).concat());
    let checked = || project.report(&["coverage"]).report["site"]["checked"].clone();
    assert_eq!(checked(), 0);
    project.run(&["audit"]).exits(0);
    assert_eq!(checked(), 1);
}
