//! Writes into a table with bars, in the style that it has.

use std::collections::BTreeMap;
use std::ops::Range;

use super::plan::{Change, Objection, Plan};
use crate::page::Edit;
use crate::page::lines::{line_at, margin, width};
use crate::page::table::cell::Origin;
use crate::page::table::model::{Refusal, Row, Table};
use crate::page::table::read::pipe::rooms;

const BAR: Refusal = Refusal { cause: "a new text has a `|` that would end its cell", help: "write it as `\\|`" };

/// Cells are not padded, so that a longer one never changes other lines.
pub fn new(rows: &[Row]) -> Vec<String> {
    let line = |row: &Row| row.cells.iter().map(|cell| format!("|{}", spaced(cell.trim()))).collect::<String>() + "|";
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.insert(1, "|---".repeat(rows[0].cells.len()) + "|");
    lines
}

pub fn check<'t>(
    texts: impl Iterator<Item = &'t String>,
    code_hides_bars: bool,
    place: &Range<usize>,
) -> Result<(), Objection> {
    let mut lines = texts.filter(|text| text.contains('|')).map(|text| format!("| {text} |"));
    let is_split = lines.any(|line| rooms(&line, &(0..line.len()), code_hides_bars).len() > 1);
    if is_split { Err((place.clone(), BAR)) } else { Ok(()) }
}

fn spaced(text: &str) -> String {
    if text.is_empty() { " ".to_owned() } else { format!(" {text} ") }
}

pub struct Style<'a> {
    page: &'a str,
    table: &'a Table,
    code_hides_bars: bool,
    /// The usual width between the bars of each column. It is empty if the table is not padded.
    widths: Vec<usize>,
    is_right_aligned: Vec<bool>,
    /// What stands between a bar and a text.
    gap: &'static str,
    /// Whether the headings have a bar at the left, and at the right.
    outer_bars: (bool, bool),
}

impl<'a> Style<'a> {
    pub fn of(page: &'a str, table: &'a Table, rule: &Range<usize>, code_hides_bars: bool) -> Self {
        let rules = Vec::from_iter(rooms(page, rule, false).into_iter().map(|room| &page[room]));
        let filled =
            || table.rows.iter().flatten().filter(|cell| !cell.text.is_empty()).map(|cell| &page[cell.room.clone()]);
        let is_padded = filled().any(has_spare);
        let usual = |column: usize| {
            let mut counts = BTreeMap::<usize, usize>::new();
            table.rows.iter().for_each(|row| *counts.entry(width(&page[row[column].room.clone()])).or_default() += 1);
            counts.into_iter().max_by_key(|(_, count)| *count).map_or(0, |(width, _)| width)
        };
        let is_right = |rule: &&str| rule.trim().ends_with(':') && !rule.trim().starts_with(':');
        let head = page[table.span.start..line_at(page, table.span.start).end].trim_end();
        Self {
            page,
            table,
            code_hides_bars,
            widths: (0..table.rows[0].len()).filter(|_| is_padded).map(usual).collect(),
            is_right_aligned: rules.iter().map(is_right).collect(),
            gap: if filled().any(|room| room.starts_with(' ')) || filled().count() < 2 { " " } else { "" },
            outer_bars: (head.starts_with('|'), head.ends_with('|')),
        }
    }

    /// The edits of the rows that stay.
    pub fn edits(&self, plan: &Plan) -> Vec<Edit> {
        let (mut edits, mut adds_bar) = (Vec::new(), false);
        for changes in plan.changes.chunk_by(|one, next| one.row == next.row) {
            let (written, missing) = changes.split_at(changes.partition_point(|c| c.cell.origin != Origin::Missing));
            for change in written {
                let room = &change.cell.room;
                if !self.page[..room.start].ends_with('|') && needs_bar(change.text) {
                    edits.push((room.start..room.start, format!("|{}", self.gap)));
                    adds_bar = true;
                }
                edits.extend(self.changed(change));
                if change.text.is_empty() && !self.page[room.end..].starts_with('|') {
                    edits.push((room.end..room.end, " |".to_owned()));
                }
            }
            edits.extend(self.completed(missing));
        }
        adds_bar |= plan.added.iter().any(|(_, cells)| needs_bar(cells[0].trim()));
        // Python-Markdown takes a row's first bar for the end of an empty cell, unless the headings have one too.
        let changes_head =
            edits.first().is_some_and(|(at, new)| at.start == self.table.span.start && new.starts_with('|'));
        if adds_bar && self.outer_bars == (false, false) && !changes_head {
            edits.insert(0, (self.table.span.start..self.table.span.start, format!("|{}", self.gap)));
        }
        edits
    }

    /// The edits of the padding before the text, of the text, and of the padding after it.
    fn changed(&self, Change { cell, text, column, .. }: &Change) -> Vec<Edit> {
        let (room, after) = (&self.page[cell.room.clone()], &self.page[cell.span.end..cell.room.end]);
        let (has_left, has_right) =
            (self.page[..cell.room.start].ends_with('|'), self.page[cell.room.end..].starts_with('|'));
        let (before, tail) = (cell.room.start..cell.span.start, cell.room.end - (after.len() - after.trim_end().len()));
        let least = |old: usize| if cell.text.is_empty() { self.gap.len() } else { old.min(1) };
        let (mut left, mut right) = (before.len(), cell.room.end - tail);
        let is_right = left > 1 && right <= 1;
        if cell.text.is_empty() {
            (left, right) = (if has_left { least(0) } else { 0 }, if has_right { least(0) } else { 0 });
        }
        if let Some(usual) = self.widths.get(*column).filter(|_| has_right || is_right) {
            let target = if has_spare(room) { width(room) } else { width(room).min(*usual) };
            let spare = target.saturating_sub(width(text) + width(&self.page[cell.span.end..tail]));
            if is_right {
                left = spare.saturating_sub(right).max(1);
            } else {
                left = left.min(spare.saturating_sub(least(right)).max(least(left)));
                right = spare.saturating_sub(left).max(least(right));
            }
        }
        right = right.max(usize::from(has_right && text.ends_with('\\')));
        let padding = |old: Range<usize>, new: usize| (old.len() != new).then(|| (old, " ".repeat(new)));
        let mut edit = cell.edit(text);
        if cell.text.is_empty() && after.starts_with('{') {
            edit.1.push(' ');
        }
        [padding(before, left), Some(edit), padding(tail..cell.room.end, right)].into_iter().flatten().collect()
    }

    /// Adds the cells that a row has left out, up to the last that gets a text.
    fn completed(&self, changes: &[Change]) -> Option<Edit> {
        let last = changes.last()?;
        let line = line_at(self.page, last.cell.span.start);
        let content = line.start + margin(&self.page[line.clone()]).len()..line.end;
        let end = content.start + self.page[content.clone()].trim_end().len();
        let is_closed = rooms(self.page, &content, self.code_hides_bars).last().is_none_or(|room| room.end < end);
        let mut new = if is_closed { String::new() } else { " |".to_owned() };
        for column in (0..=last.column).filter(|column| self.table.rows[last.row][*column].origin == Origin::Missing) {
            let text = changes.iter().find(|change| change.column == column).map_or("", |change| change.text);
            new.extend([&self.padded(column, text, self.gap), "|"]);
        }
        Some((end..end, new))
    }

    pub fn row(&self, cells: &[String]) -> String {
        let has_bar = self.outer_bars.0 || needs_bar(cells[0].trim());
        let gap = |column: usize| if column > 0 || has_bar { self.gap } else { "" };
        let rooms = cells.iter().enumerate().map(|(column, text)| self.padded(column, text.trim(), gap(column)));
        let line = [if has_bar { "|" } else { "" }, &Vec::from_iter(rooms).join("|")].concat();
        if self.outer_bars.1 || cells.len() == 1 { line + "|" } else { line.trim_end().to_owned() }
    }

    fn padded(&self, column: usize, text: &str, left: &str) -> String {
        let right = if text.ends_with('\\') { " " } else { self.gap };
        let spare =
            self.widths.get(column).map_or(0, |usual| usual.saturating_sub(left.len() + width(text) + right.len()));
        // Spaces at the start of a line would indent it.
        if self.is_right_aligned.get(column) == Some(&true) && !left.is_empty() {
            [left, &" ".repeat(spare), text, right].concat()
        } else {
            [left, text, &" ".repeat(spare), right].concat()
        }
    }
}

fn has_spare(room: &str) -> bool {
    room.starts_with("  ") || room.ends_with("  ")
}

/// Without a bar in front, the first cell of a row would be lost, or would start another block.
fn needs_bar(text: &str) -> bool {
    let word = text.split(' ').next().unwrap_or_default();
    let is_number =
        word.strip_suffix(['.', ')']).is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
    is_number
        || !word.trim_start_matches(['`', '[', '*', '_']).starts_with(char::is_alphanumeric)
        || word.starts_with("```")
}
