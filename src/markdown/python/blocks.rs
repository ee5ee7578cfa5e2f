//! Builds the tree of blocks from lines.

use std::ops::Range;

use super::definitions::{self, Definitions};
use super::extensions::Extensions;
use super::fences::{self, Found};
use super::line::{self, Line, TAB};
use super::mapped::Mapped;
use super::scan::Held;
use super::table::Table;
use super::tree::{self, Part, Role};
use super::{lists, slashes};
use crate::diagnostic::Result;
use crate::markdown::limits;
use crate::markdown::marker::Marker;
use crate::markdown::source::Source;

pub struct Parser<'t> {
    pub source: &'t Source,
    /// The page with line feeds, before it was expanded.
    pub typed: &'t str,
    pub text: &'t Mapped,
    pub extensions: &'t Extensions,
    pub fences: Vec<Found>,
    pub held: Vec<Held<'t>>,
    pub definitions: Definitions,
    /// Where a comment would not end, so that the search is not made again.
    pub unclosed_comments: Range<usize>,
    pub figures: usize,
    pub tables: usize,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Blocks,
    /// The lines that follow an item's marker, which still have their indentation.
    Item {
        is_tight: bool,
    },
}

impl<'t> Parser<'t> {
    pub fn new(source: &'t Source, typed: &'t str, text: &'t Mapped, extensions: &'t Extensions) -> Self {
        Self {
            source,
            typed,
            text,
            extensions,
            fences: fences::find(text.as_str()),
            held: Vec::new(),
            definitions: Definitions::default(),
            unclosed_comments: 0..0,
            figures: 0,
            tables: 0,
            depth: 0,
        }
    }

    pub fn page(&mut self) -> Result<Vec<Part<'t>>> {
        let lines = self.scan(0..self.text.as_str().len())?;
        let mut parts = Vec::new();
        self.blocks(&mut parts, &lines, Flow::Blocks)?;
        Ok(parts)
    }

    /// Runs `parse` one level further in, for what starts at `index`.
    pub fn nested<T>(&mut self, index: usize, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > limits::NESTING {
            return Err(limits::too_deep(self.source, self.text.offset(index)));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn blocks(&mut self, parent: &mut Vec<Part<'t>>, mut lines: &[Line<'t>], flow: Flow) -> Result<()> {
        self.nested(lines.first().map_or(0, |line| line.index), |parser| {
            while let Some(first) = lines.first() {
                let used = if first.is_blank() { 1 } else { parser.block(parent, lines, flow)? };
                lines = &lines[used..];
            }
            Ok(())
        })
    }

    /// Adds the block that `lines` start with, and returns how many of them it took.
    fn block(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>], flow: Flow) -> Result<usize> {
        let first = lines[0];
        if let Some(used) = self.continuation(parent, lines, flow)? {
            return Ok(used);
        }
        if first.indent >= TAB {
            let code = line::run(lines, |line| line.is_blank() || line.indent >= TAB);
            parent.push(Part::Code(self.indented_code(code), first.index));
            return Ok(code.len());
        }
        if let Some(marker) = marker(&first) {
            tree::push_box(parent, marker, first.index, None);
            return Ok(1);
        }
        if let Some(used) = self.slash_block(parent, lines)? {
            return Ok(used);
        }
        if let Some((part, used)) = self.leaf(lines) {
            parent.push(part);
            return Ok(used);
        }
        if lists::item(&first).is_some() {
            return self.list(parent, up_to_break(lines));
        }
        if first.text.starts_with('>') {
            let quoted: Vec<Line> = up_to_break(lines).iter().map(unquoted).collect();
            self.blocks(tree::last_or_new(parent, Role::Quote, |last| *last == Role::Quote), &quoted, Flow::Blocks)?;
            return Ok(quoted.len());
        }
        if let Some(used) = self.definition(parent, lines)? {
            return Ok(used);
        }
        if let Some(used) = self.description(parent, lines)? {
            return Ok(used);
        }
        let paragraph = line::run(lines, |line| !self.ends_paragraph(line)).to_vec();
        let used = paragraph.len();
        parent.push(if flow == (Flow::Item { is_tight: true }) { Part::Text } else { Part::Paragraph }(paragraph));
        Ok(used)
    }

    /// Gives indented lines to the box or list before them.
    fn continuation(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>], flow: Flow) -> Result<Option<usize>> {
        let (indent, list_indent) = (lines[0].indent, self.list_indent());
        let last = match parent.last_mut() {
            Some(Part::Container(Role::Tabs, tabs)) => tabs.last_mut(),
            last => last,
        };
        match last {
            Some(Part::Container(Role::Box { is_closed: false, .. }, content)) if indent >= TAB => {
                let lines = line::run(lines, |line| line.is_blank() || line.indent >= TAB);
                self.blocks(content, &line::dedented(lines, TAB), Flow::Blocks)?;
                Ok(Some(lines.len()))
            }
            Some(list) if list.is_list() && indent >= list_indent => self.continue_item(list, lines).map(Some),
            _ if flow != Flow::Blocks && indent >= list_indent => {
                self.blocks(parent, &line::dedented(lines, list_indent), Flow::Blocks)?;
                Ok(Some(lines.len()))
            }
            _ => Ok(None),
        }
    }

    /// A block that holds no others and is no paragraph, with the number of its lines.
    fn leaf(&self, lines: &[Line<'t>]) -> Option<(Part<'t>, usize)> {
        let first = lines[0];
        if first.held.is_some() {
            return None;
        }
        if self.extensions.math && ["$$", "\\[", "\\begin{"].iter().any(|opening| first.text.starts_with(opening)) {
            let math = line::run(lines, |line| !line.is_blank());
            return Some((Part::Paragraph(math.to_vec()), math.len()));
        }
        if let Some((table, used)) = Table::parse(lines) {
            return Some((Part::Table(table), used));
        }
        if is_heading(&first) {
            let level = first.text.bytes().take(6).take_while(|byte| *byte == b'#').count();
            let title = first.content(level);
            let bare = title.text.trim_end_matches('#');
            let text = if bare.ends_with('\\') { title.text } else { bare };
            return Some((Part::Heading(level as u8, Line { text, ..title }), 1));
        }
        let underline =
            lines.get(1).filter(|line| line.indent == 0 && !line.is_blank()).map(|line| line.text.trim_end());
        for (level, sign) in [(1, b'='), (2, b'-')] {
            if underline.is_some_and(|line| line.bytes().all(|byte| byte == sign)) {
                return Some((Part::Heading(level, first), 2));
            }
        }
        is_rule(&first).then(|| (Part::tag("hr", Vec::new()), 1))
    }

    /// Unlike in CommonMark, a list cannot start here.
    fn ends_paragraph(&self, line: &Line) -> bool {
        is_break(line)
            || (line.indent < TAB && line.text.starts_with('>'))
            || definitions::starts(line, self.extensions)
            || (self.extensions.definition_lists && lists::is_description(line))
    }

    fn indented_code(&self, lines: &[Line]) -> String {
        let mut code = String::new();
        for line in lines {
            let indent = line.indent.saturating_sub(TAB);
            let Some(held) = line.held else {
                code.extend([&" ".repeat(indent), line.text, "\n"]);
                continue;
            };
            let typed = &self.text.as_str()[self.held[held].range.clone()];
            let typed: Vec<Line> = typed.lines().map(|line| Line::new(line, 0)).collect();
            for inner in &typed {
                code.extend([&" ".repeat((inner.indent + indent).saturating_sub(typed[0].indent)), inner.text, "\n"]);
            }
        }
        code.truncate(code.trim_end().len());
        code + "\n"
    }
}

/// The lines up to one that ends any block.
pub fn up_to_break<'l, 't>(lines: &'l [Line<'t>]) -> &'l [Line<'t>] {
    line::run(lines, |line| !is_break(line))
}

pub fn is_break(line: &Line) -> bool {
    line.is_blank() || is_heading(line) || is_rule(line) || marker(line).is_some() || slashes::opens(line)
}

fn marker(line: &Line) -> Option<Marker> {
    (line.indent == 0 && line.text.starts_with(['!', '?', '='])).then(|| Marker::parse(line.text)).flatten()
}

/// No space need follow the `#`.
fn is_heading(line: &Line) -> bool {
    line.indent == 0 && line.text.starts_with('#')
}

fn is_rule(line: &Line) -> bool {
    let Some(sign @ (b'-' | b'_' | b'*')) = line.text.bytes().next() else { return false };
    line.indent < TAB
        && line.text.bytes().all(|byte| byte == sign || byte == b' ')
        && line.text.matches(char::from(sign)).count() >= 3
}

fn unquoted<'t>(line: &Line<'t>) -> Line<'t> {
    if line.indent < TAB && line.text.starts_with('>') { line.after(1).dedented(1) } else { *line }
}
