//! Finds, measures and compares lines, which may end with LF, CRLF or CR alone.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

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

/// The line that holds `offset`, without its line end.
pub fn line_at(text: &str, offset: usize) -> Range<usize> {
    let start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |end| end + 1);
    start..end_of_line(text, offset).start
}

/// The lines below the one that holds `offset`, without their line ends.
pub fn lines_below(text: &str, offset: usize) -> impl Iterator<Item = Range<usize>> {
    let next = move |offset: usize| {
        let start = Some(end_of_line(text, offset).end).filter(|start| *start < text.len())?;
        Some(start..end_of_line(text, start).start)
    };
    std::iter::successors(next(offset), move |line| next(line.end))
}

/// Where the line above the one that holds `offset` ends, before its line end.
pub fn end_of_line_above(text: &str, offset: usize) -> usize {
    let start = line_at(text, offset).start;
    start.saturating_sub(if text[..start].ends_with("\r\n") { 2 } else { 1 })
}

/// The indentation and the signs of quotes that `line` starts with.
pub fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()]
}

/// `lines` as text to put before a line end: each has a line end and `prefix` in front.
pub fn appended(lines: impl IntoIterator<Item = impl AsRef<str>>, prefix: &str, newline: &str) -> String {
    let mut text = String::new();
    for line in lines {
        text.extend([newline, if line.as_ref().is_empty() { prefix.trim_end() } else { prefix }, line.as_ref()]);
    }
    text
}

/// The part of `old` that differs from `new`, and what takes its place.
pub fn difference<'t>(old: &str, new: &'t str) -> (Range<usize>, &'t str) {
    let length = |(one, other): (char, char)| (one == other).then_some(one.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(length).sum();
    let kept: usize = old[start..].chars().rev().zip(new[start..].chars().rev()).map_while(length).sum();
    (start..old.len() - kept, &new[start..new.len() - kept])
}

/// The columns that `text` takes. Like docutils, this counts each character by itself.
pub fn width(text: &str) -> usize {
    text.chars().map(|character| character.width().unwrap_or(1)).sum()
}
