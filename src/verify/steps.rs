//! The verdicts of a guide's steps so far.

use std::collections::{BTreeMap, HashMap};

use super::output::Redactor;
use super::plan::Task;
use super::{Plan, Progress, StepOutcome};
use crate::record::Verdict;

pub struct Steps<'a> {
    pub plan: &'a Plan<'a>,
    pub progress: &'a dyn Progress,
    outcomes: BTreeMap<usize, StepOutcome>,
    /// For each page and id of a step that passed, the shell that was open after it.
    pub passed: HashMap<(String, String), Option<String>>,
}

impl<'a> Steps<'a> {
    pub fn new(plan: &'a Plan<'a>, progress: &'a dyn Progress) -> Self {
        Self { plan, progress, outcomes: BTreeMap::new(), passed: HashMap::new() }
    }

    /// In the order of the page.
    pub fn finish(self) -> Vec<StepOutcome> {
        self.outcomes.into_values().collect()
    }

    pub fn put(&mut self, task: Task, outcome: StepOutcome) {
        // An `early` file is written in several parts, and its failure in any of them stands.
        let has_failed =
            |index: &usize| self.outcomes.get(index).is_some_and(|old| old.record.verdict == Verdict::Fail);
        if let Some(index) = task.index.filter(|index| !has_failed(index)) {
            self.progress.end(&outcome);
            self.outcomes.insert(index, outcome);
        }
    }

    /// A secret may have been printed before the variable that holds it was set.
    pub fn clean(&mut self, redactor: &Redactor) {
        for outcome in self.outcomes.values_mut() {
            let outputs = outcome.record.evidence.iter_mut().flat_map(|evidence| &mut evidence.outputs);
            let written = outcome.rewrites.iter_mut().flat_map(|rewrite| &mut rewrite.live);
            outputs.chain(written).chain(&mut outcome.record.reason).for_each(|text| *text = redactor.clean(text));
        }
    }
}
