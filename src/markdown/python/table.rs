//! Reads tables. A `|` inside a code span does not divide cells.

use super::breaks::up_to_break;
use super::code_span::code_span_length;
use super::line::Line;

pub struct Table<'t> {
    /// The `text-align` of each column.
    pub columns: Vec<Option<&'static str>>,
    /// The first row is the header.
    pub rows: Vec<Vec<Line<'t>>>,
}

impl<'t> Table<'t> {
    /// Returns the table that `lines` start with, and the number of its lines.
    pub fn parse(lines: &[Line<'t>]) -> Option<(Self, usize)> {
        let [head, ruler, ..] = lines else { return None };
        if !ruler.text.contains('|') || !ruler.text.bytes().all(|byte| b"|:- \t".contains(&byte)) {
            return None;
        }
        let has_border = head.text.starts_with('|') || head.text.trim_end().ends_with('|');
        let columns: Vec<_> = cells(ruler, has_border).iter().map(|cell| alignment(cell.text)).collect();
        let head = cells(head, has_border);
        if head.len() != columns.len() {
            return None;
        }
        let body = up_to_break(&lines[1..]).iter().skip(1).take_while(|line| line.held.is_none());
        let rows: Vec<_> = std::iter::once(head).chain(body.map(|line| cells(line, has_border))).collect();
        let used = rows.len() + 1;
        Some((Self { columns, rows }, used))
    }
}

fn alignment(ruler: &str) -> Option<&'static str> {
    match (ruler.starts_with(':'), ruler.ends_with(':')) {
        (true, true) => Some("center"),
        (true, false) => Some("left"),
        (false, true) => Some("right"),
        (false, false) => None,
    }
}

fn cells<'t>(row: &Line<'t>, has_border: bool) -> Vec<Line<'t>> {
    let text = row.text.trim_end();
    let cell = |start: usize, end: usize| Line::new(text[start..end].trim_end(), row.index + start);
    let mut cells = Vec::new();
    let mut start = usize::from(has_border && text.starts_with('|'));
    let mut index = start;
    while let Some(byte) = text.as_bytes().get(index) {
        match byte {
            b'\\' => index += 1,
            b'`' => index += code_span_length(&text[index..]) - 1,
            b'|' => {
                cells.push(cell(start, index));
                start = index + 1;
            }
            _ => {}
        }
        index += 1;
    }
    if !has_border || start < text.len() {
        cells.push(cell(start, text.len()));
    }
    cells
}
