//! The tables that only Sphinx has: simple tables, `list-table` and `csv-table`.

use super::line::Line;
use crate::page::table::{Cell, Kind, MOST_COLUMNS, Table, Written, WrittenRow};

pub fn cell(lines: &[Line]) -> Cell {
    let pieces = lines.iter().map(|line| (line.text_span().start, line.text()));
    Cell::of(pieces, lines.first().map_or(0, |line| line.text_span().start))
}

/// `lines` start with the border, whose runs of `=` are the columns.
pub fn simple(lines: &[Line]) -> Table {
    let border = lines[0].text();
    let starts = border.match_indices('=').map(|(at, _)| at).filter(|at| !border[..*at].ends_with('='));
    let starts: Vec<usize> = starts.take(MOST_COLUMNS).collect();
    let is_row = |line: &&Line| line.indent == 0 && !line.text().chars().all(|c| "=- ".contains(c));
    let row = |line: &Line| {
        let text = line.text();
        let byte =
            |column: Option<&usize>| column.and_then(|at| text.char_indices().nth(*at)).map_or(text.len(), |c| c.0);
        (0..starts.len())
            .map(|index| cell(&[line.part(byte(starts.get(index))..byte(starts.get(index + 1)))]))
            .collect()
    };
    other(lines.iter().filter(is_row).map(row).collect())
}

/// The table that a directive makes of its content, if it makes one. `header` is its option of that name.
pub fn of_directive(name: &str, header: Option<&str>, content: &[Line]) -> Option<Table> {
    match name {
        "list-table" => Some(listed(content)),
        "csv-table" => {
            let lines = content.iter().filter(|line| !line.is_blank());
            let start = lines.clone().next()?.text_span().start;
            let unplaced = |mut cell: Cell| {
                cell.span = start..start;
                cell
            };
            let head = header.map(|text| separated(text, 0).into_iter().map(unplaced).collect());
            let rows = lines.map(|line| separated(line.text(), line.text_span().start));
            Some(other(head.into_iter().chain(rows).collect()))
        }
        _ => None,
    }
}

/// A list of rows, each a list of cells.
fn listed(content: &[Line]) -> Table {
    let is_item = |line: &Line| {
        line.text().starts_with(['*', '-', '+']) && line.text()[1..].chars().next().is_none_or(|c| c == ' ')
    };
    let edge = content.iter().find(|line| !line.is_blank()).map_or(0, |line| line.column);
    let (mut rows, mut cell_edge) = (Vec::<Vec<Vec<Line>>>::new(), None);
    for mut line in content.iter().copied() {
        if line.column == edge && is_item(&line) {
            rows.push(Vec::new());
            (line, cell_edge) = (line.after(1), None);
        }
        let Some(row) = rows.last_mut() else { continue };
        if is_item(&line) && *cell_edge.get_or_insert(line.column) == line.column {
            row.push(vec![line.after(1)]);
        } else if let Some(cell) = row.last_mut() {
            cell.push(line);
        }
    }
    other(rows.iter().map(|row| row.iter().map(|lines| cell(lines)).collect()).collect())
}

fn separated(line: &str, base: usize) -> Vec<Cell> {
    let mut is_quoted = false;
    let ends_cell = |c: char| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    let cell = |at: &mut usize, text: &str| {
        let bare = text.trim_start_matches([' ', '"']);
        let start = std::mem::replace(at, *at + text.len() + 1) + text.len() - bare.len();
        Some(Cell::of([(start, bare.trim_end_matches([' ', '"']))], start))
    };
    line.split(ends_cell).scan(base, cell).take(MOST_COLUMNS).collect()
}

pub fn other(rows: Vec<Vec<Cell>>) -> Table {
    let mut cells = rows.iter().flatten();
    let span = cells.next().map_or(0..0, |first| first.span.start..cells.last().unwrap_or(first).span.end);
    let rows = rows.into_iter().map(|row| WrittenRow::without_spans(row, span.clone())).collect();
    Written { rows, heading_rows: 1, span, kind: Kind::Other, prefix: String::new(), is_rst: true }.arranged()
}
