//! Reads a table in HTML or JSX.

use std::ops::Range;

use crate::markdown::html::{self, Tag, Token};
use crate::page::lines::{end_of_line_above, margin};
use crate::page::table::arrange::{Written, WrittenRow};
use crate::page::table::cell::Cell;
use crate::page::table::model::{Kind, Refusal, Table};

const UNCLOSED: Refusal = Refusal { cause: "it is never closed", help: "end it with `</table>`" };

/// The table whose tag starts at `start`.
pub fn at(page: &str, start: usize) -> Option<Table> {
    if !page[start..].strip_prefix("<table")?.starts_with(['>', ' ', '\t', '\r', '\n']) {
        return None;
    }
    let mut reader = Reader { page, prefix: margin_before(page, start).unwrap_or_default(), ..Reader::default() };
    let close = html::tokens(&page[start..]).find_map(|(token, place)| {
        reader.read(&token, start + place.start..start + place.end);
        let ends_a_table = matches!(token, Token::End(name) if name.eq_ignore_ascii_case("table"));
        (ends_a_table && reader.depth == 0).then_some(start + place.end)
    });
    let span = start..close.unwrap_or(page.len());
    let Reader { mut rows, heading_rows, has_head, body_start, prefix, .. } = reader;
    let heading_rows = if has_head || heading_rows < rows.len() { heading_rows.max(1) } else { 1 };
    let body_start = rows.get(heading_rows).map_or(body_start, |first| first.place.start);
    if let Some(last) = rows.get_mut(heading_rows - 1) {
        last.place.end = last.place.end.max(body_start);
    }
    let table = Written { rows, heading_rows, span, kind: Kind::Html, prefix: prefix.to_owned(), is_rst: false };
    Some(table.arranged().refusing(close.is_none().then_some(UNCLOSED)))
}

#[derive(Default)]
struct Reader<'t> {
    page: &'t str,
    prefix: &'t str,
    rows: Vec<WrittenRow>,
    /// Where the open cell's content starts, and how many rows and columns it covers.
    cell: Option<(usize, usize, usize)>,
    depth: usize,
    has_head: bool,
    is_in_head: bool,
    heading_rows: usize,
    /// Where a row goes if the table has only headings.
    body_start: usize,
}

impl Reader<'_> {
    fn read(&mut self, token: &Token, place: Range<usize>) {
        let (name, start) = match token {
            Token::Start(tag) => (tag.name.to_ascii_lowercase(), Some(tag)),
            Token::End(name) => (name.to_ascii_lowercase(), None),
            _ => return,
        };
        let is_own = self.depth == 1 && !(name == "table" && start.is_some());
        if name == "table" {
            self.depth = if start.is_some() { self.depth + 1 } else { self.depth.saturating_sub(1) };
        }
        if !is_own || !["td", "th", "tr", "thead", "tbody", "tfoot", "table"].contains(&name.as_str()) {
            return;
        }
        self.close_cell(place.start);
        match (name.as_str(), start) {
            ("tr", Some(_)) => self.open_row(place),
            ("td" | "th", Some(tag)) => {
                if self.rows.is_empty() {
                    self.open_row(place.clone());
                }
                if name == "td" && !self.is_in_head {
                    self.heading_rows = self.heading_rows.min(self.rows.len() - 1);
                }
                self.cell = Some((place.end, count(tag, "rowspan"), count(tag, "colspan")));
            }
            ("td" | "th" | "tr", None) => self.rows.last_mut().into_iter().for_each(|row| row.place.end = place.end),
            ("thead", Some(_)) => (self.has_head, self.is_in_head) = (true, true),
            ("thead", None) | ("tbody", Some(_)) => (self.is_in_head, self.body_start) = (false, place.end),
            _ => {}
        }
    }

    fn open_row(&mut self, tag: Range<usize>) {
        if self.heading_rows == self.rows.len() && (self.is_in_head || !self.has_head) {
            self.heading_rows += 1;
        }
        let start = margin_before(self.page, tag.start).map_or(tag.start, |_| end_of_line_above(self.page, tag.start));
        self.rows.push(WrittenRow { cells: Vec::new(), place: start..tag.end });
    }

    /// HTML lets the next tag of the table close a cell.
    fn close_cell(&mut self, end: usize) {
        let Some(((start, rows, columns), row)) = self.cell.take().zip(self.rows.last_mut()) else { return };
        let quote = self.prefix.trim_end();
        let lines = self.page[start..end].split_inclusive(['\n', '\r']).scan(start, |at, line| {
            let text = line.strip_prefix(quote).filter(|_| *at > start).unwrap_or(line);
            *at += line.len();
            Some((*at - text.len(), text))
        });
        let mut cell = Cell::of(lines, start);
        (row.place.end, cell.room) = (cell.extent().end, start..end);
        row.cells.push((cell, rows, columns));
    }
}

/// The margin of the line, if nothing else stands before `offset`.
fn margin_before(page: &str, offset: usize) -> Option<&str> {
    let before = page[..offset].trim_end_matches([' ', '\t', '>']);
    (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| margin(&page[before.len()..offset]))
}

fn count(tag: &Tag, name: &str) -> usize {
    tag.attribute(name).and_then(|found| found.value.trim_matches(['{', '}', '"', '\'', ' ']).parse().ok()).unwrap_or(1)
}
