//! An earlier JSON report, whose findings no longer count.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::Findings;
use crate::diagnostic::{Diagnostic, Result};

/// How often each finding was seen.
pub struct Baseline(HashMap<Key, usize>);

/// It has no line number and, where there is a line, no message: both change while the fault stays.
#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Key {
    path: String,
    code: String,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
struct Report {
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    message: String,
}

impl Key {
    fn or_message(self, message: &str) -> Self {
        if self.text.is_empty() { Self { text: message.to_owned(), ..self } } else { self }
    }
}

impl Baseline {
    pub fn read(file: &Path) -> Result<Self> {
        let help = format!("write it with `--json {}`, and no `--baseline`", file.display());
        let bytes = std::fs::read(file).map_err(|cause| Diagnostic::io("read", file, &cause).help(&help))?;
        let report: Report = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
            Diagnostic::error(format!("{} is no report of `check` or `audit`: {cause}", file.display())).help(help)
        })?;
        let mut counts = HashMap::new();
        for entry in report.findings {
            *counts.entry(entry.key.or_message(&entry.message)).or_default() += 1;
        }
        Ok(Self(counts))
    }

    pub fn subtract_from(mut self, findings: &mut Findings) {
        let all = findings.shown.len();
        findings.shown.retain(|finding| {
            let key = Key {
                path: finding.path().to_owned(),
                code: finding.code.name().to_owned(),
                text: finding.source_line.clone(),
            };
            let left = self.0.get_mut(&key.or_message(&finding.diagnostic.message)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        });
        findings.in_baseline = all - findings.shown.len();
    }
}
