//! Finds the end of a part that only leaves shells and cleans up. `--watch` holds it back, to keep the allocation.

use std::collections::BTreeMap;

use super::{Item, Plan};
use crate::guide::{Action, Intent, Step};
use crate::scheduler::HOLDS;

impl Plan<'_> {
    /// Makes this the plan of a draft.
    pub fn into_draft(mut self) -> Self {
        // A shell is set up only once, and the next edit may need the `runbook` binary.
        self.may_run_runbook = true;
        self.account.read(HOLDS);
        let last_steps: Vec<usize> = self.parts().iter().filter_map(|items| self.last_step(items)).collect();
        let mut held_exits = BTreeMap::new();
        for index in last_steps {
            let exits = self.closing_exits(&self.guide.steps[index]);
            if let Action::Transcript(commands) | Action::Commands(commands) = &mut self.guide.steps[index].action {
                commands.truncate(commands.len() - exits);
                held_exits.insert(index, exits);
            }
        }
        Self { held_exits: Some(held_exits), ..self }
    }

    pub(in crate::verify) fn is_draft(&self) -> bool {
        self.held_exits.is_some()
    }

    /// The index from which the items only leave shells and clean up.
    pub(in crate::verify) fn closing_start(&self, items: &[Item]) -> usize {
        let only_closes = |step: &Step| {
            let commands = step.commands().len();
            step.options.cleanup.is_some() || commands > 0 && self.closing_exits(step) == commands
        };
        items
            .iter()
            .rposition(|item| item.task().is_some_and(|task| !only_closes(task.step)))
            .map_or(0, |last| last + 1)
    }

    /// How many `exit` commands were taken off the end of the last step before the closing ones.
    pub(in crate::verify) fn held_exits(&self, items: &[Item]) -> usize {
        self.last_step(items).and_then(|index| self.held_exits.as_ref()?.get(&index)).copied().unwrap_or_default()
    }

    fn last_step(&self, items: &[Item]) -> Option<usize> {
        items[..self.closing_start(items)].last()?.task()?.index
    }

    /// The `exit` commands at the end of a step. One whose output or exit code the step checks is not counted.
    fn closing_exits(&self, step: &Step) -> usize {
        let is_checked = |shown: String| {
            !step.options.exit.accepts(0) || step.options.expect.iter().any(|text| shown.contains(text))
        };
        let commands = step.commands().iter().rev();
        commands
            .take_while(|command| Intent::of(&command.text, self.shells).only_exits())
            .take_while(|command| !is_checked(step.shown_below(command).join("\n")))
            .count()
    }
}
