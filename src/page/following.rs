//! Finds what follows a directive inside the same list item, quote, box or cell.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::below::Below;
use super::lines::{expand_tabs, line_at, lines_below, margin};
use super::markup::Within;
use super::parsed::Parsed;
use super::table::{Kind, Table};
use super::{Block, Format, addressed};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// The margin of a line, with the markers of the items that it opens.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:[ \t>]|(?:[-+*•:]|(?:[0-9]+|#)[.)])[ \t])*"));
/// These show nothing, and name or style the block below them.
pub(super) static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(?:\.\. +(?:_.*:|(?:rst-class|class|cssclass|tabularcolumns)::.*)|\(\S+\)=|\{[.#:][^{}]*\}|<(?:div|center|figure)\b[^<>]*>)\s*$",
    )
});
pub(super) static WRAPPER: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:\.\. +table::|[`:~]{3,} *\{table\})"));
/// A line that opens or closes a block which is no paragraph.
static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"^(?:#+(?:\s|$)|##|\.\.(?:\s|$)|```|~~~|:::|///|!!!|\?\?\?|===[+!]* +"|</(?:div|details|t[dhr]|Tab))"#)
});

impl Parsed {
    /// `directive` is the span of a comment among the blocks.
    pub fn below(&self, directive: &Range<usize>) -> Below {
        let page = self.source.text.as_str();
        let format = self.format.in_part(page[directive.clone()].starts_with(".."));
        let (directive, within) = (directive.clone(), Within::Prose);
        let mut below = Below { table: None, paragraph: None, directive, format, within, spot: None, next: None };
        let (start, end) = (below.directive.start, below.directive.end);
        let around =
            self.tables.iter().filter(|table| table.span.contains(&start)).max_by_key(|table| table.span.start);
        if let Some(table) = around.filter(|table| !matches!(table.kind, Kind::List { .. })) {
            below.within = within_of(table);
            below.paragraph = self.rest_of_cell(table, end);
            return below;
        }
        let line = line_at(page, start);
        let markers = MARKERS.find(&page[line.start..start]).map_or("", |found| found.as_str());
        let prefix = markers.replace(|sign| !matches!(sign, '>' | '\t'), " ");
        let line_end = line_at(page, end).end;
        let is_alone = markers.len() == start - line.start && page[end..line_end].trim().is_empty();
        below.spot = is_alone.then(|| (line_end, prefix.clone()));
        let container = Container::of(&prefix, format);
        below.next = self.next(end, &container);
        if let Some(next) = &below.next {
            below.table = self.table_at(next).cloned();
            below.paragraph = below.table.is_none().then(|| self.paragraph(next, &container)).flatten();
        }
        // Words are for a new table or for the paragraph, whichever the directive asks for.
        below.within = below.table.as_ref().map_or(Within::Prose, within_of);
        if below.table.is_none() && self.comments_from(start).next().is_some_and(|(text, _)| writes_block(text)) {
            below.within = Within::PipeCell;
        }
        below
    }

    fn comments_from(&self, offset: usize) -> impl Iterator<Item = (&str, &Range<usize>)> {
        let file = self.source.end_of_file(offset);
        let comments = self.blocks.iter().filter_map(|block| match block {
            Block::Comment { text, span } => Some((text.as_str(), span)),
            _ => None,
        });
        comments.filter(move |(_, span)| (offset..file).contains(&span.start))
    }

    /// The first text after `offset` that is no comment or label, up to the end of its line.
    fn next(&self, mut offset: usize, container: &Container) -> Option<Range<usize>> {
        let page = self.source.text.as_str();
        let mut comments = self.comments_from(offset).peekable();
        let file = self.source.end_of_file(offset);
        loop {
            let mut rest = trimmed(page, offset..line_at(page, offset).end);
            if rest.is_empty() {
                let mut lines = lines_below(page, offset).take_while(|line| line.start < file);
                let line = lines.find(|line| !container.is_gap(&page[line.clone()]))?;
                rest = container.content(page, &line)?;
            }
            offset = match comments.next_if(|(_, span)| span.start <= rest.start) {
                Some((text, _)) if writes_block(text) => return None,
                Some((_, span)) => span.end.max(offset),
                None if LABEL.is_match(&page[rest.clone()]) => rest.end,
                None => return Some(rest),
            };
        }
    }

    fn table_at(&self, next: &Range<usize>) -> Option<&Table> {
        let later = self.tables.iter().filter(|table| table.span.start >= next.start);
        let first = later.min_by_key(|table| table.span.start)?;
        let before = &self.source.text[next.start..first.span.start];
        (before.is_empty() || WRAPPER.is_match(before) || LABEL.is_match(before)).then_some(first)
    }

    fn paragraph(&self, first: &Range<usize>, container: &Container) -> Option<Range<usize>> {
        let page = self.source.text.as_str();
        let mut prose =
            self.prose.iter().skip_while(|piece| piece.end <= first.start || piece.start >= first.end).peekable();
        let mut is_prose = |line: &Range<usize>| {
            let pieces = std::iter::from_fn(|| prose.next_if(|piece| piece.start < line.end)).count();
            pieces > 0 && !BLOCK.is_match(&page[line.clone()])
        };
        if !is_prose(first) || is_rule(&page[first.clone()]) {
            return None;
        }
        let is_item = |line: &Range<usize>| MARKERS.find(&page[line.clone()]).is_some_and(|found| !found.is_empty());
        let (mut end, mut has_gap) = (first.end, false);
        let tables = self.tables.iter().map(|table| table.span.start).filter(|start| *start > first.start);
        let limit = tables.min().unwrap_or(usize::MAX).min(self.source.end_of_file(first.start));
        for line in lines_below(page, first.end).take_while(|line| line.end <= limit) {
            if container.is_gap(&page[line.clone()]) {
                has_gap = true;
                continue;
            }
            let Some(content) = container.content(page, &line) else { break };
            if is_rule(&page[content.clone()]) && !has_gap && end == first.end {
                return None;
            }
            let goes_on = is_item(first) && (is_item(&content) || container.is_deeper(&page[line]));
            if has_gap && !goes_on || !is_prose(&content) {
                break;
            }
            (end, has_gap) = (content.end, false);
        }
        self.up_to_directive(first.start..end)
    }

    fn rest_of_cell(&self, table: &Table, mut offset: usize) -> Option<Range<usize>> {
        // In a table that is drawn, longer words would move the walls.
        let mut cells = table.rows.iter().flatten().filter(|_| matches!(table.kind, Kind::Pipe { .. } | Kind::Html));
        let end = cells.find(|cell| cell.room.contains(&(offset - 1)))?.extent().end;
        for (_, span) in self.comments_from(offset).take_while(|(_, span)| span.end <= end) {
            if !self.source.text.get(offset..span.start)?.trim().is_empty() {
                break;
            }
            offset = span.end;
        }
        self.up_to_directive(offset..end.max(offset))
    }

    /// Another directive may quote the very words that this one is about.
    fn up_to_directive(&self, span: Range<usize>) -> Option<Range<usize>> {
        let other = self.comments_from(span.start).find(|(text, _)| addressed(text).is_some());
        let end = other.map_or(span.end, |(_, other)| other.start.clamp(span.start, span.end));
        Some(trimmed(&self.source.text, span.start..end)).filter(|span| !span.is_empty())
    }
}

/// The block around a directive, as the margin of its line shows it.
struct Container {
    quotes: usize,
    column: usize,
    tab: usize,
}

impl Container {
    fn of(prefix: &str, format: Format) -> Self {
        let tab = if format == Format::Rst { 8 } else { 4 };
        Self { quotes: prefix.matches('>').count(), column: expand_tabs(prefix, 0, tab).len(), tab }
    }

    fn is_gap(&self, line: &str) -> bool {
        margin(line).len() == line.trim_end().len().max(margin(line).len()) && line.matches('>').count() >= self.quotes
    }

    /// The text of a line, if that is inside the block. No block is indented by a single space.
    fn content(&self, page: &str, line: &Range<usize>) -> Option<Range<usize>> {
        let margin = margin(&page[line.clone()]);
        let is_inside = margin.matches('>').count() == self.quotes && self.column <= self.column_of(margin) + 1;
        Some(trimmed(page, line.start + margin.len()..line.end)).filter(|content| is_inside && !content.is_empty())
    }

    fn is_deeper(&self, line: &str) -> bool {
        self.column_of(margin(line)) > self.column + 1
    }

    fn column_of(&self, margin: &str) -> usize {
        expand_tabs(margin, 0, self.tab).len()
    }
}

fn within_of(table: &Table) -> Within {
    match table.kind {
        Kind::Pipe { .. } => Within::PipeCell,
        Kind::Html => Within::HtmlCell,
        _ => Within::Prose,
    }
}

/// Whether a comment is a directive that owns the block below it.
fn writes_block(comment: &str) -> bool {
    matches!(addressed(comment).and_then(|words| words.split_whitespace().next()), Some("table" | "output"))
}

/// A rule, or the line below a title.
fn is_rule(text: &str) -> bool {
    let first = text.bytes().next().filter(u8::is_ascii_punctuation);
    text.len() > 1 && text.bytes().all(|byte| Some(byte) == first)
}

fn trimmed(page: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - page[span.clone()].trim_start().len();
    start..start + page[span].trim().len()
}
