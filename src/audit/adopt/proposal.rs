//! What `adopt` has decided for one page.

use std::collections::BTreeSet;

use super::marker::{Choice, Kind};
use super::tables::TableDecision;
use crate::page::Source;

pub struct Proposal {
    pub source: Source,
    /// The blocks that had no directive.
    pub(super) blocks: Vec<Decision>,
    pub(super) tables: Vec<TableDecision>,
    /// Those that the newly marked blocks use, or that alone keep a block from being marked.
    pub placeholders: BTreeSet<String>,
    /// The programs that it surely calls, and that are not known to be missing from the cluster.
    pub(super) programs: BTreeSet<String>,
}

pub(super) struct Decision {
    pub line: usize,
    pub is_shell: bool,
    pub choice: Choice,
}

impl Proposal {
    pub fn markers(&self) -> usize {
        let of_block =
            |block: &Decision| usize::from(block.choice.kind.is_some()) + usize::from(block.choice.lead().is_some());
        self.blocks.iter().map(of_block).sum::<usize>() + self.marked_tables()
    }

    pub(super) fn marked_tables(&self) -> usize {
        self.tables.iter().filter(|table| table.marker.is_ok()).count()
    }

    /// How many blocks would be run, would be tried, and hold commands that stay unmarked.
    pub(super) fn counts(&self) -> [usize; 3] {
        let count = |is: fn(&Decision) -> bool| self.blocks.iter().filter(|block| is(block)).count();
        let tried = count(|block| block.choice.is(&Kind::Dry));
        [
            count(|block| block.choice.is_step()) - tried,
            tried,
            count(|block| block.choice.kind.is_none() && block.is_shell),
        ]
    }
}
