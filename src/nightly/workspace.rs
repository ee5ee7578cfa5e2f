//! The directory in which a night works: origin's default branch, as it has been pushed.
//!
//! A night never reads or writes the files of the user's checkout. So it cannot undo an edit there, and cannot publish
//! one.

use std::fs;
use std::path::{Path, PathBuf};

use super::git::Git;
use crate::config::FILE_NAME;
use crate::diagnostic::{Diagnostic, Result};

const DIRECTORY: &str = "runbook-nightly";
const SOURCE_REF: &str = "refs/runbook-source";

pub struct Workspace<'a> {
    pub git: Git,
    /// The branch of `origin` that it holds.
    pub branch: String,
    _worktree: Option<Worktree<'a>>,
}

/// A second working tree of the checkout's repository, which is removed when the night ends.
struct Worktree<'a> {
    checkout: &'a Git,
    top: PathBuf,
}

impl<'a> Workspace<'a> {
    /// A new clone, which stays until the next night.
    pub fn cloned(checkout: &Git) -> Result<Self> {
        let (top, branch) = (cleared(checkout)?, default_branch(checkout)?);
        let url = checkout.text(&["remote", "get-url", "origin"])?;
        checkout.text(&["clone", "--quiet", "--branch", &branch, "--", &url, &top.to_string_lossy()])?;
        Ok(Self { git: Git::open(&project_in(&top, checkout, &branch)?)?, branch, _worktree: None })
    }

    /// It shares the checkout's objects, submodules and credentials, which a CI job has set up only there.
    pub fn beside(checkout: &'a Git) -> Result<Self> {
        let (top, branch) = (cleared(checkout)?, default_branch(checkout)?);
        checkout.fetch(&[&format!("+refs/heads/{branch}:{SOURCE_REF}")])?;
        let worktree = Worktree { checkout, top: top.clone() };
        let add = ["worktree", "add", "--force", "--detach", &top.to_string_lossy(), SOURCE_REF];
        checkout.text(&[&["-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false"][..], &add].concat())?;
        let repository = checkout.within(checkout.text(&["rev-parse", "--show-toplevel"])?);
        add_submodules(&repository, SOURCE_REF, &top)?;
        Ok(Self { git: checkout.within(project_in(&top, checkout, &branch)?), branch, _worktree: Some(worktree) })
    }
}

impl Drop for Worktree<'_> {
    fn drop(&mut self) {
        // What a failure here leaves, the next night replaces.
        let _ = self.checkout.text(&["worktree", "remove", "--force", &self.top.to_string_lossy()]);
    }
}

fn cleared(checkout: &Git) -> Result<PathBuf> {
    let top = checkout.state.join(DIRECTORY);
    if top.exists() {
        fs::remove_dir_all(&top).map_err(|cause| Diagnostic::io("remove", &top, &cause))?;
    }
    Ok(top)
}

/// After `git init --bare`, origin's `HEAD` may name a branch that was never pushed. The checkout's then counts.
fn default_branch(checkout: &Git) -> Result<String> {
    let listed = checkout.text(&["ls-remote", "--symref", "origin", "HEAD"])?;
    let named = listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    named.map_or_else(|| checkout.branch(), |branch| Ok(branch.to_owned()))
}

/// Writes the submodules that `commit` names into `top`, if `repository` has checked them out.
fn add_submodules(repository: &Git, commit: &str, top: &Path) -> Result<()> {
    let listed = repository.text(&["ls-tree", "-rz", commit])?;
    for (commit, path) in listed.split('\0').filter_map(|entry| entry.strip_prefix("160000 commit ")?.split_once('\t'))
    {
        let (module, top) = (repository.within(repository.root.join(path)), top.join(path));
        if module.root.join(".git").exists() {
            module.staged(&["read-tree", commit], &[])?;
            module.staged(&["checkout-index", "--all", &format!("--prefix={}/", top.display())], &[])?;
            add_submodules(&module, commit, &top)?;
        }
    }
    Ok(())
}

/// The project's directory in `top`.
fn project_in(top: &Path, checkout: &Git, branch: &str) -> Result<PathBuf> {
    let prefix = checkout.text(&["rev-parse", "--show-prefix"])?;
    let root = top.join(prefix.trim_end_matches('/')).components().collect::<PathBuf>();
    if !root.is_dir() {
        return Err(Diagnostic::error(format!("origin's branch `{branch}` has no directory {prefix}"))
            .help("the nightly works on what you have pushed"));
    }
    // Without settings here, runbook would go on looking above, and take the user's checkout for the project.
    let settings = root.join(FILE_NAME);
    if !settings.exists() {
        fs::write(&settings, "").map_err(|cause| Diagnostic::io("write", &settings, &cause))?;
    }
    Ok(root)
}
