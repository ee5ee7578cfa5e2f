//! What counts as an edit to a step.

use crate::verify::plan::{Item, Task};

/// A step runs again if this has changed. Moving the step in the page, or editing the prose, does not change it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    /// The step's hash, which covers the commands, the options and the copied files. It is empty for a `login`
    /// directive.
    hash: String,
    /// The block and the output that the page shows.
    shown: String,
    /// The number of commands to type. It changes when a closing `exit` is no longer held back, because a step now
    /// follows it.
    commands: usize,
}

impl Key {
    pub fn of_all(items: &[Item]) -> Vec<Self> {
        let of = |Task { step, .. }| Self {
            hash: step.hash.clone(),
            shown: step
                .output
                .iter()
                .chain([&step.fence])
                .map(|fence| fence.text())
                .chain(step.shown.clone())
                .collect(),
            commands: step.commands().len(),
        };
        items.iter().map(|item| item.task().map(of).unwrap_or_default()).collect()
    }
}
