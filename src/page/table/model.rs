//! A table as a rectangle of cells.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cell::Cell;
use super::drawing::Drawing;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The first holds the headings. All are equally long, and a cell that spans is in each place that it covers.
    pub rows: Vec<Vec<Cell>>,
    pub span: Range<usize>,
    pub(in crate::page) kind: Kind,
    /// What a new line in the table must start with.
    pub(super) prefix: String,
    /// The bytes that go when a row is removed, from the line end before it. A row to follow it goes at their end.
    pub(super) places: Vec<Range<usize>>,
    pub(in crate::page) refusal: Option<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Pipe {
        /// The line below the headings.
        rule: Range<usize>,
        /// In Python-Markdown, a bar inside backticks does not end a cell.
        code_hides_bars: bool,
    },
    Html,
    List {
        /// Those of a row and of its first cell, such as `* -`.
        bullets: String,
    },
    Csv {
        delimiter: char,
    },
    /// A grid table or a simple table.
    Drawn(Drawing),
}

/// Why a table cannot be changed, and what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub cause: &'static str,
    pub help: &'static str,
}

/// A row that a table is to have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The index in [`Table::rows`] of the row that this one continues, unless it is new.
    pub from: Option<usize>,
    /// With their mark-up.
    pub cells: Vec<String>,
}

impl Table {
    /// The first reason for a refusal is the one that is told.
    #[must_use]
    pub(in crate::page) fn refusing(self, refusal: Option<Refusal>) -> Self {
        Self { refusal: self.refusal.or(refusal), ..self }
    }
}
