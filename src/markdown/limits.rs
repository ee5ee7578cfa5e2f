//! Limits on a page, far above real use, past which it is refused by name.

use super::source::Source;
use crate::diagnostic::Diagnostic;

/// How deep quotes, list items, boxes and tabs may nest. Emphasis inside one paragraph may nest as deep again.
pub const NESTING: usize = 100;
/// Those that are read of one element.
pub const MOST_ATTRIBUTES: usize = 100;
/// Short rows are filled up to the width of their table, so a small page could ask for any number.
pub const TABLE_CELLS: usize = 1_000_000;
/// Includes inside each other.
pub const INCLUDE_DEPTH: usize = 16;
/// All the includes of one page.
pub const INCLUDES: usize = 10_000;
pub const INCLUDED_MIB: usize = 16;
/// Of one kind on one page. Finding the place of each takes a pass over the page.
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
