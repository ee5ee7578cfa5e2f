//! Writes into a `list-table`.

use super::plan::Change;
use crate::page::Edit;
use crate::page::table::model::Row;

pub fn new(rows: &[Row]) -> Vec<String> {
    let content = rows.iter().flat_map(|row| self::row(&row.cells, "* -")).map(|line| format!("   {line}"));
    [".. list-table::", "   :header-rows: 1", ""].map(String::from).into_iter().chain(content).collect()
}

/// `bullets` are those of a row and of its first cell, such as `* -`.
pub fn row(cells: &[String], bullets: &str) -> Vec<String> {
    let line = |(column, text): (usize, &String)| {
        let signs = if column == 0 { bullets.to_owned() } else { format!(" {}", &bullets[1..]) };
        format!("{signs} {}", text.trim()).trim_end().to_owned()
    };
    cells.iter().enumerate().map(line).collect()
}

pub fn changed(page: &str, Change { cell, text, .. }: &Change) -> Edit {
    let (mut span, mut new) = cell.edit(text);
    if text.is_empty() {
        span.start = page[..span.start].trim_end_matches(' ').len();
    } else if cell.text.is_empty() && !page[..span.start].ends_with([' ', '\t']) {
        new.insert(0, ' ');
    }
    (span, new)
}
