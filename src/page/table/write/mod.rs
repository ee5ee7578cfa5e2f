//! The edits that give a table other rows, and leave alone all that need not change.

mod pipe;
mod plan;

use std::ops::Range;

use super::model::{Kind, MOST_COLUMNS, Refusal, Row, Table};
use crate::page::lines::{appended, newline};
use crate::page::{Edit, Format};
pub use plan::Objection;
use plan::Plan;

const UNEVEN: Refusal = Refusal {
    cause: "the new rows are not equally long, or have no cells",
    help: "give each row as many cells as there are headings",
};
const TOO_WIDE: Refusal = Refusal { cause: "it would have more than 100 columns", help: "leave out some columns" };
const LINE_END: Refusal = Refusal { cause: "a new text has a line end", help: "keep each cell's text on one line" };
const UNSUPPORTED: Refusal =
    Refusal { cause: "this kind of table cannot be written", help: "make it a table with bars" };

/// The lines of a table for a place that has none.
pub fn new(rows: &[Row], format: Format, place: &Range<usize>) -> Result<Vec<String>, Objection> {
    check(rows, place)?;
    if format == Format::Rst {
        return Err((place.clone(), UNSUPPORTED));
    }
    rows.iter().flat_map(|row| &row.cells).try_for_each(|text| pipe::check(text, false, place))?;
    Ok(pipe::new(rows))
}

pub fn edits(page: &str, table: &Table, rows: &[Row]) -> Result<Vec<Edit>, Objection> {
    check(rows, &table.span)?;
    let Kind::Pipe { rule, code_hides_bars } = &table.kind else { return Err((table.span.clone(), UNSUPPORTED)) };
    if rows[0].cells.len() != table.rows[0].len() {
        let lines = new(rows, Format::Markdown, &table.span)?;
        let rest = appended(&lines[1..], &table.prefix, newline(page, table.span.start));
        return Ok(vec![(table.span.clone(), lines[0].clone() + &rest)]);
    }
    let plan = Plan::of(table, rows)?;
    if plan.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(refusal) = table.refusal {
        return Err((table.span.clone(), refusal));
    }
    let mut edits = pipe::Style::of(page, table, rule, *code_hides_bars).edits(&plan);
    edits.extend(plan.removed.iter().map(|row| (table.places[*row].clone(), String::new())));
    Ok(merged(edits))
}

fn check(rows: &[Row], place: &Range<usize>) -> Result<(), Objection> {
    let width = rows.first().map_or(0, |headings| headings.cells.len());
    let refusal = if width == 0 || rows.iter().any(|row| row.cells.len() != width) {
        UNEVEN
    } else if width > MOST_COLUMNS {
        TOO_WIDE
    } else if rows.iter().flat_map(|row| &row.cells).any(|text| text.contains(['\n', '\r', '\0'])) {
        LINE_END
    } else {
        return Ok(());
    };
    Err((place.clone(), refusal))
}

/// Joins edits that touch, because the order of several at one offset would be lost.
fn merged(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|(span, _)| span.start);
    edits.dedup_by(|(span, new), (first, text)| {
        let touches = span.start <= first.end;
        if touches {
            first.end = first.end.max(span.end);
            text.push_str(new);
        }
        touches
    });
    edits
}
