//! An earlier JSON report, whose findings no longer count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;

use super::code::{Code, Command};
use super::{Finding, Findings, Scope};
use crate::diagnostic::{Diagnostic, Result};

pub struct Baseline {
    file: String,
    /// For each fault, the path of each finding of it.
    known: BTreeMap<Key, Vec<String>>,
}

/// The code, and the text of the line or else the message. Line numbers and messages change while the fault stays.
type Key = (String, String);

#[derive(Deserialize)]
struct Report {
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    code: String,
    #[serde(default)]
    text: String,
    message: String,
}

fn key(code: &str, text: &str, message: &str) -> Key {
    (code.to_owned(), if text.is_empty() { message } else { text }.to_owned())
}

impl Baseline {
    pub fn read(file: &Path) -> Result<Self> {
        let help = format!("write it with `--json {}`, and no `--baseline`", file.display());
        let bytes = std::fs::read(file).map_err(|cause| Diagnostic::io("read", file, &cause).help(&help))?;
        let report: Report = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
            Diagnostic::error(format!("{} is no report of `check` or `audit`: {cause}", file.display())).help(help)
        })?;
        let mut known = BTreeMap::<Key, Vec<String>>::new();
        for entry in report.findings {
            known.entry(key(&entry.code, &entry.text, &entry.message)).or_default().push(entry.path);
        }
        Ok(Self { file: file.display().to_string(), known })
    }

    /// Takes the known findings out of `findings`, and returns what is left of the baseline.
    pub fn subtracted_from(&self, root: &Path, findings: &mut Findings) -> Self {
        let (mut known, all) = (self.known.clone(), findings.shown.len());
        let mut take = |finding: &Finding, fits: &dyn Fn(&str) -> bool| {
            let paths = known.get_mut(&key(finding.code.name(), &finding.source_line, &finding.diagnostic.message));
            paths.and_then(|paths| Some(paths.swap_remove(paths.iter().position(|path| fits(path))?))).is_some()
        };
        findings.shown.retain(|finding| !take(finding, &|path| path == finding.path()));
        // A page that is gone may have been renamed, to a name that the baseline does not have.
        let named: BTreeSet<&str> = self.known.values().flatten().map(String::as_str).collect();
        let is_gone = |path: &str| !root.join(path).exists();
        findings.shown.retain(|finding| named.contains(finding.path()) || !take(finding, &is_gone));
        findings.in_baseline = all - findings.shown.len();
        Self { file: self.file.clone(), known }
    }

    /// A finding for each entry that this run would have found again, had its fault stayed.
    pub fn mended(&self, scope: &Scope, command: Command) -> Vec<Finding> {
        let mut found = Vec::new();
        for ((code, text), paths) in &self.known {
            let is_judged = Code::named(code).is_some_and(|code| code.main_command() == command);
            for path in paths.iter().filter(|path| is_judged && (scope.is_whole_site || scope.pages.contains(path))) {
                let page = if path.is_empty() { "the project" } else { path };
                let warning =
                    Diagnostic::warning(format!("{} lists a `{code}` that {page} no longer has: {text}", self.file));
                let help = format!(
                    "write the baseline again with `--json {}`, so that the fault cannot come back unseen",
                    self.file
                );
                found.push(Finding::new(Code::MendedBaseline, warning.help(help)));
            }
        }
        found
    }
}
