//! Draws new lines for a grid table or a simple table.

use std::ops::Range;

use crate::page::lines::width;
use crate::page::table::drawing::EMPTY;
use crate::page::table::model::Row;

pub struct Columns {
    pub is_grid: bool,
    /// The part of a line that each takes.
    pub ranges: Vec<Range<usize>>,
}

/// A whole table. A simple one cannot have a single column.
pub fn new(rows: &[Row], is_grid: bool) -> Vec<String> {
    let mut columns = Columns { is_grid: is_grid || rows[0].cells.len() == 1, ranges: Vec::new() };
    // With less, docutils would not know the top border for one.
    let (mut start, gap, narrowest) = if columns.is_grid { (1, 1, 3) } else { (0, 2, 2) };
    for column in 0..rows[0].cells.len() {
        let widest =
            rows.iter().map(|row| columns.needed(column, &row.cells[column])).max().unwrap_or(0).max(narrowest);
        columns.ranges.push(start..start + widest);
        start += widest + gap;
    }
    let outer = columns.border(if columns.is_grid { '-' } else { '=' });
    let mut lines = vec![outer.clone(), columns.line(&rows[0].cells), columns.border('=')];
    lines.extend(rows[1..].iter().flat_map(|row| columns.row(&row.cells)));
    lines.extend((!columns.is_grid).then_some(outer));
    lines
}

impl Columns {
    /// The lines of a row, with the border below it.
    pub fn row(&self, cells: &[String]) -> Vec<String> {
        [self.line(cells)].into_iter().chain(self.is_grid.then(|| self.border('-'))).collect()
    }

    pub fn border(&self, sign: char) -> String {
        let mut line = String::new();
        for range in &self.ranges {
            pad(&mut line, range.start, if self.is_grid { '+' } else { ' ' });
            pad(&mut line, range.end, sign);
        }
        line + if self.is_grid { "+" } else { "" }
    }

    /// How wide a column must be for `text`.
    pub fn needed(&self, column: usize, text: &str) -> usize {
        width(self.shown(column, text)) + if self.is_grid { 2 } else { 0 }
    }

    pub fn shown<'t>(&self, column: usize, text: &'t str) -> &'t str {
        if !self.is_grid && column == 0 && text.trim().is_empty() { EMPTY } else { text.trim() }
    }

    fn line(&self, cells: &[String]) -> String {
        let mut line = String::new();
        for (column, (text, range)) in cells.iter().zip(&self.ranges).enumerate() {
            if self.is_grid {
                line.push_str("| ");
            }
            pad(&mut line, range.start, ' ');
            line.push_str(self.shown(column, text));
            pad(&mut line, range.end, ' ');
        }
        if self.is_grid { line + "|" } else { line.trim_end().to_owned() }
    }
}

/// Fills `line` up to a column.
pub fn pad(line: &mut String, column: usize, sign: char) {
    line.extend(std::iter::repeat_n(sign, column.saturating_sub(width(line))));
}
