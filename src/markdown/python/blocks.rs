//! Builds the tree of blocks from lines.

use super::breaks::{is_break, is_heading, is_rule, marker, up_to_break};
use super::line::{self, Line, TAB};
use super::parser::{Flow, Parser};
use super::table::Table;
use super::tree::{self, Part, Role};
use super::{definitions, lists};
use crate::diagnostic::Result;

impl<'t> Parser<'t> {
    pub fn page(&mut self) -> Result<Vec<Part<'t>>> {
        let lines = self.scan(0..self.text.as_str().len())?;
        let mut parts = Vec::new();
        self.more_blocks(&mut parts, &lines, Flow::Blocks)?;
        Ok(parts)
    }

    /// Adds the block that `lines` start with, and returns how many of them it took.
    pub fn block(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>], flow: Flow) -> Result<usize> {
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
                self.more_blocks(parent, &line::dedented(lines, list_indent), Flow::Blocks)?;
                Ok(Some(lines.len()))
            }
            _ => Ok(None),
        }
    }

    /// Reads a block that holds no other blocks and is no paragraph. Also returns the number of its lines.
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

    /// Returns whether `line` ends a paragraph. Unlike in CommonMark, a list item does not.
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

fn unquoted<'t>(line: &Line<'t>) -> Line<'t> {
    if line.indent < TAB && line.text.starts_with('>') { line.after(1).dedented(1) } else { *line }
}
