//! Hands the lines of a grid table or a simple table to their reader.

use crate::page::scan::line::{Line, dedent, least_indent};
use crate::page::table::{Table, drawing, read};

/// Also returns the lines of each cell, which may hold code like any other part of a page.
pub fn grid<'t>(page: &str, lines: &[Line<'t>]) -> (Table, Vec<Vec<Line<'t>>>) {
    let drawing = drawing::grid(page, lines.iter().map(Line::text_span).collect(), lines[0].column);
    let (rulers, mut cells) = (drawing.rulers(page), Vec::new());
    for frame in &drawing.frames {
        let inside = |index: usize| lines[index].part(rulers[index].bytes(drawing.room(frame)));
        let mut cell: Vec<Line> = frame.lines.clone().map(inside).collect();
        let indent = least_indent(&cell).unwrap_or(0);
        dedent(&mut cell, indent);
        cells.push(cell);
    }
    (read::drawn(page, drawing, lines[0].prefix()), cells)
}

pub fn simple(page: &str, lines: &[Line]) -> Table {
    let edge = lines[0].column;
    let spans = lines.iter().map(|line| line.span_from(line.column.saturating_sub(line.indent)));
    read::drawn(page, drawing::simple(page, spans.collect(), edge), lines[0].prefix())
}
