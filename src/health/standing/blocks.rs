//! How many of a page's blocks ran.

use std::collections::HashSet;
use std::fmt::{self, Display};

use serde::Serialize;

use crate::example::{ShellBlock, shell_blocks};
use crate::guide::{Action, Guide, Step};
use crate::names::last_part;
use crate::page::{Block, Source};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct BlockCount {
    pub ran: usize,
    /// Their author has said why they cannot run.
    pub skipped: usize,
    pub all: usize,
}

impl BlockCount {
    pub fn is_whole(self) -> bool {
        self.ran + self.skipped == self.all
    }
}

impl Display for BlockCount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} of {} {} ran", self.ran, self.all, if self.all == 1 { "block" } else { "blocks" })?;
        if self.skipped > 0 { write!(formatter, ", {} cannot be run", self.skipped) } else { Ok(()) }
    }
}

/// The blocks that a heading speaks for: the shell blocks, and the steps that run a program in another language.
pub struct Blocks<'a> {
    guide: &'a Guide,
    /// The numbers of those that are steps.
    steps: Vec<usize>,
    skipped: usize,
    unmarked: usize,
}

impl<'a> Blocks<'a> {
    pub fn of(source: &Source, blocks: &[Block], guide: &'a Guide) -> Self {
        let (mut shell_steps, mut skipped, mut unmarked) = (HashSet::new(), 0, 0);
        for block in shell_blocks(source, blocks, guide) {
            match block {
                ShellBlock::Step(number) => drop(shell_steps.insert(number)),
                ShellBlock::Skipped => skipped += 1,
                ShellBlock::Unmarked(_) => unmarked += 1,
            }
        }
        let counts = |number: &usize| {
            let step = &guide.steps[*number];
            shell_steps.contains(number) || !step.only_writes() && step.has_block()
        };
        Self { guide, steps: (0..guide.steps.len()).filter(counts).collect(), skipped, unmarked }
    }

    /// Each function takes the number of a step. A step that is only tried has not run, though it has passed.
    pub fn count(&self, has_passed: impl Fn(usize) -> bool, is_left_out: impl Fn(usize) -> bool) -> BlockCount {
        let steps = &self.guide.steps;
        let is_done = |number: &usize| has_passed(*number) && !steps[*number].options.dry && steps[*number].has_block();
        let done = || (0..steps.len()).filter(is_done).map(|number| &steps[number]);
        let has_run = |number: &usize| is_done(number) && is_used(&steps[*number], done);
        let counted = || self.steps.iter().copied().filter(|number| !is_left_out(*number));
        let ran = if done().all(Step::only_writes) { 0 } else { counted().filter(has_run).count() };
        BlockCount { ran, skipped: self.skipped, all: counted().count() + self.skipped + self.unmarked }
    }
}

/// To write a script is not to run it. Another step must name it, unless it is a dot-file, which programs find alone.
fn is_used<'a, Done: Iterator<Item = &'a Step>>(step: &Step, done: impl Fn() -> Done) -> bool {
    let Action::File { path } = &step.action else { return true };
    let name = last_part(path);
    name.starts_with('.') || done().any(|other| other.hash != step.hash && other.code().contains(name))
}
