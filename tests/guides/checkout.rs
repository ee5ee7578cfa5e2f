//! Copies of this repository's guides and records, so that no test writes into the checkout.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::project::{Project, Ran};

pub fn copy(paths: &[&str]) -> Project {
    let (project, checkout) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for entry in paths.iter().flat_map(|path| WalkDir::new(checkout.join(path))).map(Result::unwrap) {
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(checkout).unwrap();
            project.write(path.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
    }
    project
}

/// The guides without their records, but with the software of the other clusters, and with the test cluster's variables.
pub fn on_test_cluster() -> Project {
    let cluster = std::env::var("RUNBOOK_TEST_CLUSTER").expect("this test needs the test cluster: use `tests/run`");
    let mut project = copy(&["runbook.toml", "runbooks", ".runbook/software"]);
    let variables = fs::read_to_string(Path::new(&cluster).join("env.vars")).unwrap();
    for (name, value) in variables.lines().filter_map(|line| line.split_once('=')) {
        project.set(name, value);
    }
    project
}

pub fn verify(project: &Project, guide: &str, flags: &[&str]) -> Ran {
    project.report(&[&["verify", guide, "--cluster", "test-cluster"], flags].concat())
}
