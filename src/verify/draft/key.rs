//! What counts as an edit to a step.

use crate::verify::plan::{Item, Task};

/// A step runs again if this has changed. Moving the step in the page, or editing the prose, does not change it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    /// It covers the commands, the options and the copied files. A new login has none.
    hash: String,
    /// The block and the output that the page shows.
    shown: String,
    /// A closing `exit` is held back only while no step follows it.
    commands: usize,
}

impl Key {
    pub fn of_all(items: &[Item]) -> Vec<Self> {
        let of = |Task { step, .. }| Self {
            hash: step.hash.clone(),
            shown: step.output.iter().chain([&step.fence]).map(|fence| fence.text()).collect(),
            commands: step.commands().len(),
        };
        items.iter().map(|item| item.task().map(of).unwrap_or_default()).collect()
    }
}
