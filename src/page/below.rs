//! The table, paragraph or picture that a directive is about, and the edits that write one.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::lines::{appended, line_at, lines_below, margin, newline};
use super::markup::{self, Piece, Within};
use super::table::write::{self, Objection};
use super::table::{Kind, Refusal, Row, Table};
use super::{Edit, Format, Source};
use crate::diagnostic::{Diagnostic, Result};

const NO_ROOM: Refusal = Refusal {
    cause: "its directive stands in a line of text or in a cell",
    help: "put the directive on a line of its own",
};

/// Where a table or a paragraph stands, or would be written.
#[derive(Clone, Debug)]
pub struct Below {
    pub table: Option<Table>,
    /// It ends before any other directive.
    pub paragraph: Option<Range<usize>>,
    pub(super) directive: Range<usize>,
    /// That of this part of the page.
    pub(super) format: Format,
    pub(super) within: Within,
    /// Where a new block goes, and what its lines start with. A directive inside a line has no such place.
    pub(super) spot: Option<(usize, String)>,
    /// The first line of whatever follows the directive.
    pub(super) next: Option<Range<usize>>,
}

impl Below {
    /// What a reader sees of `markup`, if it stands here.
    pub fn plain(&self, markup: &str) -> String {
        super::table::plain::of(markup, self.format == Format::Rst)
    }

    /// Mark-up for a cell of this table or of a new one, or for words of this paragraph. It is one trimmed line.
    pub fn markup(&self, pieces: &[Piece]) -> String {
        markup::written(pieces, self.format, self.within)
    }

    /// Python-Markdown takes a comment inside a box, a list or a quote for text. A table that touches it is text too.
    pub fn breaks_table(&self, source: &Source) -> bool {
        let (page, directive) = (source.text.as_str(), &self.directive);
        let before = &page[line_at(page, directive.start).start..directive.start];
        let touches = |table: &Table| {
            let between = lines_below(page, directive.end).take_while(|line| line.end < table.span.start);
            matches!(table.kind, Kind::Pipe { code_hides_bars: true, .. })
                && between.map(|line| &page[line]).all(|line| margin(line).len() < line.len())
        };
        !"   ".starts_with(before) && self.table.as_ref().is_some_and(touches)
    }

    /// The edits that give the table these rows, or that write a new one. The first row holds the headings.
    pub fn table_edits(&self, source: &Source, rows: &[Row]) -> Result<Vec<Edit>> {
        let edits = match &self.table {
            Some(table) => write::edits(&source.text, self.next.as_ref().unwrap_or(&table.span).start, table, rows),
            None => write::new(rows, self.format, &self.directive)
                .and_then(|lines| Ok(vec![self.block(&source.text, lines).ok_or((self.directive.clone(), NO_ROOM))?])),
        };
        edits.map_err(|(span, Refusal { cause, help }): Objection| {
            Diagnostic::error(format!("cannot write this table: {cause}")).at(source.place(span)).help(help)
        })
    }

    /// The paths of the pictures that the page shows right below the directive.
    pub fn pictures(&self, source: &Source) -> Vec<String> {
        static TARGET: LazyLock<Regex> = LazyLock::new(|| {
            let directive = r"(?:(?:image|figure)::|\{(?:image|figure)\}) +(.*\S)";
            Regex::new(&format!(r#"!\[(?:[^\]\\]|\\.)*\]\(<?([^\s)>]+)|\bsrc=[^"']*["']([^"']+)|{directive}"#)).unwrap()
        });
        let shown = self.paragraph.clone().or(self.next.clone()).map_or("", |span| &source.text[span]);
        let targets = TARGET.captures_iter(shown).filter_map(|found| found.iter().skip(1).flatten().next());
        let path = |target: &str| match target.trim_start_matches("./").replace("\\ ", " ") {
            path if self.format == Format::Rst => path,
            url => percent_decode_str(&url).decode_utf8_lossy().into_owned(),
        };
        targets.map(|target| path(target.as_str())).collect()
    }

    /// Where the lines end that [`Self::image_edits`] has written.
    pub fn end_of_picture(&self, source: &Source) -> Option<usize> {
        let end = self.next.as_ref()?.end;
        let alt = lines_below(&source.text, end).next();
        Some(alt.filter(|line| source.text[line.clone()].trim_start().starts_with(":alt:")).map_or(end, |alt| alt.end))
    }

    /// The edits that put a picture below the directive. There are none if the page already shows it there.
    pub fn image_edits(&self, source: &Source, path: &str, alt: &str) -> Vec<Edit> {
        if self.pictures(source).iter().any(|shown| shown == path.trim_start_matches("./")) {
            return Vec::new();
        }
        let (lines, end) = (markup::image(path, alt, self.format), self.directive.end);
        let inline = (self.format != Format::Rst).then(|| (end..end, format!(" {}", lines[0])));
        self.block(&source.text, lines).or(inline).into_iter().collect()
    }

    /// Puts `lines` right below the directive, between blank lines.
    fn block(&self, page: &str, lines: Vec<String>) -> Option<Edit> {
        let (at, prefix) = self.spot.as_ref()?;
        let has_gap = lines_below(page, *at).next().is_none_or(|line| margin(&page[line.clone()]).len() == line.len());
        let lines = [String::new()].into_iter().chain(lines).chain((!has_gap).then(String::new));
        Some((*at..*at, appended(lines, prefix, newline(page, *at))))
    }
}
