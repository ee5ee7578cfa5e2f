//! A page that has been read.

use std::ops::Range;

use super::lines::newline;
use super::{Block, Edit, Fence, Format, InlineCode, Source, Table};

pub struct Parsed {
    pub source: Source,
    pub format: Format,
    pub blocks: Vec<Block>,
    pub inline_code: Vec<InlineCode>,
    /// The text outside code blocks and comments, line by line and with its mark-up.
    pub prose: Vec<Range<usize>>,
    /// For each heading, start of a tab and end of a tab among the blocks, how many lines of prose come before it.
    pub landmarks: Vec<usize>,
    pub tables: Vec<Table>,
    /// The opening signs of each fence that is never closed.
    pub unclosed: Vec<Range<usize>>,
    /// It changes with what the page claims about a cluster.
    pub digest: String,
}

impl Parsed {
    /// Why no directive can be written for `fence`, if that is so.
    pub fn refuses_directive(&self, fence: &Fence) -> Option<&'static str> {
        if fence.open.is_empty() {
            Some("it is indented code or comes from another file, and a step needs a fence")
        } else if fence.layout.as_ref().is_some_and(|layout| !layout.may_grow) {
            Some("it is included by its line numbers, which a directive would move")
        } else {
            fence.layout.as_ref()?.refusal
        }
    }

    /// Writes a directive above a block. The comment takes the block's place on its line, which may be that of a list's
    /// bullet.
    pub fn directive_edit(&self, fence: &Fence, words: &str) -> Edit {
        let (at, prefix, is_rst) = match fence.layout.as_ref().map(|layout| &layout.spot) {
            Some(spot) => (spot.offset, &spot.prefix, spot.is_rst),
            None => (fence.open.start, &fence.prefix, false),
        };
        let (comment, newline) = (self.format.in_part(is_rst).comment(words), newline(&self.source.text, at));
        let gap = if is_rst { format!("{}{newline}", prefix.trim_end()) } else { String::new() };
        (at..at, format!("{comment}{newline}{gap}{prefix}"))
    }
}
