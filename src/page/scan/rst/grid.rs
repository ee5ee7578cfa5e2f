//! The cells of a grid table, which may hold code like any other part of a page.

use crate::page::scan::line::{Line, dedent, least_indent};
use crate::page::table::MOST_COLUMNS;

/// The lines of each cell, row by row. A cell that spans several rows counts as one cell for each of them.
pub fn rows<'t>(table: &[Line<'t>]) -> Vec<Vec<Vec<Line<'t>>>> {
    let mut rows = Vec::new();
    for row in table.split(|line| line.text().starts_with('+')).filter(|row| !row.is_empty()) {
        // A `|` in a command is no wall, because the row's other lines have none in that column.
        let bars = |line: &Line| -> Vec<(usize, usize)> {
            let characters = line.text().char_indices().enumerate();
            characters.filter(|(_, (_, sign))| *sign == '|').map(|(column, (byte, _))| (column, byte)).collect()
        };
        let bars: Vec<Vec<(usize, usize)>> = row.iter().map(bars).collect();
        let byte_at = |line: &[(usize, usize)], column| {
            line.binary_search_by_key(&column, |bar| bar.0).ok().map(|bar| line[bar].1)
        };
        let walls = bars[0]
            .iter()
            .map(|(column, _)| bars.iter().map(|line| byte_at(line, *column)).collect::<Option<Vec<_>>>());
        let walls: Vec<Vec<usize>> = walls.flatten().take(MOST_COLUMNS).collect();
        let mut cells = Vec::new();
        for pair in walls.windows(2) {
            let inside = |(index, line): (usize, &Line<'t>)| line.part(pair[0][index] + 1..pair[1][index]);
            let mut cell: Vec<Line> = row.iter().enumerate().map(inside).collect();
            let indent = least_indent(&cell).unwrap_or(0);
            dedent(&mut cell, indent);
            cells.push(cell);
        }
        rows.push(cells);
    }
    rows
}
