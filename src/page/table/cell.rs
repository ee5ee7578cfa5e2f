//! One cell of a table, which may take several lines of the page.

use std::ops::Range;

use super::plain;
use crate::page::Edit;
use crate::page::lines::difference;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// With its mark-up, on one line.
    pub text: String,
    /// Its first line in the page.
    pub span: Range<usize>,
    more_lines: Vec<Range<usize>>,
    /// Its text with the padding or the quotes around it.
    pub(in crate::page) room: Range<usize>,
    pub(super) origin: Origin,
    pub(super) is_rst: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Its number among the cells that the page has. A cell that spans has the same number in each place.
    Written(usize),
    /// Its row ends before this column.
    Missing,
    /// It is a heading that stands in several rows, or in an option.
    Derived,
}

impl Cell {
    /// `lines` are the cell's pieces, each with its offset. `empty` is where it stands if it has none.
    pub(in crate::page) fn of<'t>(lines: impl IntoIterator<Item = (usize, &'t str)>, empty: usize) -> Self {
        let (mut text, mut span, mut more_lines) = (String::new(), empty..empty, Vec::new());
        for (at, line) in lines.into_iter().filter(|(_, line)| !line.trim().is_empty()) {
            let start = at + line.len() - line.trim_start().len();
            if text.is_empty() {
                span = start..start + line.trim().len();
            } else {
                text.push(' ');
                more_lines.push(start..start + line.trim().len());
            }
            text.push_str(line.trim());
        }
        let room = span.start..more_lines.last().unwrap_or(&span).end;
        Self { text, span, more_lines, room, origin: Origin::Missing, is_rst: false }
    }

    /// A heading from an option, whose place is not known.
    pub(in crate::page) fn unplaced(text: String, near: usize) -> Self {
        Self { text, origin: Origin::Derived, ..Self::of([], near) }
    }

    /// What a reader sees, less the targets of links and the marks of footnotes.
    pub fn plain(&self) -> String {
        plain::of(&self.text, self.is_rst)
    }

    /// From the start of its first line to the end of its last.
    pub(in crate::page) fn extent(&self) -> Range<usize> {
        self.span.start..self.more_lines.last().unwrap_or(&self.span).end
    }

    /// The smallest edit that gives it the text `new`.
    pub(super) fn edit(&self, new: &str) -> Edit {
        let (old, new) = difference(&self.text, new);
        if self.text.is_empty() {
            return (self.span.clone(), new.to_owned());
        }
        (self.offset(old.start)..self.offset(old.end), new.to_owned())
    }

    /// Where the page has the byte at `index` of the text.
    fn offset(&self, mut index: usize) -> usize {
        for line in std::iter::once(&self.span).chain(&self.more_lines) {
            if index <= line.len() {
                return line.start + index;
            }
            index -= line.len() + " ".len();
        }
        self.extent().end
    }
}
