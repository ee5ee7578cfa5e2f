//! Reads a `csv-table`.

use std::ops::Range;

use crate::page::scan::directives::Head;
use crate::page::scan::line::{self, Line};
use crate::page::table::{Cell, Kind, Refusal, WrittenRow};

const IN_FILE: Refusal = Refusal {
    cause: "its rows are in another file",
    help: "put the rows into the page, in place of `:file:` or `:url:`",
};
const DIALECT: Refusal = Refusal {
    cause: "it has its own way to quote or part cells",
    help: "use commas and double quotes, or make it a `list-table`",
};

pub fn refusal(head: &Head) -> Option<Refusal> {
    let has = |names: &[&str]| names.iter().any(|name| head.option(name).is_some());
    if has(&["file", "url"]) {
        Some(IN_FILE)
    } else {
        (has(&["quote", "escape", "keepspace"]) || delimiter(head).is_none()).then_some(DIALECT)
    }
}

fn delimiter(head: &Head) -> Option<char> {
    head.option("delim").map_or(Some(','), |sign| sign.parse().ok().filter(|sign| *sign != '"'))
}

/// `start` is the end of the line above `content`.
pub fn rows(head: &Head, content: &[Line], mut start: usize) -> (Kind, Vec<WrittenRow>) {
    let (delimiter, mut rows) = (delimiter(head).unwrap_or(','), Vec::new());
    if let Some(header) = head.option("header") {
        let (cells, _) = record(&Vec::from_iter(line::lines(header, 0, 8)), delimiter);
        let at = content.first().map_or(start, |first| first.text_span().start);
        rows.push(WrittenRow::without_spans(cells.into_iter().map(|cell| Cell::unplaced(cell.text, at)), start..start));
    }
    let mut rest = content;
    while let Some(first) = rest.iter().position(|line| !line.is_blank()) {
        let (cells, length) = record(&rest[first..], delimiter);
        let end = rest[first + length - 1].last_offset();
        rows.push(WrittenRow::without_spans(cells, start..end));
        (start, rest) = (end, &rest[first + length..]);
    }
    (Kind::Csv { delimiter }, rows)
}

/// The cells of the row that `lines` start with, and how many lines it takes. A cell in quotes may take several.
fn record(lines: &[Line], delimiter: char) -> (Vec<Cell>, usize) {
    let (mut cells, mut index) = (Vec::new(), 0);
    let Some(mut line) = lines.first().copied() else { return (cells, 0) };
    loop {
        let start = line.text_span().start;
        if line.text().starts_with('"') {
            let mut pieces = Vec::new();
            let mut inside = 1;
            let close = loop {
                let close = closing_quote(&line.text()[inside..]).map(|at| inside + at);
                pieces
                    .push((line.text_span().start + inside, &line.text()[inside..close.unwrap_or(line.text().len())]));
                match lines.get(index + 1).filter(|_| close.is_none()) {
                    Some(next) => (line, index, inside) = (*next, index + 1, 0),
                    None => break close.map_or(line.text().len(), |at| at + 1),
                }
            };
            cells.push(quoted(pieces, start..line.text_span().start + close));
            line = line.after(close);
        } else {
            cells.push(Cell::of([(start, line.text().split(delimiter).next().unwrap_or_default())], start));
        }
        let Some(end) = line.text().find(delimiter) else { return (cells, index + 1) };
        line = line.after(end + delimiter.len_utf8());
    }
}

/// Two quotes in a row stand for one.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    loop {
        let at = quotes.next()?;
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return Some(at);
        }
    }
}

fn quoted(pieces: Vec<(usize, &str)>, room: Range<usize>) -> Cell {
    let mut cell = Cell::of(pieces, room.start + 1);
    (cell.text, cell.room) = (cell.text.replace("\"\"", "\""), room);
    cell
}
