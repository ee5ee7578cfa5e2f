//! What the clusters say about a guide when they are taken together.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::claim::Claim;
use super::view::{ClusterView, GuideView};
use crate::record::{GuideState, GuideVerdict, Standing, StepRecord, Verdict};

/// Every step has a current pass, although the cluster on show does not have them all.
pub(super) struct Proof<'v, 'a> {
    /// As few as it takes.
    pub clusters: Vec<&'v ClusterView<'a>>,
    /// One pass for each step.
    pub passes: Vec<&'a StepRecord>,
}

impl<'a> GuideView<'a> {
    pub(super) fn failing(&self) -> impl Iterator<Item = &ClusterView<'a>> {
        self.named().filter(|view| view.standing.state == GuideState::Current(GuideVerdict::Fail))
    }

    /// The clusters that speak against the guide, whatever the others say: those on which it fails, and then those on
    /// which it last gave other output than the page shows.
    pub(super) fn objecting(&self) -> impl Iterator<Item = &ClusterView<'a>> {
        let drifting = self.named().filter(|view| view.standing.steps.iter().any(|step| has_drifted(*step)));
        self.failing().chain(drifting.filter(|view| view.standing.state != GuideState::Current(GuideVerdict::Fail)))
    }

    /// `None` if a cluster objects, if some step has passed nowhere, or if the first cluster proves it alone.
    pub(super) fn proof_across_clusters(&self) -> Option<Proof<'_, 'a>> {
        let pass = |view: &ClusterView<'a>, number: usize| view.steps[number]?.current(Verdict::Pass);
        let mut open: Vec<usize> = (0..self.guide.steps.len()).collect();
        let first = self.clusters.first()?;
        if self.objecting().next().is_some() || open.iter().all(|&number| pass(first, number).is_some()) {
            return None;
        }
        let reachable = self.named().filter(|view| view.record.run.verdict != GuideVerdict::Unavailable);
        let mut proof = Proof { clusters: Vec::new(), passes: Vec::new() };
        while !open.is_empty() {
            let passes = |view| open.iter().filter_map(move |&number| pass(view, number));
            let best = reachable.clone().min_by_key(|view| Reverse(passes(view).count()))?;
            passes(best).next()?;
            proof.passes.extend(passes(best));
            proof.clusters.push(best);
            open.retain(|&number| pass(best, number).is_none());
        }
        Some(proof)
    }
}

/// It stays so when the run gets old. Only a later run, or a merge of the new output, ends it.
pub(super) fn has_drifted(step: Standing) -> bool {
    step.record.is_some_and(|record| record.verdict == Verdict::Drift)
}

impl Proof<'_, '_> {
    pub fn claim(&self) -> Claim {
        let is_flaky = self.passes.iter().any(|pass| pass.is_flaky());
        Claim::of_guide(if is_flaky { GuideState::Flaky } else { GuideState::Current(GuideVerdict::Pass) })
    }

    /// The time of the oldest pass.
    pub fn time(&self) -> Timestamp {
        self.passes.iter().map(|pass| pass.time).min().unwrap_or_default()
    }
}
