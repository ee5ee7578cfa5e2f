//! What git knows of the pages' past.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use crate::diagnostic::{Diagnostic, Result};

/// The error is what git said.
fn git(root: &Path, arguments: &[&str]) -> Result<String, String> {
    let run = duct::cmd("git", arguments).dir(root).stdin_null().stdout_capture().stderr_capture().unchecked().run();
    let output = run.map_err(|cause| cause.to_string())?;
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().next().unwrap_or("it has no commit in common with this branch");
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(cause.to_owned())
    }
}

fn refusal(revision: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("git cannot tell what has changed since `{revision}`: {cause}"))
        .help("name a commit, a branch or a tag; in CI, fetch the whole history first")
}

/// The commit at which this branch left `revision`.
pub fn base_of(root: &Path, revision: &str) -> Result<String> {
    if revision.starts_with('-') {
        return Err(refusal(revision, "it is no revision"));
    }
    Ok(git(root, &["merge-base", revision, "HEAD"]).map_err(|cause| refusal(revision, &cause))?.trim().to_owned())
}

/// `None` if the commit lacks the file, whose path starts at `root`.
pub fn file_at(root: &Path, commit: &str, path: &str) -> Option<String> {
    git(root, &["show", &format!("{commit}:./{path}")]).ok()
}

/// The files in `root` that differ from where this branch left `revision`, those not yet committed included.
pub fn changed_since(root: &Path, revision: &str) -> Result<Vec<String>> {
    let git = |arguments: &[&str]| git(root, arguments).map_err(|cause| refusal(revision, &cause));
    let changed = git(&["diff", "--name-only", "--no-renames", "--relative", "-z", &base_of(root, revision)?, "--"])?;
    let new = git(&["ls-files", "--others", "--exclude-standard", "-z"])?;
    Ok(changed.split_terminator('\0').chain(new.split_terminator('\0')).map(String::from).collect())
}

/// The files in `root` that are as they were so long ago. There are none if git's history does not reach that far.
pub fn unchanged_for(root: &Path, length: Duration) -> HashSet<String> {
    let unchanged = || {
        let time = jiff::Timestamp::now().checked_sub(length).ok()?;
        let then = git(root, &["rev-list", "-1", "--first-parent", &format!("--before={time:.0}"), "HEAD"]).ok()?;
        let changed = HashSet::<String>::from_iter(changed_since(root, then.lines().next()?).ok()?);
        let all = git(root, &["ls-files", "-z"]).ok()?;
        Some(all.split_terminator('\0').filter(|path| !changed.contains(*path)).map(String::from).collect())
    };
    unchanged().unwrap_or_default()
}
