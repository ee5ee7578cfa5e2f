//! Verdicts of steps and of guides.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Drift,
    Fail,
    Skip,
    Unavailable,
    Blocked,
}

impl Verdict {
    pub const ALL: [Self; 6] = [Self::Pass, Self::Drift, Self::Fail, Self::Skip, Self::Unavailable, Self::Blocked];

    /// The step ran and its assertions held, whatever output the page shows.
    pub fn worked(self) -> bool {
        matches!(self, Self::Pass | Self::Drift)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Drift => "drift",
            Self::Fail => "fail",
            Self::Skip => "skip",
            Self::Unavailable => "unavailable",
            Self::Blocked => "blocked",
        }
    }
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GuideVerdict {
    Pass,
    Partial,
    Skip,
    Drift,
    Unavailable,
    Fail,
}

impl GuideVerdict {
    pub fn of(steps: impl IntoIterator<Item = Verdict>) -> Self {
        let steps: Vec<Verdict> = steps.into_iter().collect();
        let has = |verdict| steps.contains(&verdict);
        if has(Verdict::Fail) {
            Self::Fail
        } else if has(Verdict::Unavailable) || has(Verdict::Blocked) {
            Self::Unavailable
        } else if has(Verdict::Drift) {
            Self::Drift
        } else if !has(Verdict::Pass) {
            Self::Skip
        } else if has(Verdict::Skip) {
            Self::Partial
        } else {
            Self::Pass
        }
    }

    /// Like `of`, where each verdict comes with whether its step only writes a file.
    /// To write a file proves nothing if every command was skipped.
    pub fn of_steps(steps: impl IntoIterator<Item = (Verdict, bool)>) -> Self {
        let steps: Vec<(Verdict, bool)> = steps.into_iter().collect();
        match Self::of(steps.iter().map(|(verdict, _)| *verdict)) {
            Self::Partial if !steps.contains(&(Verdict::Pass, false)) => Self::Skip,
            verdict => verdict,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Partial => "partial",
            Self::Skip => "skip",
            Self::Drift => "drift",
            Self::Unavailable => "unavailable",
            Self::Fail => "fail",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::GuideVerdict;
    use super::Verdict::{Blocked, Drift, Fail, Pass, Skip, Unavailable};

    #[test]
    fn a_guide_passes_only_if_every_step_did() {
        assert_eq!(GuideVerdict::of([Pass, Pass]), GuideVerdict::Pass);
        assert_eq!(GuideVerdict::of([Pass, Skip]), GuideVerdict::Partial);
        assert_eq!(GuideVerdict::of([Skip]), GuideVerdict::Skip);
        assert_eq!(GuideVerdict::of([]), GuideVerdict::Skip);
        assert_eq!(GuideVerdict::of([Skip, Drift]), GuideVerdict::Drift);
        assert_eq!(GuideVerdict::of([Pass, Blocked]), GuideVerdict::Unavailable);
        assert_eq!(GuideVerdict::of([Drift, Unavailable]), GuideVerdict::Unavailable);
        assert_eq!(GuideVerdict::of([Unavailable, Fail]), GuideVerdict::Fail);
    }
}
