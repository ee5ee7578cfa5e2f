//! `check`, `audit` and `adopt`, through the real binary. The audit asks the test cluster.

mod adopt;
mod check;
mod coverage;
mod fix;
mod jobs;
mod modules;
#[path = "../project/mod.rs"]
mod project;
mod reports;
mod rules;
mod scope;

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

const NONE: [&str; 0] = [];
