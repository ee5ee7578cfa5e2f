//! What the clusters prove together, when none of them can run every step.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::blocks::{BlockCount, Blocks};
use super::cluster::{ClusterStanding, heading_of_passes};
use super::heading::Heading;
use crate::record::{GuideVerdict, StepRecord, Verdict};

/// Every step has a current pass, although the cluster on show does not have them all.
pub struct Proof<'a> {
    pub heading: Heading,
    /// The time of the oldest pass.
    pub as_of: Timestamp,
    /// As few as it takes.
    pub clusters: Vec<&'a str>,
    /// One pass for each step.
    pub passes: Vec<&'a StepRecord>,
    pub blocks: BlockCount,
}

impl<'a> Proof<'a> {
    /// `None` if one of the `steps` has passed nowhere, or if the first cluster proves it alone.
    pub(super) fn of(clusters: &[ClusterStanding<'a>], steps: usize, blocks: &Blocks) -> Option<Self> {
        let pass = |cluster: &ClusterStanding<'a>, number: usize| cluster.step(number)?.current(Verdict::Pass);
        let (first, mut open) = (clusters.first()?, Vec::from_iter(0..steps));
        if open.iter().all(|&number| pass(first, number).is_some()) {
            return None;
        }
        let reachable = clusters.iter().filter(|cluster| {
            !cluster.is_trial
                && cluster.run.as_ref().is_some_and(|run| run.record.run.verdict != GuideVerdict::Unavailable)
        });
        let (mut names, mut passes, mut has_checked) = (Vec::new(), Vec::new(), false);
        while !open.is_empty() {
            let passes_on = |cluster| open.iter().filter_map(move |&number| pass(cluster, number));
            let best = reachable.clone().min_by_key(|cluster| Reverse(passes_on(cluster).count()))?;
            passes_on(best).next()?;
            passes.extend(passes_on(best));
            names.push(best.name);
            has_checked |= best.run.as_ref().is_some_and(|run| run.has_checked);
            open.retain(|&number| pass(best, number).is_none());
        }
        let blocks = blocks.count(|_| true, |_| false);
        let heading = match heading_of_passes(blocks, has_checked) {
            Heading::Unverified => return None,
            _ if passes.iter().any(|pass| pass.is_flaky()) => Heading::Flaky,
            heading => heading,
        };
        Some(Self { heading, as_of: passes.iter().map(|pass| pass.time).min()?, clusters: names, passes, blocks })
    }
}
