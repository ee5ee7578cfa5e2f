//! Other copies of a cluster's files, such as those in the nightly's branch.

use walkdir::WalkDir;

use super::paths::{DIRECTORY, confirmations_path, read_lossy, record_path, software_path};
use super::store::GIT_FILES;
use super::{Audits, Store, agreement, confirmation_file, history};
use crate::diagnostic::{Diagnostic, Result};

#[derive(serde::Deserialize)]
struct Stamped {
    run: history::Dated,
}

impl Store {
    /// The path of a record from the project root.
    pub fn record_file(guide: &str, cluster: &str) -> String {
        record_path(guide, cluster)
    }

    /// Whether `path`, from the project root, is a record, a history, the software or part of the audit of this cluster.
    pub fn belongs_to(path: &str, cluster: &str) -> bool {
        let is_in = |kind: &str, ending: &str| {
            path.starts_with(&format!("{DIRECTORY}/{kind}/")) && path.ends_with(&format!("/{cluster}.{ending}"))
        };
        (is_in("records", "json")
            || is_in("history", "jsonl")
            || path == software_path(cluster)
            || Audits::holds(path, cluster))
            && !path.split('/').any(|part| part == "..")
    }

    /// The paths of all of a cluster's files, and of those that tell git how to treat them.
    pub fn files_of(&self, cluster: &str) -> Vec<String> {
        let files =
            WalkDir::new(self.root.join(DIRECTORY)).into_iter().flatten().filter(|file| file.file_type().is_file());
        let paths = files.filter_map(|file| Some(file.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned()));
        let is_for_git = |path: &str| GIT_FILES.iter().any(|(name, _)| path == format!("{DIRECTORY}/{name}"));
        paths.filter(|path| Self::belongs_to(path, cluster) || is_for_git(path)).collect()
    }

    /// Takes in other copies of a cluster's records and histories, each with its path. Histories are merged, and of two
    /// records the one with the later run stays.
    pub fn take_in(&self, cluster: &str, files: &[(String, Vec<u8>)]) -> Result<()> {
        // Either side may have confirmed either record.
        let shared = confirmations_path(cluster);
        let (first, rest): (Vec<_>, Vec<_>) = files.iter().partition(|(path, _)| *path == shared);
        for (path, theirs) in first {
            confirmation_file::take_in(&self.root.join(path), &encoding_rs::UTF_8.decode(theirs).0)
                .map_err(|cause| Diagnostic::io("write", path, &cause))?;
        }
        let confirmations = self.confirmations(cluster)?;
        let time = |record: &str| {
            let written = serde_json::from_str::<Stamped>(record).ok()?.run.time;
            Some(confirmations.of(&agreement::digest(record)).last().map_or(written, |run| run.time.max(written)))
        };
        for (path, theirs) in rest {
            let ours = read_lossy(&self.root.join(path)).map_err(|cause| Diagnostic::io("read", path, &cause))?;
            let theirs = String::from_utf8_lossy(theirs);
            match path.ends_with(".jsonl") {
                _ if ours == theirs => {}
                true => self.write(path, |_| Ok(history::merge(&ours, &theirs)))?,
                false if time(&ours) > time(&theirs) => {}
                false => self.write(path, |_| Ok(theirs.into_owned()))?,
            }
        }
        self.tidy(cluster)
    }
}
