//! Reads a table whose cells are parted by bars.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::markdown::code_span_length;
use crate::page::lines::{end_of_line_above, line_at, lines_below, margin};
use crate::page::table::arrange::{Written, WrittenRow};
use crate::page::table::cell::Cell;
use crate::page::table::limits::MOST_COLUMNS;
use crate::page::table::model::{Kind, Table};

/// The table that has `rule` below its headings, if that is such a line.
pub fn with_rule(page: &str, rule: &Range<usize>, code_hides_bars: bool) -> Option<Table> {
    static BULLET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:(?:[-+*]|[0-9]+[.)]) +)+").unwrap());
    let ends_line =
        || page[rule.end..].trim_start_matches([' ', '\t']).bytes().next().is_none_or(|next| b"\r\n".contains(&next));
    let line = (is_rule(&page[rule.clone()]) && ends_line()).then(|| line_at(page, rule.start))?;
    if line.start == 0 || !is_rule(&page[line.clone()]) {
        return None;
    }
    let content = |line: &Range<usize>| line.start + margin(&page[line.clone()]).len()..line.end;
    let (prefix, rule) = (margin(&page[line.clone()]), content(&line));
    let above = line_at(page, end_of_line_above(page, line.start));
    let mut head = content(&above);
    if head.start - above.start < prefix.len() {
        head.start += BULLET.find(&page[head.clone()]).map_or(0, |bullet| bullet.end());
    }
    if !page[head.clone()].contains('|') {
        return None;
    }
    let row = |text: &Range<usize>, place| {
        let cells = rooms(page, text, code_hides_bars).into_iter().map(|room| cell(page, room));
        WrittenRow { cells: cells.collect(), place }
    };
    let is_row = |line: &Range<usize>| {
        let (text, own) = (&page[content(line)], margin(&page[line.clone()]));
        text.contains('|') && !starts_block(text) && own.matches('>').count() == prefix.matches('>').count()
    };
    let (mut rows, mut end) = (vec![row(&head, head.start..rule.end)], rule.end);
    for line in lines_below(page, rule.end).take_while(is_row) {
        rows.push(row(&content(&line), end..line.end));
        end = line.end;
    }
    let (kind, prefix) = (Kind::Pipe { rule, code_hides_bars }, prefix.to_owned());
    Some(Written { rows, heading_rows: 1, span: head.start..end, kind, prefix, is_rst: false }.arranged())
}

fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"|-: \t>".contains(&byte)) && line.contains('|') && line.contains('-')
}

fn starts_block(text: &str) -> bool {
    ["<!--", "{/*", "% ", "# ", "##", "```", "~~~", ":::", "///"].iter().any(|signs| text.starts_with(signs))
}

/// What stands between the bars of a row, cell by cell.
pub fn rooms(page: &str, row: &Range<usize>, code_hides_bars: bool) -> Vec<Range<usize>> {
    let line = page[row.clone()].trim_end();
    let mut start = usize::from(line.starts_with('|'));
    let (mut rooms, mut index) = (Vec::new(), start);
    while let Some(byte) = line.as_bytes().get(index).filter(|_| rooms.len() <= MOST_COLUMNS) {
        match byte {
            b'\\' if code_hides_bars || line[index + 1..].starts_with('|') => index += 1,
            b'`' if code_hides_bars => index += code_span_length(&line[index..]) - 1,
            b'|' => {
                rooms.push(row.start + start..row.start + index);
                start = index + 1;
            }
            _ => {}
        }
        index += 1;
    }
    rooms.extend((start < line.len()).then(|| row.start + start..row.start + line.len()));
    rooms
}

/// A list of attributes that makes a cell span is no part of its text, so no edit can take it away.
fn cell(page: &str, room: Range<usize>) -> (Cell, usize, usize) {
    static SPAN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\b(row|col)span=["']?([0-9]+)"#).unwrap());
    let (mut text, mut rows, mut columns) = (&page[room.clone()], 1, 1);
    if let Some((before, attributes)) = text.trim_end().strip_suffix('}').and_then(|text| text.rsplit_once('{')) {
        for found in SPAN.captures_iter(attributes) {
            *(if &found[1] == "row" { &mut rows } else { &mut columns }) = found[2].parse().unwrap_or(1);
            text = before;
        }
    }
    let mut cell = Cell::of([(room.start, text)], room.start);
    cell.room = room;
    (cell, rows, columns)
}
