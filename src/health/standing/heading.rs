//! The one word for a page.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    /// Every block ran and passed, or its author has said why it cannot run.
    Verified,
    /// Some did.
    PartlyVerified,
    /// No block ran, and some claims, tables or facts hold. None is false.
    Checked,
    /// A claim is false.
    OutOfDate,
    Failed,
    Drifted,
    Flaky,
    Skipped,
    /// The cluster kept the steps from running.
    Unavailable,
    /// The cluster did not answer the audit.
    Unanswered,
    Stale,
    /// Nothing ran, and nothing was checked.
    Unverified,
}

impl Heading {
    /// For reports, style sheets and scripts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "pass",
            Self::PartlyVerified => "partial",
            Self::Checked => "checked",
            Self::OutOfDate => "out-of-date",
            Self::Failed => "fail",
            Self::Drifted => "drift",
            Self::Flaky => "flaky",
            Self::Skipped => "skip",
            Self::Unavailable | Self::Unanswered => "unavailable",
            Self::Stale => "stale",
            Self::Unverified => "unverified",
        }
    }

    /// For readers.
    pub fn label(self) -> &'static str {
        match self {
            Self::Verified => "Verified",
            Self::PartlyVerified => "Partly verified",
            Self::Checked => "Checked",
            Self::OutOfDate => "Out of date",
            Self::Failed => "Failed",
            Self::Drifted => "Output changed",
            Self::Flaky => "Flaky",
            Self::Skipped => "Skipped",
            Self::Unavailable => "Could not run",
            Self::Unanswered => "Could not check",
            Self::Stale => "Stale",
            Self::Unverified => "Not verified",
        }
    }
}
