//! The places of a finished page at which a notice can stand: each line of code, row of a table and paragraph.
//!
//! It reads HTML, and not the page's source, so that it serves runbook's theme and every other builder alike.

use std::ops::Range;

use crate::markdown::html::{self, Tag, Token};

/// The most frequent come first.
const INLINE: &[&str] = &[
    "span", "code", "a", "abbr", "b", "bdi", "big", "br", "cite", "del", "dfn", "em", "font", "i", "img", "input",
    "ins", "kbd", "mark", "q", "s", "small", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
];
const EMPTY: &[&str] = &["area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
/// These hold no block, so a notice goes after them.
const CLOSED: &[&str] = &["p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "dt", "summary"];
/// Their text is not the author's, or nothing may stand beside it.
const UNREAD: &[&str] = &["samp", "svg", "math", "nav", "textarea", "label", "button", "caption"];
const UNREAD_CLASSES: &[&str] = &["headerlink", "linenos", "mermaid", "filename", "toc"];
/// Builders put these around a block of code. So do the names that start with `highlight`.
const FRAME_CLASSES: &[&str] = &["guide-step", "runbook-evidence", "literal-block-wrapper", "codehilite"];
/// Sphinx's themes put these around a table, to let it scroll.
const TABLE_CLASSES: &[&str] = &["table-wrapper", "pst-scrollable-table-container"];

#[derive(Default)]
pub struct Spot {
    /// Still escaped.
    pub text: String,
    /// Where the parts of `text` are in the HTML.
    pieces: Vec<Range<usize>>,
    /// The targets of its links.
    pub links: String,
    /// Where in the HTML a notice about it goes.
    pub below: usize,
    /// If that is between the rows of a table, the number of its columns.
    pub columns: Option<usize>,
    /// The outermost table that it is in.
    pub table: Option<Range<usize>>,
}

struct Open<'h> {
    name: &'h str,
    is_unread: bool,
    is_frame: bool,
    is_table: bool,
    /// The number of the first spot in it.
    first_spot: usize,
    cells: usize,
    start: usize,
}

#[derive(Default)]
struct Reader<'h> {
    open: Vec<Open<'h>>,
    spots: Vec<Spot>,
    current: Spot,
}

/// In the order of the page.
pub fn spots(page: &str) -> Vec<Spot> {
    let mut reader = Reader::default();
    for (token, span) in html::tokens(page) {
        match token {
            Token::Text => reader.text(page, span),
            Token::Start(tag) => reader.start(&tag, page[span.clone()].ends_with("/>"), span.start),
            Token::End(name) => reader.end(name, span),
            Token::Program | Token::Comment => {}
        }
    }
    reader.finish_spot(page.len());
    reader.spots
}

impl Spot {
    /// Where a part of `text` is in the HTML. Tags may cut it into several pieces.
    pub fn pieces_of(&self, part: Range<usize>) -> Vec<Range<usize>> {
        let mut start = 0;
        let within = |piece: &Range<usize>| {
            let before = start;
            start += piece.len();
            let (from, to) = (part.start.max(before), part.end.min(start));
            (from < to).then(|| piece.start + from - before..piece.start + to - before)
        };
        self.pieces.iter().filter_map(within).collect()
    }
}

impl<'h> Reader<'h> {
    fn is_inside(&self, name: &str) -> bool {
        self.open.iter().any(|open| open.name == name)
    }

    fn text(&mut self, page: &str, span: Range<usize>) {
        if self.open.last().is_some_and(|open| open.is_unread) {
            return;
        }
        let (is_code, mut start) = (self.is_inside("pre"), span.start);
        for line in page[span].split_inclusive('\n') {
            self.current.text.push_str(line);
            self.current.pieces.push(start..start + line.len());
            start += line.len();
            if is_code && line.ends_with('\n') {
                self.finish_spot(start);
            }
        }
    }

    fn start(&mut self, tag: &Tag<'h>, closes_itself: bool, at: usize) {
        self.boundary(tag.name, at);
        let value = |name| tag.attribute(name).map_or("", |attribute| attribute.value);
        self.current.links.extend(tag.attribute("href").into_iter().flat_map(|href| [href.value, " "]));
        if let Some(row) = self.open.last_mut().filter(|_| tag.is_any(&["td", "th"])) {
            row.cells = row.cells.saturating_add(value("colspan").parse().unwrap_or(1));
        }
        if closes_itself || EMPTY.contains(&tag.name) {
            return;
        }
        let classes = || value("class").split_whitespace();
        let is_unread = self.open.last().is_some_and(|open| open.is_unread)
            || UNREAD.contains(&tag.name)
            || tag.attribute("data-search-exclude").is_some() && !tag.name.starts_with('h')
            || classes().any(|class| UNREAD_CLASSES.contains(&class));
        let is_frame = !INLINE.contains(&tag.name)
            && classes().any(|class| class.starts_with("highlight") || FRAME_CLASSES.contains(&class));
        let is_table = tag.name == "table" || classes().any(|class| TABLE_CLASSES.contains(&class));
        self.open.push(Open {
            is_table,
            name: tag.name,
            is_unread,
            is_frame,
            first_spot: self.spots.len(),
            cells: 0,
            start: at,
        });
    }

    /// An outer element closes later, so it has the last word on where a notice goes.
    fn end(&mut self, name: &str, span: Range<usize>) {
        self.boundary(name, span.start);
        let Some(place) = self.open.iter().rposition(|open| open.name == name) else { return };
        let Open { is_frame, is_table, first_spot, cells, start, .. } = self.open[place];
        self.open.truncate(place);
        if is_table {
            self.spots[first_spot..].iter_mut().for_each(|spot| spot.table = Some(start..span.end));
        }
        if is_frame || name == "tr" || CLOSED.contains(&name) {
            for spot in &mut self.spots[first_spot..] {
                (spot.below, spot.columns) = (span.end, (name == "tr").then_some(cells));
            }
        }
    }

    fn boundary(&mut self, name: &str, at: usize) {
        if INLINE.contains(&name) || name == "samp" {
            return;
        }
        if matches!(name, "td" | "th" | "p") && self.is_inside("tr") {
            // This space is in no piece that is ever marked, but it keeps the offsets in step.
            self.current.text.push(' ');
            self.current.pieces.push(at..at + 1);
        } else {
            self.finish_spot(at);
        }
    }

    fn finish_spot(&mut self, at: usize) {
        let spot = std::mem::take(&mut self.current);
        self.spots.extend((!spot.text.trim().is_empty()).then_some(Spot { below: at, ..spot }));
    }
}
