//! The files under `.runbook/audits/`: a directory for each cluster, with what its audits found and what it has.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Audit, stated_format};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result, Severity, Subject};

const DIRECTORY: &str = ".runbook/audits";
pub const AUDIT_FORMAT: u32 = 1;

pub struct Audits {
    pub(super) root: PathBuf,
}

impl Audits {
    /// The file that holds an [`Audit`].
    pub const CLAIMS: &str = "claims.json";

    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// The directory of one cluster, from the project root.
    pub fn directory(cluster: &str) -> String {
        format!("{DIRECTORY}/{cluster}")
    }

    /// The audit of each cluster, by its name, and a warning for each that cannot be used.
    pub fn all(&self) -> (Vec<Audit>, Vec<Diagnostic>) {
        let entries = fs::read_dir(self.root.join(DIRECTORY)).into_iter().flatten().flatten();
        let mut clusters: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        clusters.sort();
        let (mut audits, mut warnings) = (Vec::new(), Vec::new());
        for cluster in clusters {
            match self.read::<Audit>(&cluster, Self::CLAIMS) {
                Ok(Some(audit)) if audit.cluster != cluster => {
                    let cause = format!("it was made on the cluster `{}`", audit.cluster);
                    warnings.push(damaged(&cluster, Self::CLAIMS, &cause));
                }
                Ok(audit) => audits.extend(audit),
                Err(error) => warnings.push(Diagnostic { severity: Severity::Warning, ..error }),
            }
        }
        (audits, warnings.into_iter().map(|warning| warning.about(Subject::Record)).collect())
    }

    /// One of a cluster's files. Damage is a warning, and the file may be written anew. After an error it may not.
    pub fn read<T: DeserializeOwned>(&self, cluster: &str, name: &str) -> Result<Option<T>> {
        let path = format!("{}/{name}", Self::directory(cluster));
        let bytes = match fs::read(self.root.join(&path)) {
            Err(cause) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&cause.kind()) => return Ok(None),
            bytes => bytes.map_err(|cause| Diagnostic::io("read", &path, &cause))?,
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        match stated_format(text.as_bytes()) {
            format if format > AUDIT_FORMAT => Err(Diagnostic::error(format!(
                "{path} has format {format}, and this runbook reads up to format {AUDIT_FORMAT}"
            ))
            .help("upgrade runbook")),
            _ => serde_json::from_str(&text).map(Some).map_err(|cause| damaged(cluster, name, &cause.to_string())),
        }
    }

    /// The caller holds the lock of the [`super::Store`].
    pub fn write(&self, cluster: &str, name: &str, content: &impl Serialize) -> Result<()> {
        let path = format!("{}/{name}", Self::directory(cluster));
        let json = format!("{:#}\n", serde_json::json!(content));
        atomic::write(&self.root.join(&path), json.as_bytes()).map_err(|cause| Diagnostic::io("write", &path, &cause))
    }
}

fn damaged(cluster: &str, name: &str, cause: &str) -> Diagnostic {
    Diagnostic::warning(format!("{}/{name} is damaged: {cause}", Audits::directory(cluster)))
        .help("restore it from git, or run `runbook audit` to write it anew")
}
