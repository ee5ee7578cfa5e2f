//! What a scan has found so far, and the limits that it keeps to.

use std::ops::Range;

use super::line::{self, Line};
use super::substitutions::Substitutions;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::{Layout, NESTING, Spot, too_deep};
use crate::page::{Block, Fence, Format, InlineCode, MOST_WARNINGS, Source, Table, addressed};

/// This counts the lines of a page together with those of the files that it includes.
const MOST_LINES: usize = 500_000;
/// Reading stops at the first misplaced directive, and finding the place of each takes a pass over the page.
const MOST_MISPLACED: usize = 1;

/// Reads lines in a format. The last argument names the directive that holds them, if one does.
pub type Reader = fn(&mut Found, &mut [Line], Format, &str) -> Result<()>;

pub struct Found<'a> {
    /// A page's parts can be in any format, so each format's reader reaches the others through this.
    reader: Reader,
    pub config: &'a Config,
    /// The page as it was given. If it already holds an included file, that text is used in place of the one on disk.
    pub given: &'a Source,
    /// The page, and the files that it has included so far.
    pub source: Source,
    pub format: Format,
    pub blocks: Vec<Block>,
    pub inline_code: Vec<InlineCode>,
    pub prose: Vec<Range<usize>>,
    pub landmarks: Vec<usize>,
    pub tables: Vec<Table>,
    /// Where each `<table>` of JSX starts.
    pub table_tags: Vec<usize>,
    /// The language of a block that names none.
    pub language: String,
    /// The characters that underline titles, with `true` for an overline too, in the order of their first use.
    pub title_styles: Vec<(char, bool)>,
    /// The first of the labels that name whatever comes next. A comment below one would take the name for itself.
    pub label: Option<Spot>,
    /// The files that are being read. Each includes the next.
    pub chain: Vec<String>,
    pub substitutions: Substitutions,
    depth: usize,
    lines: usize,
    misplaced: usize,
    broken: usize,
}

impl<'a> Found<'a> {
    pub fn new(config: &'a Config, given: &'a Source, format: Format, reader: Reader) -> Self {
        Self {
            reader,
            config,
            given,
            source: given.alone(),
            format,
            blocks: Vec::new(),
            inline_code: Vec::new(),
            prose: Vec::new(),
            landmarks: Vec::new(),
            tables: Vec::new(),
            table_tags: Vec::new(),
            broken: 0,
            language: config.sphinx.as_ref().map(|sphinx| sphinx.language.clone()).unwrap_or_default(),
            title_styles: Vec::new(),
            label: None,
            chain: vec![given.path.clone()],
            substitutions: Substitutions::default(),
            depth: 0,
            lines: 0,
            misplaced: 0,
        }
    }

    /// The lines of `text`, which stands at the offset `base`.
    pub fn lines<'t>(&mut self, text: &'t str, base: usize, format: Format) -> Result<Vec<Line<'t>>> {
        let tab = if format == Format::Rst { 8 } else { 4 };
        let lines: Vec<Line> = line::lines(text, base, tab).take(MOST_LINES + 1 - self.lines).collect();
        self.lines += lines.len();
        if self.lines > MOST_LINES {
            let message = format!("this page and the files that it includes pass the limit of {MOST_LINES} lines");
            return Err(self.error(base..base, message).help("split the page, or link to the data as a file"));
        }
        Ok(lines)
    }

    /// Reads the text of a file, which stands at the offset `base`.
    pub fn read_text(&mut self, text: &str, base: usize, format: Format) -> Result<()> {
        let mut lines = self.lines(text, base, format)?;
        let is_rule = |line: &Line| format != Format::Rst && line.indent == 0 && line.text() == "---";
        let front_matter = lines.first().filter(|line| is_rule(line)).and_then(|_| lines[1..].iter().position(is_rule));
        self.read_content(&mut lines[front_matter.map_or(0, |length| length + 2)..], format, "")
    }

    /// Reads the content of the directive `parent`.
    pub fn read_content(&mut self, lines: &mut [Line], format: Format, parent: &str) -> Result<()> {
        (self.reader)(self, lines, format, parent)
    }

    /// Reads the content of a block that starts at `offset`.
    pub fn nested<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= NESTING {
            return Err(too_deep(&self.source, offset));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn push(&mut self, block: Block) {
        self.label = None;
        if matches!(block, Block::Heading { .. } | Block::TabStart { .. } | Block::TabEnd) {
            self.landmarks.push(self.prose.len());
        }
        if block != Block::Prose || self.blocks.last() != Some(&Block::Prose) {
            self.blocks.push(block);
        }
    }

    /// A `code-tab` is a tab and a block at once. The comments above it go into the tab, next to their block.
    pub fn push_code_tab(&mut self, title: String, fence: Fence) {
        let comments = self.blocks.iter().rev().take_while(|block| matches!(block, Block::Comment { .. })).count();
        self.blocks.insert(self.blocks.len() - comments, Block::TabStart { title });
        self.landmarks.push(self.prose.len());
        self.push(Block::Fence(fence));
        self.push(Block::TabEnd);
    }

    /// The layouts of the blocks from the index `first` on.
    pub fn layouts_from(&mut self, first: usize) -> impl Iterator<Item = &mut Layout> {
        self.blocks[first..]
            .iter_mut()
            .filter_map(|block| if let Block::Fence(fence) = block { fence.layout.as_deref_mut() } else { None })
    }

    pub fn comment(&mut self, text: &str, span: Range<usize>) {
        if self.label.is_some() && addressed(text).is_some() {
            self.misplaced(span.clone(), "this directive would take the label above it", "move it above the label");
        }
        // The space keeps a final `-` from being read as a part of `-->`.
        self.push(Block::Comment { text: format!("{text} "), span });
    }

    pub fn note_label(&mut self, line: &Line, is_rst: bool) {
        self.label = Some(self.spot(line, is_rst));
    }

    /// Where the directive goes for a block that starts on `line`.
    pub fn spot(&self, line: &Line, is_rst: bool) -> Spot {
        self.label.clone().unwrap_or_else(|| Spot { offset: line.text_span().start, prefix: line.prefix(), is_rst })
    }

    /// Notes a directive that stands in the wrong place.
    pub fn misplaced(&mut self, span: Range<usize>, message: &str, help: impl Into<String>) {
        if self.misplaced < MOST_MISPLACED {
            self.misplaced += 1;
            self.blocks.push(Block::Misplaced(self.error(span, message).help(help)));
        }
    }

    /// Notes a block that the page's builder cannot show.
    pub fn warn(&mut self, span: Range<usize>, problem: Diagnostic) {
        if self.broken < MOST_WARNINGS {
            let problem = if problem.place.is_some() { problem } else { problem.at(self.source.place(span)) };
            self.broken += 1;
            self.push(Block::Broken(problem));
        } else {
            self.push(Block::Prose);
        }
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source.place(span))
    }
}
