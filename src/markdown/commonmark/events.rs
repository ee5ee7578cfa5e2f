//! Runs pulldown-cmark with GitHub's extensions.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// The events of `text` from the offset `start`. Their spans count from the start of `text`.
pub fn events(text: &str, start: usize) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let events = Parser::new_ext(&text[start..], OPTIONS).into_offset_iter();
    events.map(move |(event, span)| (event, span.start + start..span.end + start))
}
