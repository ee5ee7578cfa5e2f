use serde_json::json;

use crate::fenced;
use crate::project::{GUIDE, Project, block, run};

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
