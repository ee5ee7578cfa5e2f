//! Builds the tree of blocks from lines. The readers of blocks that hold blocks call each other, so they share this file.

use super::breaks::{indented_blocks, is_break, is_description, is_heading, is_rule, marker, up_to_break};
use super::definitions;
use super::line::{self, Line, TAB};
use super::parser::{Flow, Parser};
use super::table::Table;
use super::tree::{self, Part, Role};
use crate::diagnostic::Result;
use crate::markdown::node::{Element, Kind};

impl<'t> Parser<'t> {
    /// Adds the blocks of `lines`, which are the content of a page, an a quote or a box.
    fn blocks(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>], flow: Flow) -> Result<()> {
        self.nested(lines.first().map_or(0, |line| line.index), |parser| parser.more_blocks(parent, lines, flow))
    }

    /// Adds blocks at the current level of nesting.
    pub fn more_blocks(&mut self, parent: &mut Vec<Part<'t>>, mut lines: &[Line<'t>], flow: Flow) -> Result<()> {
        while let Some(first) = lines.first() {
            let used = if first.is_blank() { 1 } else { self.block(parent, lines, flow)? };
            lines = &lines[used..];
        }
        Ok(())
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
        if let Some(block) = self.slash_block(lines) {
            let mut content = Vec::new();
            self.blocks(&mut content, block.body, Flow::Blocks)?;
            self.push_slash_block(parent, &block, content);
            return Ok(block.length);
        }
        if let Some((part, used)) = self.leaf(lines) {
            parent.push(part);
            return Ok(used);
        }
        if item(&first).is_some() {
            return self.list(parent, up_to_break(lines));
        }
        if first.text.starts_with('>') {
            let quoted: Vec<Line> = up_to_break(lines).iter().map(unquoted).collect();
            self.blocks(tree::last_or_new(parent, Role::Quote, |last| *last == Role::Quote), &quoted, Flow::Blocks)?;
            return Ok(quoted.len());
        }
        if let Some((label, note)) = definitions::footnote(lines, self.extensions) {
            let mut parts = Vec::new();
            self.blocks(&mut parts, &note, Flow::Blocks)?;
            self.definitions.footnotes.insert(label.to_owned());
            parent.push(Part::Container(Role::Element(Element::new(Kind::Footnote(label.to_owned()), 0)), parts));
            return Ok(note.len());
        }
        if let Some(used) = self.definitions.read(lines, self.extensions) {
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

    /// Reads a list. `lines` start with an and hold no blank line. Content nests by a fixed indentation, whatever
    /// the width of the marker.
    fn list(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>]) -> Result<usize> {
        let is_sane = self.extensions.sane_lists;
        let role = match item(&lines[0]) {
            Some((Role::Numbers { .. }, _)) if !is_sane => Role::Numbers { first: 1 },
            first => first.map_or(Role::Bullets, |(role, _)| role),
        };
        let fits = |other: &Role| match (other, &role) {
            (Role::Bullets, Role::Bullets) | (Role::Numbers { .. }, Role::Numbers { .. }) => true,
            (other, _) => !is_sane && matches!(other, Role::Bullets | Role::Numbers { .. }),
        };
        let items = tree::last_or_new(parent, role.clone(), fits);
        // After a blank line, the items on both sides of it get paragraphs.
        let mut is_tight = items.last_mut().map(Part::loosen).is_none();
        let step = self.list_indent();
        let starts_item = |line: &Line| line.indent < step && item(line).is_some_and(|(role, _)| fits(&role));
        let starts_sublist = |line: &Line| (step..step * 2).contains(&line.indent) && item(line).is_some();
        let mut rest = lines;
        while let Some((_, content)) = rest.first().and_then(item) {
            let whole = line::run(rest, |line| !starts_item(line));
            let (own, sublist) = whole.split_at(line::run(whole, |line| !starts_sublist(line)).len());
            let mut parts = Vec::new();
            self.blocks(&mut parts, &[&[content], &own[1..]].concat(), Flow::Item { is_tight })?;
            self.blocks(&mut parts, &line::dedented(sublist, step), Flow::Blocks)?;
            items.push(Part::Container(Role::Item, parts));
            (rest, is_tight) = (&rest[whole.len()..], true);
        }
        Ok(lines.len())
    }

    /// Adds indented blocks to the last item of `list`.
    fn continue_item(&mut self, list: &mut Part<'t>, lines: &[Line<'t>]) -> Result<usize> {
        let lines = line::dedented(indented_blocks(lines, self.list_indent(), is_break), self.list_indent());
        if let Some(item) = list.parts_mut().and_then(|items| items.last_mut()) {
            let has_sublist = item.parts_mut().and_then(|parts| parts.last()).is_some_and(Part::is_list);
            if !has_sublist || lines[0].indent < self.list_indent() {
                item.loosen();
            }
            if let Some(parts) = item.parts_mut() {
                self.blocks(parts, &lines, Flow::Blocks)?;
            }
        }
        Ok(lines.len())
    }

    /// Reads a `: description`. The lines of a paragraph before it become its terms. After any other block, such as a
    /// heading, it has no term.
    fn description(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>]) -> Result<Option<usize>> {
        if !self.extensions.definition_lists || !is_description(&lines[0]) {
            return Ok(None);
        }
        let terms = match parent.last_mut() {
            Some(Part::Paragraph(terms) | Part::Text(terms)) => std::mem::take(terms),
            Some(_) => Vec::new(),
            None => return Ok(None),
        };
        parent.pop_if(|_| !terms.is_empty());
        let is_tight = terms.last().is_none_or(|term| {
            let between = self.text.as_str().get(term.index..lines[0].index).unwrap_or_default();
            between.matches('\n').count() == 1
        });
        let mut own = line::run(lines, |line| !is_break(line) && !is_description(line));
        if own.len() > 1 && own[own.len() - 1].indent < TAB && lines.get(own.len()).is_some_and(is_description) {
            own = &own[..own.len() - 1];
        }
        let mut parts = Vec::new();
        self.blocks(
            &mut parts,
            &[vec![own[0].content(1)], line::dedented(&own[1..], TAB)].concat(),
            Flow::Item { is_tight },
        )?;
        let list = tree::last_or_new(parent, Role::Definitions, |last| *last == Role::Definitions);
        list.extend(terms.into_iter().map(|term| Part::tag("dt", vec![Part::Text(vec![term])])));
        list.push(Part::tag("dd", parts));
        Ok(Some(own.len()))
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
            || (self.extensions.definition_lists && is_description(line))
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

/// Returns the kind of list that `line` is an item of, and its content.
fn item<'t>(line: &Line<'t>) -> Option<(Role, Line<'t>)> {
    let digits = line.text.bytes().take_while(u8::is_ascii_digit).count();
    let role = match (digits, line.text.as_bytes().get(digits)?) {
        (0, b'*' | b'+' | b'-') => Role::Bullets,
        (1.., b'.') => Role::Numbers { first: line.text[..digits].parse().unwrap_or(1) },
        _ => return None,
    };
    line.text[digits + 1..].starts_with([' ', '\t']).then(|| (role, line.content(digits + 1)))
}

fn unquoted<'t>(line: &Line<'t>) -> Line<'t> {
    if line.indent < TAB && line.text.starts_with('>') { line.after(1).dedented(1) } else { *line }
}
