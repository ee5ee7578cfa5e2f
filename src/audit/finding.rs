//! A finding, and all the findings of one run.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::code::Code;
use crate::diagnostic::{Diagnostic, Severity};
use crate::page::Edit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub diagnostic: Diagnostic,
    /// The text of its line, by which a baseline knows it wherever the line moves.
    pub source_line: String,
    /// The edit of its page that mends it, if only one can be meant.
    pub fix: Option<Edit>,
}

impl Finding {
    pub fn new(code: Code, diagnostic: Diagnostic) -> Self {
        Self { code, diagnostic, source_line: String::new(), fix: None }
    }

    #[must_use]
    pub fn fixed_by(self, span: Range<usize>, text: impl Into<String>) -> Self {
        Self { fix: Some((span, text.into())), ..self }
    }

    /// Empty for a finding about the project as a whole.
    pub fn path(&self) -> &str {
        self.diagnostic.place.as_ref().map_or("", |place| &place.path)
    }

    pub fn line(&self) -> usize {
        self.diagnostic.place.as_ref().map_or(0, |place| place.line)
    }
}

/// The result of `check` or `audit`.
#[derive(Debug, Default)]
pub struct Findings {
    /// In the order of paths and lines.
    pub shown: Vec<Finding>,
    pub pages: usize,
    pub silenced: usize,
    pub in_baseline: usize,
    pub fixed: usize,
    /// The owners of each page that has findings, if it has any.
    pub owners: BTreeMap<String, Vec<String>>,
}

impl Findings {
    /// The findings by cause, in the order of the first place of each. No list is empty.
    pub fn causes(&self) -> Vec<Vec<&Finding>> {
        let (mut causes, mut indexes) = (Vec::<Vec<&Finding>>::new(), HashMap::new());
        for finding in &self.shown {
            let key = (finding.code, finding.diagnostic.severity, &finding.diagnostic.message);
            let index =
                if finding.code.shares_causes() { *indexes.entry(key).or_insert(causes.len()) } else { causes.len() };
            causes.resize_with(causes.len().max(index + 1), Vec::new);
            causes[index].push(finding);
        }
        causes
    }

    pub fn has(&self, severity: Severity) -> bool {
        self.shown.iter().any(|finding| finding.diagnostic.severity == severity)
    }

    /// A file that several pages include gives the same finding once for each of them.
    pub(super) fn sort(&mut self) {
        fn key(finding: &Finding) -> (&str, usize, Option<usize>, &str) {
            let column = finding.diagnostic.place.as_ref().map(|place| place.column());
            (finding.path(), finding.line(), column, &finding.diagnostic.message)
        }
        self.shown.sort_by(|a, b| key(a).cmp(&key(b)));
        self.shown.dedup_by(|a, b| a.diagnostic == b.diagnostic);
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        self.shown.extend(other.shown);
        self.pages += other.pages;
        self.silenced += other.silenced;
        self
    }
}
