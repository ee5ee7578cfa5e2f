//! Two runs of one page at once. The first is held in its last step while the second runs from start to end.

use serde_json::Value;

use crate::cluster::await_trace;
use crate::project::{GUIDE, Project, Ran, block, run};

const HOLD: &str = "$ [ -e $OUTSIDE/held ] || { touch $OUTSIDE/held; until [ -e $OUTSIDE/go ]; do sleep 0.05; done; }";

fn project_with(steps: &str) -> (Project, String) {
    let (project, guide) = (Project::new(), steps.to_owned() + &run("", HOLD));
    project.write("runbook.toml", "[cluster.a]\nenv = ['OUTSIDE']\n[cluster.b]\nenv = ['OUTSIDE']\n");
    project.write(GUIDE, &guide);
    (project, guide)
}

/// Returns the run that began first and ended last.
fn overtaken(project: &Project, flags: &[&str], meanwhile: impl FnOnce()) -> Ran {
    let first = project.start_report(&[&["verify"], flags].concat());
    await_trace(project, "held");
    meanwhile();
    std::fs::write(project.outside.join("go"), "").unwrap();
    project.finish(first)
}

fn update_on(project: &Project, cluster: &str) {
    project.run(&["verify", "--update", "--cluster", cluster]).exits(0).says("updated");
}

/// The line and the verdict of each step in a record.
fn recorded(project: &Project, cluster: &str) -> Vec<String> {
    let record: Value =
        serde_json::from_str(&project.read(&format!(".runbook/records/{GUIDE}/{cluster}.json"))).unwrap();
    let describe = |step: &Value| format!("{} {}", step["line"], step["verdict"].as_str().unwrap());
    record["steps"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn updates_to_different_steps_both_land() {
    let (fresh, output) = (block("run cluster=b", "bash", "echo fresh"), block("output", "text", "fresh"));
    let (project, guide) =
        project_with(&(fresh.clone() + &run("cluster=b", "$ seq 2\nB") + &run("cluster=a", "$ echo a\nA")));
    overtaken(&project, &["--update", "--cluster", "a"], || update_on(&project, "b"))
        .ends(0, "pass pass")
        .says("updated");
    let expected =
        guide.replace(&fresh, &(fresh.clone() + &output)).replace("\nB\n", "\n1\n2\n").replace("\nA\n", "\na\n");
    assert_eq!(project.read(GUIDE), expected);
    assert_eq!(recorded(&project, "a"), ["18 pass", "24 pass"]);
}

#[test]
fn output_that_another_run_has_just_written_is_a_pass() {
    for flags in [&["--cluster", "a", "--update"][..], &["--cluster", "a"]] {
        let (project, _) = project_with(&run("", "$ echo new; echo pid $$\nold\n# Then\n$ true"));
        let mut written = String::new();
        let last = overtaken(&project, flags, || {
            update_on(&project, "b");
            written = project.read(GUIDE);
        });
        assert_eq!(last.ends(0, "pass pass").report["guides"][0]["updated"], false);
        assert_eq!(project.read(GUIDE), written);
        assert_eq!(recorded(&project, "a"), ["1 pass", "10 pass"]);
    }
}

#[test]
fn other_output_for_the_same_step_is_refused() {
    let (project, guide) = project_with(&run("", "$ [ -e $OUTSIDE/held ] && echo second || echo first\nold"));
    overtaken(&project, &["--update", "--cluster", "a"], || update_on(&project, "b"))
        .ends(1, "drift pass")
        .says("other output was written for this step while it ran");
    assert_eq!(project.read(GUIDE), guide.replace("\nold", "\nsecond"));
    assert_eq!(recorded(&project, "b"), ["1 pass", "7 pass"]);
}

#[test]
fn a_page_whose_commands_were_edited_is_refused() {
    let (project, guide) = project_with(&run("", "$ echo new\nold"));
    let edited = guide.replace("echo new", "echo newer");
    overtaken(&project, &["--update"], || project.write(GUIDE, &edited))
        .ends(1, "drift pass")
        .says("it was edited while it ran");
    assert_eq!(project.read(GUIDE), edited);
}

#[test]
fn many_updates_that_end_together_all_land() {
    let (project, clusters) = (Project::new(), ["a", "b", "c", "d", "e", "f"]);
    let settings = clusters.map(|name| format!("[cluster.{name}]\nenv = ['OUTSIDE']\n"));
    project.write("runbook.toml", settings.concat());
    let steps = clusters.map(|name| {
        let meet = format!("touch $OUTSIDE/{name}; until [ -e $OUTSIDE/go ]; do sleep 0.01; done");
        run(&format!("cluster={name}"), &format!("$ {meet}; echo new\nold"))
    });
    project.write(GUIDE, steps.concat());
    let runs = clusters.map(|name| project.start(&["verify", "--update", "--cluster", name]));
    clusters.iter().for_each(|name| await_trace(&project, name));
    std::fs::write(project.outside.join("go"), "").unwrap();
    for child in runs {
        project.finish(child).exits(0).says("updated");
    }
    assert_eq!(project.read(GUIDE), steps.concat().replace("\nold", "\nnew"));
}
