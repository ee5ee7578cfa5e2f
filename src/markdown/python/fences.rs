//! Finds fences as PyMdown's SuperFences does: at any indentation, before any other block is known.

use std::ops::Range;

use super::line::{next_column, width};
use super::mapped;

const PREFIX: [char; 3] = [' ', '\t', '>'];

/// The place of a fence in the page after its includes were expanded.
#[derive(Clone, Debug)]
pub struct Found {
    /// This runs from the start of the opening line to the end of the closing line.
    pub whole: Range<usize>,
    pub open: Range<usize>,
    pub close: Range<usize>,
}

/// Finds every fence. A fence ends at the same run of backticks or tildes in the same column. If a line before that is
/// indented less, the opening line starts no fence.
pub fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let mut lines = mapped::lines(text);
    while let Some((start, line)) = lines.next() {
        let Some(signs) = opening(line) else { continue };
        let prefix = &line[..signs.start];
        let (columns, quotes) = (width(prefix), prefix.matches('>').count());
        for (index, inner) in lines.by_ref() {
            let (own_prefix, rest) = split_prefix(inner, columns);
            if own_prefix.matches('>').count() > quotes || (width(own_prefix) < columns && !rest.trim().is_empty()) {
                break;
            }
            if rest.trim_end() == &line[signs.clone()] {
                let close = index + own_prefix.len();
                let open = start + signs.start..start + signs.end;
                found.push(Found { whole: start..index + inner.len(), close: close..close + open.len(), open });
                break;
            }
        }
    }
    found
}

/// The signs of each line outside the `found` fences that would have opened one, had it been closed.
pub fn unclosed(text: &str, found: &[Found]) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(found.iter().map(|fence| fence.whole.end));
    let ends = found.iter().map(|fence| fence.whole.start).chain([text.len()]);
    let mut unclosed = Vec::new();
    for (start, end) in
        starts.zip(ends).filter(|&(start, end)| ["```", "~~~"].iter().any(|signs| text[start..end].contains(signs)))
    {
        for (index, line) in mapped::lines(&text[start..end]) {
            unclosed.extend(opening(line).map(|signs| start + index + signs.start..start + index + signs.end));
        }
    }
    unclosed
}

fn opening(line: &str) -> Option<Range<usize>> {
    let rest = line.trim_start_matches(PREFIX);
    let info = rest.trim_start_matches(rest.chars().next().filter(|sign| matches!(sign, '`' | '~'))?);
    let signs = line.len() - rest.len()..line.len() - info.len();
    // A line with more backticks outside a quoted title is a code span, and opens no fence.
    (signs.len() >= 3 && !info.split('"').step_by(2).any(|bare| bare.contains(['`', '~']))).then_some(signs)
}

pub fn split_prefix(line: &str, columns: usize) -> (&str, &str) {
    let mut column = 0;
    let in_prefix = |byte: &u8| {
        let is_inside = column < columns && PREFIX.contains(&char::from(*byte));
        column = next_column(column, *byte);
        is_inside
    };
    line.split_at(line.bytes().take_while(in_prefix).count())
}
