//! Finds the place in the page of each line of a fence that pulldown-cmark has read.

use std::ops::Range;

use crate::bytes::find_any;
use crate::markdown::block::FenceLine;
use crate::markdown::listing::Listing;

/// `span` is the whole fence in `text`, and `content` is its lines without their prefixes.
pub fn listing(text: &str, span: Range<usize>, content: &str) -> Listing {
    let line_end = |from: usize| find_any(&text.as_bytes()[from..], *b"\n").map_or(text.len(), |at| from + at + 1);
    let open = run(text, span.clone()).unwrap_or(span.start..span.start);
    let line_start = text[..open.start].rfind('\n').map_or(0, |newline| newline + 1);
    let mut position = line_end(open.end);
    let info = &text[open.end..position];
    let (mut lines, mut rest) = (Vec::with_capacity(content.len() / 24), content);
    while !rest.is_empty() {
        let line = &rest[..find_any(rest.as_bytes(), *b"\n").unwrap_or(rest.len())];
        rest = rest.get(line.len() + 1..).unwrap_or_default();
        let span = position..line_end(position);
        position = span.end;
        lines.push(FenceLine { text: line.to_owned(), span, included: false });
    }
    Listing::new(&text[line_start..open.start], open, info, lines, run(text, position..span.end))
}

/// Returns the first run of backticks or tildes `within` the text.
fn run(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    let start = within.start + text.get(within)?.find(['`', '~'])?;
    let sign = text.as_bytes()[start];
    Some(start..start + text[start..].bytes().take_while(|byte| *byte == sign).count())
}
