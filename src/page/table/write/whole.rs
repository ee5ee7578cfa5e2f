//! Writes all of a table anew, in the kind that it has. Its caption, name and other options stay.

use std::sync::LazyLock;

use regex::Regex;

use super::plan::{DERIVED, Objection};
use super::{columns, html, listed, pipe, separated};
use crate::page::Edit;
use crate::page::lines::{appended, newline};
use crate::page::table::model::{Kind, Row, Table};

/// `start` is that of the table, or of the directive around it.
pub fn edits(page: &str, start: usize, table: &Table, rows: &[Row]) -> Result<Vec<Edit>, Objection> {
    let newline = newline(page, table.span.start);
    let content = table.places[0].start..table.span.end;
    let in_place =
        |lines: Vec<String>| (table.span.clone(), lines[0].clone() + &appended(&lines[1..], &table.prefix, newline));
    let edit = match &table.kind {
        Kind::Pipe { .. } => in_place(pipe::new(rows)),
        Kind::Drawn(drawing) => in_place(columns::new(rows, drawing.is_grid)),
        Kind::Html => html::rewritten(page, table, rows, newline),
        Kind::List { bullets } => {
            (content, appended(rows.iter().flat_map(|row| listed::row(&row.cells, bullets)), &table.prefix, newline))
        }
        Kind::Csv { .. } if page[start..content.start].contains("header:") => return Err((start..start, DERIVED)),
        Kind::Csv { delimiter } => {
            let lines = rows.iter().map(|row| separated::row(page, table, &row.cells, *delimiter));
            (content, appended(lines, &table.prefix, newline))
        }
    };
    Ok(options(&page[..edit.0.start], start).chain([edit]).collect())
}

/// Sphinx refuses a table whose options count other columns or rows than it has.
fn options(page: &str, start: usize) -> impl Iterator<Item = Edit> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[\r\n][ \t>]*:?(?:widths: +(["'\[]?[0-9][^\r\n]*)|(?:header-rows|stub-columns): +([2-9]))"#)
            .unwrap()
    });
    COUNT.captures_iter(&page[start..]).filter_map(move |found| {
        let (old, new) = found.get(1).zip(Some("auto")).or(found.get(2).zip(Some("1")))?;
        Some((start + old.start()..start + old.end(), new.to_owned()))
    })
}
