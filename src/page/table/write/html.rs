//! Writes into a table in HTML or JSX, with its rows laid out like its last one.

use std::sync::LazyLock;

use regex::Regex;

use super::plan::Change;
use crate::page::Edit;
use crate::page::lines::{appended, margin};
use crate::page::table::model::{Row, Table};

pub fn changed(Change { cell, text, .. }: &Change) -> Edit {
    // A line with nothing left on it would end the block of HTML.
    if text.is_empty() { (cell.room.clone(), String::new()) } else { cell.edit(text) }
}

/// What stands before the tag of a row, and before that of a cell: a line end and a margin, or nothing.
pub fn leads(page: &str, table: &Table, newline: &str) -> [String; 2] {
    let last = table.places.last().map_or("", |place| &page[place.clone()]);
    let lead = |names: &[&str]| {
        let starts = |line: &&str| names.iter().any(|name| line[margin(line).len()..].starts_with(name));
        last.split(['\n', '\r']).skip(1).find(starts).map(|line| [newline, margin(line)].concat()).unwrap_or_default()
    };
    [lead(&["<tr", "<TR"]), lead(&["<td", "<th ", "<th>", "<TD", "<TH"])]
}

pub fn row(cells: &[String], tag: &str, [row_lead, cell_lead]: &[String; 2]) -> String {
    let cells: String = cells.iter().map(|text| format!("{cell_lead}<{tag}>{}</{tag}>", text.trim())).collect();
    format!("{row_lead}<tr>{cells}{}</tr>", if cell_lead.is_empty() { "" } else { row_lead })
}

/// The table's own tag and its caption stay.
pub fn rewritten(page: &str, table: &Table, rows: &[Row], newline: &str) -> Edit {
    static CONTENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)(?:[\r\n][ \t>]*)*<(?:col|colgroup|thead|tbody|tr|/table)\b").unwrap());
    let start = table.span.start + CONTENT.find(&page[table.span.clone()]).map_or(0, |found| found.start());
    let line = |cells: &[String], tag| row(cells, tag, &["  ".to_owned(), String::new()]);
    let head = ["<thead>".to_owned(), line(&rows[0].cells, "th"), "</thead>".to_owned(), "<tbody>".to_owned()];
    let lines = head.into_iter().chain(rows[1..].iter().map(|row| line(&row.cells, "td")));
    (start..table.span.end, appended(lines.chain(["</tbody>", "</table>"].map(String::from)), &table.prefix, newline))
}
