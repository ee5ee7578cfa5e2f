//! Reads the lines of a fence, and finds the place of each in the page as it was typed.

use std::ops::Range;

use super::fences::{Found, split_prefix};
use super::include::escape;
use super::line::width;
use super::mapped;
use super::parser::Parser;
use crate::markdown::block::FenceLine;
use crate::markdown::listing::Listing;
use crate::markdown::source::without_line_end;

impl Parser<'_> {
    pub fn listing(&self, found: &Found) -> Listing {
        let text = self.text.as_str();
        let prefix = &text[found.whole.start..found.open.start];
        let columns = width(prefix);
        let mut lines: Vec<(usize, &str)> = mapped::lines(&text[found.whole.clone()]).collect();
        lines.pop();
        let info = &lines[0].1[found.open.end - found.whole.start..];
        let (source, open, mut span) = (self.source, self.text.offset(found.open.start), 0..0);
        let content = lines[1..].iter().map(|(start, line)| {
            let offset = self.text.offset(found.whole.start + start);
            let is_foreign = source.end_of_file(offset) != source.end_of_file(open);
            let offset = match () {
                () if !is_foreign => offset,
                () if source.is_own(open) => source.anchor(offset),
                () => span.start.max(open),
            };
            if !span.contains(&offset) {
                span = self.page_line(offset);
            }
            let (typed, line) = (without_line_end(&self.typed[span.clone()]), without_line_end(line));
            let (own_prefix, rest) = split_prefix(line, columns);
            let is_escaped =
                || escape(rest, self.extensions).is_some_and(|escaped| own_prefix.to_owned() + &escaped == typed);
            let is_own = !is_foreign
                && match source.is_own(open) {
                    true => self.text.is_own(found.whole.start + start) && (typed == line || is_escaped()),
                    false => typed.trim() == line.trim(),
                };
            let text = " ".repeat(width(own_prefix).saturating_sub(columns)) + rest;
            FenceLine { text, span: span.clone(), included: !is_own }
        });
        // The backticks of a fence that Jinja has made are in no file, so their span is empty.
        let place = |signs: &Range<usize>| {
            let span = self.text.span(signs.clone());
            if self.source.text.get(span.clone()) == Some(&text[signs.clone()]) { span } else { span.start..span.start }
        };
        // An include may indent a file's lines.
        let prefix = if source.is_own(open) { prefix } else { &self.typed[self.page_line(open).start..open] };
        Listing::new(prefix, place(&found.open), info, content.collect(), Some(place(&found.close)))
    }

    /// Returns the whole line of the page that holds `offset`.
    fn page_line(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.typed.as_bytes().split_at(offset);
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        start..offset + memchr::memchr(b'\n', after).map_or(after.len(), |newline| newline + 1)
    }
}
