//! The night's `runbook verify`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::programs::{Runbook, stopped};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::Store;

pub struct Verification<'a> {
    pub runbook: Runbook<'a>,
    /// The user's own directory of the project.
    pub checkout: &'a Path,
    /// More options for `runbook verify`.
    pub options: &'a [String],
    /// A night that also audits has work to do on a site with no guide.
    pub may_find_nothing: bool,
}

pub struct Verified {
    /// `None` if no guide was due.
    pub summary: Option<String>,
    /// The guides that ran.
    pub guides: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Report {
    guides: Vec<Reported>,
}

#[derive(Deserialize)]
struct Reported {
    path: String,
    error: Option<String>,
    steps: Vec<serde::de::IgnoredAny>,
}

impl Verification<'_> {
    /// Runs the guides on one cluster. A guide that fails is no error here.
    pub fn run(&self, cluster: &str) -> Result<Verified> {
        let git = self.runbook.git;
        let summary = git.state.join("runbook-summary.md");
        let _ = fs::remove_file(&summary);
        let mut options: Vec<OsString> =
            vec!["--update".into(), "--offer".into(), "--summary".into(), summary.clone().into()];
        options.extend(self.may_find_nothing.then(|| "--if-any".into()));
        options.extend(self.options());
        let (code, Report { guides }) = self.runbook.report("verify", cluster, options, &[0, 1, 2, 3, 4])?;

        let unstarted: Vec<_> = guides.iter().filter(|guide| guide.steps.is_empty()).collect();
        if code == 2 && unstarted.is_empty() {
            return Err(stopped("verify", cluster));
        }
        for guide in unstarted {
            Store::new(&git.root).note_unstarted(&guide.path, cluster, guide.error.as_deref().unwrap_or_default())?;
        }
        let read = || fs::read_to_string(&summary).map_err(|cause| Diagnostic::io("read", &summary, &cause));
        let summary = (!guides.is_empty()).then(read).transpose()?;
        let ran = guides.into_iter().filter(|guide| !guide.steps.is_empty());
        Ok(Verified { summary, guides: ran.map(|guide| guide.path).collect() })
    }

    /// `verify` runs in the night's own directory, but a report belongs where the user looks for it.
    fn options(&self) -> Vec<OsString> {
        let mut words = Vec::<OsString>::new();
        for option in self.options {
            let file = option.strip_prefix("--junit=").inspect(|_| words.push("--junit".into())).unwrap_or(option);
            let is_report = words.last().is_some_and(|name| name == "--junit") && file != "-";
            words.push(if is_report { self.checkout.join(file).into() } else { file.into() });
        }
        words
    }
}
