//! A finding, and the codes that name its kind.

use crate::diagnostic::{Diagnostic, Severity};
use crate::scheduler::Mistake;

macro_rules! codes {
    ($($code:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code { $($code,)* }

        impl Code {
            pub const NAMES: &[&str] = &[$($name,)*];
        }
    };
}

codes! {
    BadPage "bad-page",
    BadDirective "bad-directive",
    BrokenLink "broken-link",
    BrokenAnchor "broken-anchor",
    SiteWarning "site-warning",
    StaleRecord "stale-record",
    BadRecord "bad-record",
    TypographicDash "typographic-dash",
    UnknownOption "unknown-option",
    MisspeltPrefix "misspelt-prefix",
    LateOption "late-option",
    MixedVersions "mixed-versions",
    EscapesHome "escapes-home",
    UncheckedJob "unchecked-job",
    UnknownModule "unknown-module",
    HiddenModule "hidden-module",
    ModuleFails "module-fails",
    MissingModulePath "missing-module-path",
    UnknownPartition "unknown-partition",
    UnknownQos "unknown-qos",
    UnknownConstraint "unknown-constraint",
    UnavailableGpus "unavailable-gpus",
    OverTimeLimit "over-time-limit",
    RejectedJob "rejected-job",
}

impl Code {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn of(self, diagnostic: Diagnostic) -> Finding {
        Finding { code: self, diagnostic, source_line: String::new() }
    }
}

impl From<Mistake> for Code {
    fn from(mistake: Mistake) -> Self {
        match mistake {
            Mistake::UnknownOption => Self::UnknownOption,
            Mistake::UnknownPartition => Self::UnknownPartition,
            Mistake::UnknownQos => Self::UnknownQos,
            Mistake::UnknownConstraint => Self::UnknownConstraint,
            Mistake::UnavailableGpus => Self::UnavailableGpus,
            Mistake::OverTimeLimit => Self::OverTimeLimit,
            Mistake::RejectedJob => Self::RejectedJob,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub diagnostic: Diagnostic,
    /// The text of its line, by which a baseline knows it wherever the line moves.
    pub source_line: String,
}

impl Finding {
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
}

impl Findings {
    pub fn count(&self, severity: Severity) -> usize {
        self.shown.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }

    pub(super) fn sort(&mut self) {
        self.shown.sort_by(|a, b| (a.path(), a.line()).cmp(&(b.path(), b.line())));
        self.shown.dedup();
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        self.shown.extend(other.shown);
        self.pages += other.pages;
        self.silenced += other.silenced;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn the_manual_explains_every_code() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/content/audit.md")).unwrap();
        for name in Code::NAMES {
            assert!(manual.contains(&format!("| `{name}` |")), "{name}");
        }
    }
}
