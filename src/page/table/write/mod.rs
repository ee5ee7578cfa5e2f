//! The edits that give a table other rows, and leave alone all that need not change.

mod columns;
mod drawn;
mod html;
mod listed;
mod pipe;
mod plan;
mod separated;
mod whole;

use std::ops::Range;

use super::cell::Origin;
use super::limits::MOST_COLUMNS;
use super::model::{Kind, Refusal, Row, Table};
use crate::page::lines::{appended, newline};
use crate::page::{Edit, Format};
use drawn::Redrawing;
pub use plan::Objection;
use plan::Plan;

const UNEVEN: Refusal = Refusal {
    cause: "the new rows are not equally long, or have no cells",
    help: "give each row as many cells as there are headings",
};
const TOO_WIDE: Refusal = Refusal { cause: "it would have more than 100 columns", help: "leave out some columns" };
const LINE_END: Refusal = Refusal { cause: "a new text has a line end", help: "keep each cell's text on one line" };
const ONLY_HEADINGS: Refusal = Refusal {
    cause: "it would have only headings, which Sphinx refuses",
    help: "remove the table and its directive, or choose other rows",
};
const SHORT_ROW: Refusal = Refusal {
    cause: "this row lacks a cell that must get a text",
    help: "give the row as many cells as there are headings",
};

/// The lines of a table for a place that has none.
pub fn new(rows: &[Row], format: Format, place: &Range<usize>) -> Result<Vec<String>, Objection> {
    check(rows, place)?;
    match format {
        Format::Rst if rows.len() == 1 => Err((place.clone(), ONLY_HEADINGS)),
        Format::Rst => Ok(listed::new(rows)),
        _ => pipe::check(rows.iter().flat_map(|row| &row.cells), false, place).map(|()| pipe::new(rows)),
    }
}

/// `start` is that of the table, or of the directive around it.
pub fn edits(page: &str, start: usize, table: &Table, rows: &[Row]) -> Result<Vec<Edit>, Objection> {
    check(rows, &table.span)?;
    let plan = (rows[0].cells.len() == table.rows[0].len()).then(|| Plan::of(table, rows)).transpose()?;
    if plan.as_ref().is_some_and(Plan::is_empty) {
        return Ok(Vec::new());
    }
    let needs_body = !matches!(table.kind, Kind::Pipe { .. } | Kind::Html) && (table.rows.len() > 1 || plan.is_none());
    if let Some(refusal) = table.refusal.or((needs_body && rows.len() == 1).then_some(ONLY_HEADINGS)) {
        return Err((table.span.clone(), refusal));
    }
    if let Kind::Pipe { code_hides_bars, .. } = table.kind {
        pipe::check(rows.iter().flat_map(|row| &row.cells), code_hides_bars, &table.span)?;
    }
    plan.map_or_else(|| whole::edits(page, start, table, rows), |plan| planned(page, table, &plan)).map(merged)
}

fn planned(page: &str, table: &Table, plan: &Plan) -> Result<Vec<Edit>, Objection> {
    let (changes, newline) = (plan.changes.iter(), newline(page, table.span.start));
    let missing = changes.clone().find(|change| change.cell.origin == Origin::Missing);
    if let Some(change) = missing.filter(|_| !matches!(table.kind, Kind::Pipe { .. })) {
        return Err((change.cell.span.clone(), SHORT_ROW));
    }
    let lines = |lines: Vec<String>| appended(lines, &table.prefix, newline);
    // At the end of a row, the edits of its cells come before the rows that follow it.
    let with_rows = |mut edits: Vec<Edit>, row: &dyn Fn(&[String]) -> String| {
        let end = |above: usize| table.places[above].end;
        edits.extend(plan.added.iter().map(|(above, cells)| (end(*above)..end(*above), row(cells))));
        edits.extend(plan.removed.iter().map(|row| (table.places[*row].clone(), String::new())));
        edits
    };
    Ok(match &table.kind {
        Kind::Pipe { rule, code_hides_bars } => {
            let style = pipe::Style::of(page, table, rule, *code_hides_bars);
            with_rows(style.edits(plan), &|cells| lines(vec![style.row(cells)]))
        }
        Kind::Html => {
            let leads = html::leads(page, table, newline);
            with_rows(changes.map(html::changed).collect(), &|cells| html::row(cells, "td", &leads))
        }
        Kind::List { bullets } => {
            let edits = changes.map(|change| listed::changed(page, change)).collect();
            with_rows(edits, &|cells| lines(listed::row(cells, bullets)))
        }
        Kind::Csv { delimiter } => {
            let edits = changes.map(|change| separated::changed(page, change, *delimiter)).collect();
            with_rows(edits, &|cells| lines(vec![separated::row(page, table, cells, *delimiter)]))
        }
        Kind::Drawn(drawing) => {
            let redrawing = Redrawing::of(page, drawing, plan);
            with_rows(redrawing.edits(table, plan), &|cells| lines(redrawing.columns.row(cells)))
        }
    })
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
