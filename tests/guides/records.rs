//! The committed records back the guides as they read today. After editing a command, see CONTRIBUTING.md.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::checkout;
use crate::project::{Project, names_in};

const GUIDES: [&str; 5] = ["harvard-odyssey.md", "missouri-lewis.md", "osc-glenn.md", "osc-ruby.md", "tsukuba-mpi.md"];

fn committed() -> Project {
    checkout::copy(&["runbook.toml", "runbooks", ".runbook/records/runbooks"])
}

fn records(project: &Project, guide: &str) -> Vec<Value> {
    let directory = format!(".runbook/records/runbooks/{guide}");
    let read = |name| serde_json::from_str(&project.read(&format!("{directory}/{name}"))).unwrap();
    names_in(&project.root.join(&directory)).into_iter().map(read).collect()
}

#[test]
fn no_record_is_stale_or_failed() {
    let project = committed();
    let ran = project.report(&["status"]);
    let standings = ran.exits(0).report["guides"].as_array().unwrap();
    for guide in GUIDES {
        let records = records(&project, guide);
        let clusters: Vec<&Value> = records.iter().map(|record| &record["cluster"]).collect();
        assert!(clusters.contains(&&"gpu-node".into()) && clusters.contains(&&"test-cluster".into()), "{guide}");
        for cluster in clusters {
            let is_it =
                |standing: &&Value| standing["path"] == format!("runbooks/{guide}") && standing["cluster"] == *cluster;
            let standing = standings.iter().find(is_it).unwrap();
            assert_eq!(standing["stale"], false, "{standing}");
            assert!(standing["verdict"] == "pass" || standing["verdict"] == "partial", "{standing}");
        }
    }
}

#[test]
fn every_step_has_passed_on_some_cluster() {
    let project = committed();
    for guide in GUIDES {
        let records = records(&project, guide);
        let steps: Vec<&Value> = records.iter().flat_map(|record| record["steps"].as_array().unwrap()).collect();
        let passed: BTreeSet<_> =
            steps.iter().filter(|step| step["verdict"] == "pass").map(|step| step["hash"].as_str()).collect();
        let never: Vec<_> = steps.iter().filter(|step| !passed.contains(&step["hash"].as_str())).collect();
        assert!(!steps.is_empty() && never.is_empty(), "{guide}: {never:?}");
    }
}

#[test]
fn the_page_names_the_gpu_that_the_cudnn_test_ran_on() {
    let project = committed();
    let records = records(&project, "osc-ruby.md");
    let record = records.iter().find(|record| record["cluster"] == "gpu-node").unwrap();
    let gpu = record["run"]["gpus"][0].as_str().unwrap();
    project.run(&["build"]).exits(0);
    assert!(project.read("public/runbooks/osc-ruby/index.html").contains(&format!(" on {gpu}")));
}
