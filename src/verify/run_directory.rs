//! Tells from a path which run's scratch directory it is in.

use std::path::Path;

use crate::names::last_part;

pub(super) const RUN_DIGITS: usize = 10;

/// Whether `path` is in a run's scratch `directory`, or in another directory of that run's. Nothing else writes there.
pub fn holds(directory: &str, path: &str) -> bool {
    let room = last_part(directory);
    path.split('/').any(|part| part.strip_prefix(".runbook-").unwrap_or(part) == room)
}

/// Whether `path` is in the scratch directory of another run, beside `directory`.
pub fn is_another_runs(directory: &str, path: &str) -> bool {
    let beside = Path::new(path).strip_prefix(Path::new(directory).with_file_name("")).ok();
    let run = beside.and_then(|rest| rest.iter().next()?.to_str()?.rsplit_once('.')).map(|(_, run)| run);
    !holds(directory, path)
        && run.is_some_and(|run| run.len() == RUN_DIGITS && run.chars().all(|c| c.is_ascii_hexdigit()))
}
