//! Where the files under `.runbook/` are. Each path starts at the project root.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

pub const DIRECTORY: &str = ".runbook";
pub const SOFTWARE_DIRECTORY: &str = ".runbook/software";

pub fn record_path(guide: &str, cluster: &str) -> String {
    format!("{DIRECTORY}/records/{guide}/{cluster}.json")
}

pub fn history_path(guide: &str, cluster: &str) -> String {
    format!("{DIRECTORY}/history/{guide}/{cluster}.jsonl")
}

/// It is named as a history is, so whatever carries a cluster's histories carries it too.
pub fn confirmations_path(cluster: &str) -> String {
    format!("{DIRECTORY}/history/{cluster}.jsonl")
}

pub fn software_path(cluster: &str) -> String {
    format!("{SOFTWARE_DIRECTORY}/{cluster}.json")
}

/// A file that does not exist is empty.
pub fn read_lossy(path: &Path) -> io::Result<String> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(String::new()),
        bytes => Ok(String::from_utf8_lossy(&bytes?).trim_start_matches('\u{feff}').to_owned()),
    }
}
