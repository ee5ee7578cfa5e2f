//! `--update` for the nightly. New output goes into the page only as an offer, which nobody has read yet.

use super::{GuideRun, Plan, StepOutcome};
use crate::config::Config;
use crate::guide::Guide;
use crate::page::Source;
use crate::record::Verdict;

/// Gives back its drift to each step that the update has made pass, and notes the output that would end it.
/// `judged` are the run's steps as they were before the update.
pub fn keep_drift(config: &Config, plan: &Plan, judged: Vec<StepOutcome>, guide_run: &mut GuideRun) {
    let updated = Source::read(&config.root, &plan.source.path).and_then(|source| Guide::read(config, &source));
    for (step, before) in guide_run.steps.iter_mut().zip(judged) {
        if before.record.verdict == Verdict::Drift && step.record.verdict == Verdict::Pass {
            let shown = step.record.evidence.take().and_then(|evidence| evidence.shown);
            *step = before;
            if let (Some(evidence), Ok(updated)) = (&mut step.record.evidence, &updated) {
                evidence.offered = updated.shown_output(&step.record.hash);
                evidence.shown = shown;
            }
        }
    }
}
