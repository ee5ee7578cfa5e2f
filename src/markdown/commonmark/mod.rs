//! CommonMark with GitHub's extensions, admonitions, details and tabs.
//!
//! pulldown-cmark knows none of the last three. Their marker lines are overwritten with a list item of the same
//! length, which nests as they do and leaves every offset true.

mod builder;
mod fence;
mod math;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use self::math::Formulas;
use super::document::Document;
use super::marker::Marker;
use super::node::Node;
use super::slug::Slug;
use super::text::{self, TextExtensions};
use crate::diagnostic::Result;

/// An item that holds an empty heading, so that the next line cannot continue a paragraph.
const STAND_IN: &str = "+   #";

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// By the offset of the marker, with the end of its line.
type Markers = BTreeMap<usize, (usize, Marker)>;

/// Fills in the nodes of `document`, whose Markdown is `text` from the offset `start`.
pub fn parse(document: &mut Document, text: &str, start: usize) -> Result<()> {
    let source = document.source;
    let markers = markers(text, start);
    let text = overwritten(text, &markers);
    let mut built = builder::build(source, &text, events(&text, start), &markers, &Formulas::new())?;
    let formulas = math::find(&text, &built.dollars);
    if !formulas.is_empty() {
        let second =
            builder::build(source, &text, events(&math::masked(&text, &formulas), start), &markers, &formulas)?;
        // Beside a stray backtick a mask can become something else, even a fence. The dollars then stay text.
        if second.nodes.iter().filter(|node| matches!(node, Node::Math { .. })).count() == formulas.len() {
            built = second;
        }
    }
    document.nodes = built.nodes;
    text::extend(document, &TextExtensions::github(), &BTreeMap::new());
    Slug::GitHub.name_headings(&mut document.nodes);
    Ok(())
}

fn markers(text: &str, start: usize) -> Markers {
    let mut candidates = candidates(text, start);
    if candidates.is_empty() {
        return candidates;
    }
    // Those in code or HTML open no item, and must stay as they are.
    let trial = overwritten(text, &candidates);
    let headings = events(&trial, start).filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    headings.filter_map(|(_, span)| candidates.remove_entry(&marker_offset(&span)?)).collect()
}

fn events(text: &str, start: usize) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let events = Parser::new_ext(&text[start..], OPTIONS).into_offset_iter();
    events.map(move |(event, span)| (event, span.start + start..span.end + start))
}

/// Where the marker is, if the heading at `span` stands in for one.
fn marker_offset(span: &Range<usize>) -> Option<usize> {
    span.start.checked_sub(STAND_IN.len() - 1)
}

fn candidates(text: &str, start: usize) -> Markers {
    let mut markers = Markers::new();
    let mut position = start;
    while let Some(found) = memchr::memchr3(b'!', b'?', b'=', &text.as_bytes()[position..]) {
        let offset = position + found;
        let end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |end| offset + end);
        position = end;
        let in_front = |c: char| c.is_ascii_digit() || " \t>-+*.)".contains(c);
        let before = text[start..offset].trim_end_matches(in_front);
        if (before.is_empty() || before.ends_with('\n'))
            && end - offset >= STAND_IN.len()
            && let Some(marker) = Marker::parse(&text[offset..end])
        {
            markers.insert(offset, (end, marker));
        }
    }
    markers
}

fn overwritten<'t>(text: &'t str, markers: &Markers) -> Cow<'t, str> {
    if markers.is_empty() {
        return text.into();
    }
    let mut copy = String::with_capacity(text.len());
    for (&start, &(end, _)) in markers {
        copy.extend([&text[copy.len()..start], STAND_IN]);
        copy.extend(std::iter::repeat_n(' ', end - copy.len()));
    }
    copy.push_str(&text[copy.len()..]);
    copy.into()
}
