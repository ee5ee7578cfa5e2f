//! Reads a `list-table`: a list of rows, each a list of cells.

use crate::page::looks_like_directive;
use crate::page::scan::line::Line;
use crate::page::table::{Cell, Kind, WrittenRow};

/// `start` is the end of the line above `content`.
pub fn rows(content: &[Line], mut start: usize) -> (Kind, Vec<WrittenRow>) {
    let edge = content.first().map_or(0, |line| line.column);
    let starts_row = |line: &Line| line.column == edge && is_item(line);
    let (mut rows, mut signs) = (Vec::new(), None);
    for lines in content.chunk_by(|_, next| !starts_row(next)).filter(|lines| starts_row(&lines[0])) {
        let (mut cells, mut cell_edge) = (Vec::<Vec<Line>>::new(), None);
        for line in [lines[0].after(1)].into_iter().chain(lines[1..].iter().copied()) {
            if is_item(&line) && *cell_edge.get_or_insert(line.column) == line.column {
                signs.get_or_insert_with(|| bullets(&lines[0], &line));
                cells.push(vec![line.after(1)]);
            } else if let Some(cell) = cells.last_mut() {
                cell.push(line);
            }
        }
        let end = lines.iter().rfind(|line| !line.is_blank()).map_or(start, Line::last_offset);
        rows.push(WrittenRow::without_spans(cells.iter().map(|lines| cell(lines)), start..end));
        start = end;
    }
    (Kind::List { bullets: signs.unwrap_or_default() }, rows)
}

fn is_item(line: &Line) -> bool {
    line.text().strip_prefix(['*', '-', '+']).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// Such as `* -`, for a row and its first cell.
fn bullets(row: &Line, cell: &Line) -> String {
    let gap = cell.column.saturating_sub(row.column + 1).clamp(1, 4);
    [&row.text()[..1], &" ".repeat(gap), &cell.text()[..1]].concat()
}

/// A directive on the cell's first lines is no part of its text.
fn cell(lines: &[Line]) -> Cell {
    let is_comment = |line: &&Line| line.text().starts_with(['.', '%']) && looks_like_directive(line.text());
    let shown = lines.iter().skip_while(|line| line.is_blank() || is_comment(line));
    Cell::of(shown.map(|line| (line.text_span().start, line.text())), lines[0].text_span().start)
}
