//! Changed output that the nightly has offered for review. It is drift until the page shows it, and a pass from then on.

use super::{Record, Verdict};

/// Gives a digest of the output that a page now shows for the step with this hash.
pub trait Shown: Fn(&str) -> Option<String> {}

impl<F: Fn(&str) -> Option<String>> Shown for F {}

impl Record {
    pub(super) fn with_accepted_offers(mut self, shown: impl Shown) -> Self {
        for step in self.steps.iter_mut().filter(|step| step.verdict == Verdict::Drift) {
            if let Some(evidence) = &mut step.evidence
                && evidence.offered.is_some()
                && evidence.offered == shown(&step.hash)
            {
                (evidence.offered, evidence.diff) = (None, Vec::new());
                (step.verdict, step.reason) = (Verdict::Pass, None);
            }
        }
        self
    }
}
