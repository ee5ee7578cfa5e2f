//! Finds the ends of lines, which may be LF, CRLF or CR alone.

use std::ops::Range;

/// The characters that end the line which holds `offset`. The range is empty at the end of the text.
pub fn end_of_line(text: &str, offset: usize) -> Range<usize> {
    match memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map(|found| offset + found) {
        Some(end) => end..end + if text[end..].starts_with("\r\n") { 2 } else { 1 },
        None => text.len()..text.len(),
    }
}

/// The line end for a new line near `offset`: that of its own line, or else the first in the text.
pub fn newline(text: &str, offset: usize) -> &str {
    let ends = [offset, 0].into_iter().map(|offset| &text[end_of_line(text, offset)]);
    ends.into_iter().find(|end| !end.is_empty()).unwrap_or("\n")
}

/// `text` with spaces for its tabs, if it starts in `column`.
pub fn expand_tabs(text: &str, column: usize, tab: usize) -> String {
    let (mut expanded, mut column) = (String::with_capacity(text.len()), column);
    for character in text.chars() {
        let width = if character == '\t' { tab - column % tab } else { 1 };
        expanded.extend(std::iter::repeat_n(if character == '\t' { ' ' } else { character }, width));
        column += width;
    }
    expanded
}
