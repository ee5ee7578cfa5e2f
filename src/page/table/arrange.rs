//! Puts cells where a browser shows them, so that each stands below its heading.

use std::ops::Range;

use super::cell::{Cell, Origin};
use super::limits::{GROWTH, MOST_COLUMNS};
use super::model::{Kind, Refusal, Table};

const TOO_LARGE: Refusal = Refusal {
    cause: "it has too many columns, or too many cells that span or are left out",
    help: "split it, or remove it to have a new one written",
};

/// A table as the page has it.
pub struct Written {
    pub rows: Vec<WrittenRow>,
    pub heading_rows: usize,
    pub span: Range<usize>,
    pub kind: Kind,
    pub prefix: String,
    pub is_rst: bool,
}

pub struct WrittenRow {
    /// Each with the number of rows and of columns that it covers.
    pub cells: Vec<(Cell, usize, usize)>,
    pub place: Range<usize>,
}

impl WrittenRow {
    pub fn without_spans(cells: impl IntoIterator<Item = Cell>, place: Range<usize>) -> Self {
        Self { cells: cells.into_iter().map(|cell| (cell, 1, 1)).collect(), place }
    }
}

impl Written {
    pub fn arranged(self) -> Table {
        let Self { rows: written, span, kind, prefix, is_rst, .. } = self;
        let first = written.first().map_or(&[][..], |row| &row.cells);
        let deepest = first.iter().map(|(_, rows, _)| *rows).filter(|rows| *rows < written.len()).max();
        let heading_rows = self.heading_rows.max(deepest.unwrap_or(1)).clamp(1, written.len().max(1));
        // The cells of a pipe table that no heading stands above are not shown.
        let limit = if matches!(kind, Kind::Pipe { .. }) { first.len() } else { usize::MAX };
        let mut places: Vec<Range<usize>> = written.iter().map(|row| row.place.clone()).collect();
        let (mut rows, is_whole) = rectangle(written, limit, (span.len() + MOST_COLUMNS) * GROWTH);
        rows.iter_mut().flatten().for_each(|cell| cell.is_rst = is_rst);
        if (2..=rows.len()).contains(&heading_rows) {
            let headings = (0..rows[0].len()).map(|column| joined(&rows[..heading_rows], column)).collect();
            rows.splice(..heading_rows, [headings]);
            let place = places[0].start..places[heading_rows - 1].end;
            places.splice(..heading_rows, [place]);
        }
        if rows.is_empty() {
            (rows, places) = (vec![Vec::new()], Vec::from_iter(Some(span.end..span.end)));
        }
        Table { rows, span, kind, prefix, places, refusal: (!is_whole).then_some(TOO_LARGE) }
    }
}

/// Also returns whether all cells have found a place.
fn rectangle(written: Vec<WrittenRow>, limit: usize, mut budget: usize) -> (Vec<Vec<Cell>>, bool) {
    let missing = |end: usize| Cell::of([], end);
    let (mut rows, mut ends, mut count, mut is_whole) = (Vec::<Vec<Cell>>::new(), Vec::new(), 0, true);
    // For each column, how many more rows its last cell covers.
    let (mut covered, mut width) = ([0_usize; MOST_COLUMNS], 0);
    for WrittenRow { cells, place } in written {
        let (mut row, mut cells, mut across) = (Vec::<Cell>::with_capacity(width), cells.into_iter().peekable(), 0);
        for column in 0..limit.min(MOST_COLUMNS) {
            let repeated = match (across, covered[column]) {
                (1.., _) => {
                    (across, covered[column]) = (across - 1, covered[column - 1]);
                    row.last()
                }
                (0, 1..) => {
                    covered[column] -= 1;
                    rows.last().and_then(|above| above.get(column))
                }
                (0, 0) => None,
            };
            if let Some(cell) = repeated {
                budget = budget.saturating_sub(size_of::<Cell>() + cell.text.len());
                row.push(cell.clone());
            } else if let Some((mut cell, down, columns)) = cells.next() {
                if cell.origin != Origin::Derived {
                    cell.origin = Origin::Written(count);
                }
                count += 1;
                (covered[column], across) = (down.saturating_sub(1), columns.saturating_sub(1));
                row.push(cell);
            } else if column < width {
                budget = budget.saturating_sub(size_of::<Cell>());
                row.push(missing(place.end));
            } else {
                break;
            }
        }
        budget = budget.saturating_sub((row.len() - width) * rows.len() * size_of::<Cell>());
        is_whole &= budget > 0 && (limit <= MOST_COLUMNS || cells.peek().is_none());
        if budget == 0 {
            break;
        }
        width = row.len();
        rows.push(row);
        ends.push(place.end);
    }
    rows.iter_mut().zip(ends).for_each(|(row, end)| row.resize(width, missing(end)));
    (rows, is_whole)
}

/// One heading for a column, from the cells of several rows.
fn joined(rows: &[Vec<Cell>], column: usize) -> Cell {
    let mut cells: Vec<&Cell> = rows.iter().map(|row| &row[column]).filter(|cell| !cell.text.is_empty()).collect();
    cells.dedup_by(|cell, above| cell == above);
    let mut heading = cells.last().copied().unwrap_or(&rows[0][column]).clone();
    if cells.len() > 1 {
        heading.text = Vec::from_iter(cells.iter().map(|cell| cell.text.as_str())).join(" ");
        heading.origin = Origin::Derived;
    }
    heading
}
