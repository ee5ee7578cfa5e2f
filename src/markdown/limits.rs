//! The limits on a page. They are far above real use, and a page that passes one gets an error that names it.

use super::source::Source;
use crate::diagnostic::Diagnostic;

/// How deep quotes, list items, boxes and tabs may nest. Emphasis inside one paragraph may nest as deep again.
pub const NESTING: usize = 100;
/// Only this many attributes of one element are read.
pub const MOST_ATTRIBUTES: usize = 100;
/// Short rows are filled up to the width of their table, so without a limit a small page could make any number of
/// cells.
pub const TABLE_CELLS: usize = 1_000_000;
/// How deep includes may nest.
pub const INCLUDE_DEPTH: usize = 16;
/// How many includes one page may have in all.
pub const INCLUDES: usize = 10_000;
pub const INCLUDED_MIB: usize = 16;
/// A page gets only this many warnings of one kind, because finding the line of each takes a pass over the page.
pub const MOST_WARNINGS: usize = 100;

pub fn too_deep(source: &Source, offset: usize) -> Diagnostic {
    Diagnostic::error(format!("this is nested deeper than the nesting limit of {NESTING} levels"))
        .at(source.place(offset..offset))
        .help("look for a long run of `>`, list markers or indentation")
}

pub fn too_many_cells(source: &Source, offset: usize) -> Diagnostic {
    Diagnostic::error(format!("this page passes the limit of {TABLE_CELLS} table cells"))
        .at(source.place(offset..offset))
        .help("link to the data as a file")
}
