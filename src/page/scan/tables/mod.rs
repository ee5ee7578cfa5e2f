//! The tables that only Sphinx has: grid tables, simple tables, `list-table` and `csv-table`.

mod drawn;
mod listed;
mod separated;

use super::directives::Head;
use super::line::{Line, trimmed};
use crate::page::lines::end_of_line_above;
use crate::page::table::{Refusal, Table, Written};
pub use drawn::{grid, simple};

const EMPTY: Refusal = Refusal { cause: "it has no rows", help: "remove it to have a new one written" };

/// The table that a directive makes of its content, if it makes one.
pub fn of_directive(page: &str, head: &Head, content: &[Line], is_rst: bool) -> Option<Table> {
    let content = matches!(&*head.name, "list-table" | "csv-table").then(|| trimmed(content))?;
    let start = content.first().map_or(head.open.end, |first| end_of_line_above(page, first.span().start));
    let mut heading_rows = head.option("header-rows").and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let (kind, rows, refusal) = if head.name == "list-table" {
        let (kind, rows) = listed::rows(content, start);
        let refusal = rows.iter().all(|row| row.cells.is_empty()).then_some(EMPTY);
        (kind, rows, refusal)
    } else {
        heading_rows = heading_rows.saturating_add(usize::from(head.option("header").is_some()));
        let (kind, rows) = separated::rows(head, content, start);
        (kind, rows, separated::refusal(head).or(content.is_empty().then_some(EMPTY)))
    };
    let span = head.open.start..content.last().map_or(head.open.end, Line::last_offset);
    let prefix = content.first().map(Line::prefix).unwrap_or_default();
    Some(Written { rows, heading_rows, span, kind, prefix, is_rst }.arranged().refusing(refusal))
}
