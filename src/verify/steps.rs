//! The verdicts of a guide's steps so far.

use std::collections::{BTreeMap, HashMap};

use super::plan::Task;
use super::sequencer::Passed;
use super::{Progress, StepOutcome};
use crate::output::Redactor;
use crate::record::Verdict;
use crate::update::rewrite::Rewrite;

pub struct Steps<'a> {
    pub progress: &'a dyn Progress,
    outcomes: BTreeMap<usize, StepOutcome>,
    /// The verdicts and warnings that the terminal has shown before they were final.
    forecasts: HashMap<usize, (Verdict, Vec<String>)>,
    pub passed: Passed,
}

impl<'a> Steps<'a> {
    pub fn new(progress: &'a dyn Progress) -> Self {
        Self { progress, outcomes: BTreeMap::new(), forecasts: HashMap::new(), passed: Passed::new() }
    }

    /// Returns the outcomes in the order of the page.
    pub fn finish(self) -> Vec<StepOutcome> {
        self.outcomes.into_values().collect()
    }

    pub fn begin(&self, task: Task) {
        if task.index.is_some() {
            self.progress.begin(task.step);
        }
    }

    /// Shows a verdict, and does not keep it.
    pub fn forecast(&mut self, task: Task, outcome: &StepOutcome) {
        if let Some(index) = task.index {
            self.progress.end(outcome);
            self.forecasts.insert(index, gist(outcome));
        }
    }

    pub fn put(&mut self, task: Task, outcome: StepOutcome) {
        // An `early` file is written in several parts of the guide. If it fails in any of them, the step has failed.
        let has_failed =
            |index: &usize| self.outcomes.get(index).is_some_and(|old| old.record.verdict == Verdict::Fail);
        if let Some(index) = task.index.filter(|index| !has_failed(index)) {
            if self.forecasts.remove(&index) != Some(gist(&outcome)) {
                self.progress.end(&outcome);
            }
            self.outcomes.insert(index, outcome);
        }
    }
}

/// Removes secrets from an outcome again. A secret may have been printed before its variable was set.
pub fn clean(outcome: &mut StepOutcome, redactor: &Redactor) {
    for failed in outcome.record.evidence.iter_mut().flat_map(|evidence| &mut evidence.failed_tries) {
        let shown = failed.evidence.outputs.iter_mut().chain(&mut failed.evidence.warnings);
        shown.chain([&mut failed.reason]).for_each(|text| *text = redactor.clean(text));
    }
    // The mark-up of a table may hide a secret from the redactor, so such a table is not written at all.
    let is_clean = |rewrite: &Rewrite| {
        rewrite.live.iter().all(|line| redactor.clean(line) == *line || rewrite.shown.contains(line))
    };
    outcome.rewrites.retain(|rewrite| rewrite.target.is_none() || is_clean(rewrite));
    let evidence = outcome.record.evidence.iter_mut();
    let shown = evidence.flat_map(|evidence| evidence.outputs.iter_mut().chain(&mut evidence.warnings));
    let written = outcome.rewrites.iter_mut().flat_map(|rewrite| &mut rewrite.live);
    shown.chain(written).chain(&mut outcome.record.reason).for_each(|text| *text = redactor.clean(text));
}

fn gist(outcome: &StepOutcome) -> (Verdict, Vec<String>) {
    let warnings = outcome.record.evidence.iter().flat_map(|evidence| evidence.warnings.clone());
    (outcome.record.verdict, warnings.collect())
}
