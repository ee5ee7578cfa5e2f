//! What the nightly keeps in branches of `origin`.
//!
//! `runbook/CLUSTER` is one commit on top of the default branch. It holds that cluster's records, its audit, its
//! software, and the guides whose output has changed. The next night starts from those, whether or not anyone has
//! merged the branch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;

use super::git::Git;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{Audits, GuideVerdict, Store, software_path};
use crate::software::Stocks;
use crate::verify::page_of_picture;

/// This branch has one file, which says what people have been told.
const NOTIFIED: &str = "runbook-notified";
const NOTIFIED_FILE: &str = "notified.json";
const PAGES_ONLY: [&str; 3] = ["--", ".", ":!.runbook"];

pub struct Branches<'a> {
    git: &'a Git,
    /// Each cluster that has a branch, and when that was last written.
    pub clusters: BTreeMap<String, Timestamp>,
}

impl<'a> Branches<'a> {
    /// Fetches the branches, and takes every cluster's latest records into the project.
    pub fn collect(git: &'a Git, config: &Config) -> Result<Self> {
        // A pattern may match nothing, as it does on the first night. A plain name may not.
        let notified = format!("+refs/heads/{NOTIFIED}*:refs/{NOTIFIED}/state*");
        git.fetch(&["+refs/heads/runbook/*:refs/runbook/*", &notified])?;
        let listed = git.text(&["for-each-ref", "--format=%(committerdate:raw) %(refname)", "refs/runbook/"])?;
        let branch = |line: &str| {
            let time = Timestamp::from_second(line.split(' ').next()?.parse().ok()?).ok()?;
            Some((line.split_once(" refs/runbook/")?.1.to_owned(), time))
        };
        let branches = Self { git, clusters: listed.lines().filter_map(branch).collect() };
        for cluster in branches.clusters.keys() {
            let (store, files) = (Store::new(&git.root), branches.files_of(cluster)?);
            let (audit, records): (Vec<_>, Vec<_>) =
                files.into_iter().partition(|(path, _)| Audits::holds(path, cluster));
            let (software, records): (Vec<_>, Vec<_>) =
                records.into_iter().partition(|(path, _)| *path == software_path(cluster));
            store.take_in(cluster, &records)?;
            software.iter().try_for_each(|(_, json)| Stocks::new(&git.root).take_in(cluster, json))?;
            // Once the audit has been turned off, nothing would ever renew its results.
            if config.settings.nightly.audit {
                Audits::new(&git.root).take_in(cluster, &audit)?;
            }
        }
        Ok(branches)
    }

    /// The cluster's own files in its branch, each with its path from the project root.
    fn files_of(&self, cluster: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let branch = format!("refs/runbook/{cluster}");
        let listing = self.git.text(&["ls-tree", "-rz", &branch, ".runbook"])?;
        let files = listing.split('\0').filter_map(|entry| entry.split_once('\t'));
        let files: Vec<(&str, &str)> = files.filter(|(_, path)| Store::belongs_to(path, cluster)).collect();
        let ids: String =
            files.iter().flat_map(|(about, _)| [about.rsplit(' ').next().unwrap_or_default(), "\n"]).collect();
        let contents = self.git.bytes(&["cat-file", "--batch"], ids.as_bytes())?;
        let mut rest = contents.as_slice();
        let with_content = |(_, path): (&str, &str)| match next_object(&mut rest) {
            Some(content) => Ok((path.to_owned(), content.to_vec())),
            None => Err(Diagnostic::error(format!("git did not give {path} of {branch}"))),
        };
        files.into_iter().map(with_content).collect()
    }

    /// Puts back the pages that a run has changed, so that nothing is published before its review, and no cluster
    /// offers another's changes. Returns the changed pages as a tree.
    pub fn put_back(&self) -> Result<String> {
        let git = self.git;
        git.staged(&["read-tree", "HEAD"], &[])?;
        git.staged(&[&["add", "--update"][..], &PAGES_ONLY].concat(), &[])?;
        let edited = git.staged(&["write-tree"], &[])?;
        let changed = git.bytes(&["diff-tree", "-r", "-z", "--name-only", "--relative", "HEAD", &edited], &[])?;
        self.stage_new_pictures()?;
        let after = git.staged(&["write-tree"], &[])?;
        git.staged(&["read-tree", "HEAD"], &[])?;
        git.staged(&["checkout-index", "--force", "-z", "--stdin"], &changed)?;
        Ok(after)
    }

    /// Moves the pictures that git does not know yet from the working tree into the index.
    fn stage_new_pictures(&self) -> Result<()> {
        let git = self.git;
        let known = git.staged(&["ls-files", "-z"], &[])?;
        let known = BTreeSet::from_iter(known.split('\0'));
        let others = git.staged(&["ls-files", "-z", "--others", "--", "*.output.*"], &[])?;
        for path in others.split('\0').filter(|path| page_of_picture(path).is_some_and(|page| known.contains(page))) {
            git.staged(&["update-index", "--add", "--", path], &[])?;
            std::fs::remove_file(git.root.join(path)).map_err(|cause| Diagnostic::io("remove", path, &cause))?;
        }
        Ok(())
    }

    /// Pushes a cluster's records with the tree `pages`. Returns whether a page has changed, and so needs a review.
    /// `ran` are the guides that ran tonight.
    pub fn offer(&self, cluster: &str, pages: &str, ran: &BTreeSet<String>, summary: &str) -> Result<bool> {
        let git = self.git;
        git.staged(&["read-tree", pages], &[])?;
        self.keep_waiting_changes(cluster, pages, ran)?;
        let needs_review = git.staged(&["write-tree"], &[])? != git.text(&["rev-parse", "HEAD^{tree}"])?;
        // A file that is committed, and that the cluster no longer has, leaves the branch.
        let (committed, present) =
            (git.staged(&["ls-files", "-z", ".runbook"], &[])?, Store::new(&git.root).files_of(cluster));
        let files = committed
            .split('\0')
            .filter(|path| Store::belongs_to(path, cluster))
            .chain(present.iter().map(String::as_str));
        let files: String = files.flat_map(|path| [path, "\0"]).collect();
        git.staged(&["update-index", "--add", "--remove", "-z", "--stdin"], files.as_bytes())?;
        let message = format!("Verify the guides on {cluster}\n\n{summary}");
        let commit = git.commit(&git.staged(&["write-tree"], &[])?, Some("HEAD"), &message)?;
        let merge_request = ["merge_request.create", "merge_request.remove_source_branch"];
        let wants_request = needs_review && std::env::var_os("GITLAB_CI").is_some();
        git.push(&commit, &format!("runbook/{cluster}"), if wants_request { &merge_request } else { &[] })?;
        Ok(needs_review)
    }

    /// A guide that did not run tonight, under `--stale` or in an outage, keeps the change that is still waiting for
    /// review. So does one that only confirmed its record, or the change would have new job ids every night.
    fn keep_waiting_changes(&self, cluster: &str, pages: &str, ran: &BTreeSet<String>) -> Result<()> {
        let (git, branch) = (self.git, format!("refs/runbook/{cluster}"));
        let parent = format!("{branch}^");
        let changed = |from: &str, to: &str| -> BTreeSet<String> {
            let listed = git
                .text(&[&["diff-tree", "-r", "-z", "--name-only", "--relative", from, to][..], &PAGES_ONLY].concat());
            listed.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
        };
        let (edited, offered_tonight) = (changed(&parent, "HEAD"), changed("HEAD", pages));
        for file in &changed(&parent, &branch) {
            let guide = page_of_picture(file).unwrap_or(file);
            let (record, path) = (Store::record_file(guide, cluster), format!(":(literal){file}"));
            let then = git.bytes(&["show", &format!("{branch}:./{record}")], &[]).ok();
            let is_same = then.is_some() && then == std::fs::read(git.root.join(&record)).ok();
            let latest = Store::new(&git.root).history(guide, cluster).pop();
            if is_same && !ran.contains(guide) || latest.is_some_and(|run| run.verdict == GuideVerdict::Unavailable) {
                let patch = git.bytes(&["diff-tree", "-p", "--binary", &parent, &branch, "--", &path], &[])?;
                // It does not apply if it has been merged, or if the page has been edited there since.
                let _ = git.staged(&["apply", "--cached"], &patch);
            } else if is_same && offered_tonight.contains(file) && !edited.contains(guide) && !edited.contains(file) {
                let entry = git.bytes(&["ls-tree", "-z", "--full-name", &branch, "--", &path], &[])?;
                git.staged(&["update-index", "-z", "--index-info"], &entry)?;
            }
        }
        Ok(())
    }

    /// Makes the files in `site` the whole content of a branch.
    pub fn publish(&self, site: &Path, branch: &str) -> Result<()> {
        let (inside, state) = (self.git.within(site), self.git.state.display());
        inside.staged(&[&format!("--git-dir={state}"), "read-tree", "--empty"], &[])?;
        inside.staged(&[&format!("--git-dir={state}"), "--work-tree=.", "add", "--all", "--force"], &[])?;
        self.git.push(&self.git.commit(&self.git.staged(&["write-tree"], &[])?, None, "Publish the site")?, branch, &[])
    }

    /// `None` before the first message.
    pub fn notified(&self) -> Result<Option<String>> {
        let branch = format!("refs/{NOTIFIED}/state");
        let exists = !self.git.text(&["for-each-ref", &branch])?.is_empty();
        exists.then(|| self.git.text(&["show", &format!("{branch}:{NOTIFIED_FILE}")])).transpose()
    }

    pub fn keep_notified(&self, json: &str) -> Result<()> {
        let file = self.git.staged(&["hash-object", "-w", "--stdin"], json.as_bytes())?;
        let tree = self.git.staged(&["mktree"], format!("100644 blob {file}\t{NOTIFIED_FILE}\n").as_bytes())?;
        self.git.push(&self.git.commit(&tree, None, "Note which problems have been reported")?, NOTIFIED, &[])
    }
}

/// Takes one object from the output of `git cat-file --batch`: a line that ends in its size, its bytes, and a line end.
fn next_object<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
    let size = std::str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
    *rest = after.get(size + 1..)?;
    after.get(..size)
}
