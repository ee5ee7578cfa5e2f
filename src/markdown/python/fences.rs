//! Finds fences as PyMdown's SuperFences does: at any indentation, before any other block is known.

use std::ops::Range;

use super::blocks::Parser;
use super::include::escape;
use super::line::{next_column, width};
use super::mapped;
use crate::markdown::block::FenceLine;
use crate::markdown::line_ends::without_line_end;
use crate::markdown::listing::Listing;

const PREFIX: [char; 3] = [' ', '\t', '>'];

/// Ranges of the expanded page.
#[derive(Clone, Debug)]
pub struct Found {
    /// From the start of the opening line to past the end of the closing one.
    pub whole: Range<usize>,
    open: Range<usize>,
    close: Range<usize>,
}

/// A fence ends at the same run of signs in the same column. If a line is indented less before that, it is none.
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
    // Backticks outside a quoted title make it a code span.
    (signs.len() >= 3 && !info.split('"').step_by(2).any(|bare| bare.contains(['`', '~']))).then_some(signs)
}

fn split_prefix(line: &str, columns: usize) -> (&str, &str) {
    let mut column = 0;
    let in_prefix = |byte: &u8| {
        let is_inside = column < columns && PREFIX.contains(&char::from(*byte));
        column = next_column(column, *byte);
        is_inside
    };
    line.split_at(line.bytes().take_while(in_prefix).count())
}

impl Parser<'_> {
    pub fn listing(&self, found: &Found) -> Listing {
        let text = self.text.as_str();
        let prefix = &text[found.whole.start..found.open.start];
        let columns = width(prefix);
        let mut lines: Vec<(usize, &str)> = mapped::lines(&text[found.whole.clone()]).collect();
        lines.pop();
        let info = &lines[0].1[found.open.end - found.whole.start..];
        let mut span = 0..0;
        let content = lines[1..].iter().map(|(start, line)| {
            let offset = self.text.offset(found.whole.start + start);
            if !span.contains(&offset) {
                span = self.page_line(offset);
            }
            let (typed, line) = (without_line_end(&self.typed[span.clone()]), without_line_end(line));
            let (own_prefix, rest) = split_prefix(line, columns);
            let is_own = self.text.is_own(found.whole.start + start)
                && (typed == line
                    || escape(rest, self.extensions).is_some_and(|escaped| own_prefix.to_owned() + &escaped == typed));
            let text = " ".repeat(width(own_prefix).saturating_sub(columns)) + rest;
            FenceLine { text, span: span.clone(), included: !is_own }
        });
        // A fence that an include brought has no signs in the page.
        let place = |signs: &Range<usize>| {
            let span = self.text.span(signs.clone());
            if self.source.text.get(span.clone()) == Some(&text[signs.clone()]) { span } else { span.start..span.start }
        };
        Listing::new(prefix, place(&found.open), info, content.collect(), Some(place(&found.close)))
    }

    /// The whole line of the page that holds `offset`.
    fn page_line(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.typed.as_bytes().split_at(offset);
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        start..offset + memchr::memchr(b'\n', after).map_or(after.len(), |newline| newline + 1)
    }
}
