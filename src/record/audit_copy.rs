//! Another copy of a cluster's audit, such as the one in the nightly's branch.

use std::fs;
use std::io::ErrorKind;

use super::Audits;
use super::history::Dated;
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result};

impl Audits {
    /// Whether `path`, from the project root, is a file of this cluster's audit.
    pub fn holds(path: &str, cluster: &str) -> bool {
        let name = path.strip_prefix(&Self::directory(cluster)).and_then(|rest| rest.strip_prefix('/'));
        name.is_some_and(|name| !name.split('/').any(|part| part.starts_with('.')))
    }

    /// Takes in `theirs`, which has each file with its path, unless the project's own audit is later. The files of one
    /// audit speak of each other, so two copies are never mixed.
    pub fn take_in(&self, cluster: &str, theirs: &[(String, Vec<u8>)]) -> Result<()> {
        let directory = Self::directory(cluster);
        let claims = format!("{directory}/{}", Self::CLAIMS);
        let time = |json: &[u8]| {
            serde_json::from_str::<Dated>(&encoding_rs::UTF_8.decode(json).0).ok().map(|audit| audit.time)
        };
        let our_time = fs::read(self.root.join(&claims)).ok().and_then(|json| time(&json));
        let their_time = theirs.iter().find(|(path, _)| *path == claims).and_then(|(_, json)| time(json));
        if theirs.is_empty() || our_time > their_time {
            return Ok(());
        }
        if let Err(cause) = fs::remove_dir_all(self.root.join(&directory))
            && cause.kind() != ErrorKind::NotFound
        {
            return Err(Diagnostic::io("remove", &directory, &cause));
        }
        theirs.iter().try_for_each(|(path, content)| {
            atomic::write(&self.root.join(path), content).map_err(|cause| Diagnostic::io("write", path, &cause))
        })
    }
}
