//! Hides the lines that open admonitions, details and tabs from pulldown-cmark, which does not know them.
//!
//! Each such line is overwritten with a list item of the same length. An item nests as those boxes do, and no offset
//! moves.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::events::events;
use crate::markdown::marker::Marker;

/// This text overwrites a marker. It is a list item with an empty heading, so the next line cannot continue a
/// paragraph.
const STAND_IN: &str = "+   #";

/// Maps the offset of each marker to the end of its line and the marker itself.
pub type Markers = BTreeMap<usize, (usize, Marker)>;

pub fn find(text: &str, start: usize) -> Markers {
    let mut candidates = candidates(text, start);
    if candidates.is_empty() {
        return candidates;
    }
    // A marker inside code or HTML opens no list item, and must not be overwritten.
    let trial = overwritten(text, &candidates);
    let headings = events(&trial, start).filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    headings.filter_map(|(_, span)| candidates.remove_entry(&marker_offset(&span)?)).collect()
}

/// Returns the offset of the marker, if the heading at `span` was written over one.
pub fn marker_offset(span: &Range<usize>) -> Option<usize> {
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

pub fn overwritten<'t>(text: &'t str, markers: &Markers) -> Cow<'t, str> {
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
