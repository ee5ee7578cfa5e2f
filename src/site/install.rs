//! Copies a site that has been built in one directory into another, with the care that a build takes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::output::Output;
use crate::config::BUILT_FILES;
use crate::diagnostic::{Diagnostic, Result};

/// `committed` are the files in `from` that came from git, and that the build has left as they were. `to` has its own
/// copies of them.
pub fn install(from: &Path, to: &Path, committed: &BTreeSet<String>) -> Result<()> {
    // runbook's own build stops at a file that it did not write. Another builder replaces it.
    let replaces = !from.join(BUILT_FILES).exists();
    let mut output = Output::open(to)?;
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry.map_err(|cause| Diagnostic::io("read", from, &cause.into()))?;
        let path = entry.path().strip_prefix(from).unwrap_or(entry.path()).to_string_lossy();
        if !entry.file_type().is_file() || path == BUILT_FILES || committed.contains(&*path) && !output.wrote(&path) {
            continue;
        }
        if replaces {
            output.take_over(&path);
        }
        output.write(&path, &fs::read(entry.path()).map_err(|cause| Diagnostic::io("read", entry.path(), &cause))?)?;
    }
    output.commit()
}
