//! Writes into a `csv-table`, with quotes and spaces where its last row has them.

use super::plan::Change;
use crate::page::Edit;
use crate::page::table::model::Table;

pub fn row(page: &str, table: &Table, cells: &[String], delimiter: char) -> String {
    let model = table.rows.last().map_or(&[][..], Vec::as_slice);
    let has_spaces = model.get(1).is_none_or(|second| page[..second.room.start].ends_with(' '));
    let cell = |(column, text): (usize, &String)| {
        let has_quotes = model.get(column).is_some_and(|cell| page[cell.room.clone()].starts_with('"'));
        if has_quotes || needs_quotes(text.trim(), column, delimiter) {
            quoted(text.trim())
        } else {
            text.trim().to_owned()
        }
    };
    let between = format!("{delimiter}{}", if has_spaces { " " } else { "" });
    Vec::from_iter(cells.iter().enumerate().map(cell)).join(&between).trim_end().to_owned()
}

pub fn changed(page: &str, Change { cell, text, column, .. }: &Change, delimiter: char) -> Edit {
    let has_quotes = page[cell.room.clone()].starts_with('"');
    let is_plain = !text.contains('"') && !cell.text.contains('"');
    if is_plain && (has_quotes || !needs_quotes(text, *column, delimiter)) {
        cell.edit(text)
    } else {
        (cell.room.clone(), quoted(text))
    }
}

/// At the start of a line, a sign could start an option or close the directive.
fn needs_quotes(text: &str, column: usize, delimiter: char) -> bool {
    text.contains([delimiter, '"']) || column == 0 && !text.starts_with(char::is_alphanumeric)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
