//! `check`, `audit` and `adopt`, through the real binary. The audit asks the test cluster.

mod adopt;
mod check;
mod coverage;
mod external;
mod fix;
mod jobs;
mod links;
mod modules;
#[path = "../project/mod.rs"]
mod project;
mod reports;
mod rules;
mod scope;
mod words;

use std::path::Path;

use project::{GUIDE, Project, Ran};

/// In the environment that `tests/cluster/ctl env` gives.
fn on_test_cluster() -> Project {
    let cluster = std::env::var("RUNBOOK_TEST_CLUSTER").expect("this test needs the test cluster: use `tests/run`");
    let mut project = Project::new();
    let variables = std::fs::read_to_string(Path::new(&cluster).join("env.vars")).unwrap();
    variables.lines().filter_map(|line| line.split_once('=')).for_each(|(name, value)| project.set(name, value));
    project
}

fn on_page(project: &Project, page: &str, args: &[&str]) -> Ran {
    project.write(GUIDE, page);
    project.report(args)
}

fn fenced(body: &str) -> String {
    format!("```bash\n{body}\n```\n")
}

/// Each as its line and code, with a `?` after a warning's.
fn findings(ran: &Ran) -> Vec<String> {
    let describe = |finding: &serde_json::Value| {
        let mark = if finding["severity"] == "warning" { "?" } else { "" };
        format!("{} {}{mark}", finding["line"], finding["code"].as_str().unwrap())
    };
    ran.report["findings"].as_array().unwrap_or_else(|| panic!("{}", ran.said())).iter().map(describe).collect()
}

/// Each as its line and reason.
fn unjudged(ran: &Ran) -> Vec<String> {
    let describe = |entry: &serde_json::Value| format!("{} {}", entry["line"], entry["reason"].as_str().unwrap());
    ran.report["unjudged"].as_array().unwrap().iter().map(describe).collect()
}

/// Checks a project of these files. A line that ends in `« CODE` has that finding, and no other line has any.
fn finds_what_is_marked(files: &[(&str, &str)]) -> Ran {
    let (project, mut marked) = (Project::new(), Vec::new());
    for (path, text) in files {
        let lines = Vec::from_iter(text.lines().map(|line| line.split_once(" « ").unwrap_or((line, ""))));
        project.write(path, lines.iter().map(|(line, _)| format!("{line}\n")).collect::<String>());
        let codes = lines.iter().zip(1..).filter(|((_, code), _)| !code.is_empty());
        marked.extend(codes.map(|((_, code), number)| format!("{path}:{number} {code}")));
    }
    let ran = project.report(&["check"]);
    let paths = ran.report["findings"].as_array().into_iter().flatten().map(|found| found["path"].as_str().unwrap());
    let found = Vec::from_iter(paths.zip(findings(&ran)).map(|(path, finding)| format!("{path}:{finding}")));
    let only_in = |one: &[String], other: &[String]| Vec::from_iter(one.iter().filter(|x| !other.contains(x)).cloned());
    assert_eq!((only_in(&marked, &found), only_in(&found, &marked)), (vec![], vec![]), "missed, and false");
    assert_eq!(found.len(), marked.len(), "{found:?}");
    ran
}

const NONE: [&str; 0] = [];
