//! The state of one page's parse, which the readers of all kinds of block share.

use std::ops::Range;

use super::definitions::Definitions;
use super::extensions::Extensions;
use super::fences::{self, Found};
use super::line::TAB;
use super::mapped::Mapped;
use super::tree::Part;
use crate::diagnostic::Result;
use crate::markdown::limits;
use crate::markdown::source::Source;

pub struct Parser<'t> {
    pub source: &'t Source,
    /// The page before its includes were expanded. Every line ends with a line feed.
    pub typed: &'t str,
    pub text: &'t Mapped,
    pub extensions: &'t Extensions,
    pub fences: Vec<Found>,
    pub held: Vec<Held<'t>>,
    pub definitions: Definitions,
    /// A range in which no comment ends. It is remembered so that the same search is not made again.
    pub unclosed_comments: Range<usize>,
    pub figures: usize,
    pub tables: usize,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Blocks,
    /// The lines that follow an item's marker, which still have their indentation.
    Item {
        is_tight: bool,
    },
}

/// A fence, a comment or a block of HTML that was lifted out of the page. One line stands in its place.
pub struct Held<'t> {
    /// `emit` takes this out when it reaches the line.
    pub part: Option<Part<'t>>,
    /// The range of its whole lines, which is needed if they turn out to be indented code.
    pub range: Range<usize>,
}

impl<'t> Parser<'t> {
    pub fn new(source: &'t Source, typed: &'t str, text: &'t Mapped, extensions: &'t Extensions) -> Self {
        Self {
            source,
            typed,
            text,
            extensions,
            fences: fences::find(text.as_str()),
            held: Vec::new(),
            definitions: Definitions::default(),
            unclosed_comments: 0..0,
            figures: 0,
            tables: 0,
            depth: 0,
        }
    }

    pub fn list_indent(&self) -> usize {
        self.extensions.list_indent.unwrap_or(TAB)
    }

    /// Runs `parse` one level of nesting deeper. Past the limit, the error points at `index`.
    pub fn nested<T>(&mut self, index: usize, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(limits::too_deep(self.source, self.text.offset(index)));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
