//! The shell blocks of a page. `coverage` and the page's heading both count these.

use std::collections::{HashMap, HashSet};

use super::Example;
use crate::guide::Guide;
use crate::page::{Block, Source};

pub enum ShellBlock {
    /// An index into the guide's steps.
    Step(usize),
    /// Its author has said why it cannot run.
    Skipped,
    Unmarked(Example),
}

/// In the order of the page.
pub fn shell_blocks(source: &Source, blocks: &[Block], guide: &Guide) -> Vec<ShellBlock> {
    let steps: HashMap<_, usize> = guide.steps.iter().map(|step| &step.fence.open).zip(0..).collect();
    let outputs: HashSet<_> = guide.steps.iter().filter_map(|step| Some(&step.output.as_ref()?.open)).collect();
    let skipped: HashSet<_> = guide.skipped.iter().map(|skipped| &skipped.open).collect();
    let shell_block = |block: &Block| {
        let (open, example) = match block {
            Block::Fence(fence) if !outputs.contains(&fence.open) => (&fence.open, Example::read(source, fence)),
            Block::Indented(fence) => (&fence.open, Example::read_unlabelled(source, fence)),
            _ => return None,
        };
        example.is_shell().then(|| match steps.get(open) {
            Some(&number) => ShellBlock::Step(number),
            None if skipped.contains(open) => ShellBlock::Skipped,
            None => ShellBlock::Unmarked(example),
        })
    };
    blocks.iter().filter_map(shell_block).collect()
}
