//! Reads lists and definition lists. Their content nests by a fixed indentation, whatever the width of the marker.

use super::breaks::is_break;
use super::line::{self, Line, TAB};
use super::parser::{Flow, Parser};
use super::tree::{self, Part, Role};
use crate::diagnostic::Result;

/// Returns the kind of list that `line` is an item of, and its content.
pub fn item<'t>(line: &Line<'t>) -> Option<(Role, Line<'t>)> {
    let digits = line.text.bytes().take_while(u8::is_ascii_digit).count();
    let role = match (digits, line.text.as_bytes().get(digits)?) {
        (0, b'*' | b'+' | b'-') => Role::Bullets,
        (1.., b'.') => Role::Numbers { first: line.text[..digits].parse().unwrap_or(1) },
        _ => return None,
    };
    line.text[digits + 1..].starts_with([' ', '\t']).then(|| (role, line.content(digits + 1)))
}

pub fn is_description(line: &Line) -> bool {
    line.indent < TAB && line.text.strip_prefix(':').is_some_and(|rest| rest.starts_with([' ', '\t']))
}

/// Returns the blocks that are indented by `columns`. A block also takes the unindented lines right below it, up to one
/// for which `stops` is true.
pub fn indented_blocks<'l, 't>(lines: &'l [Line<'t>], columns: usize, stops: impl Fn(&Line) -> bool) -> &'l [Line<'t>] {
    let ends =
        |pair: &[Line]| !pair[1].is_blank() && pair[1].indent < columns && (pair[0].is_blank() || stops(&pair[1]));
    &lines[..lines.windows(2).position(ends).map_or(lines.len(), |index| index + 1)]
}

impl<'t> Parser<'t> {
    /// Reads a list. `lines` start with an item, and hold no blank line.
    pub fn list(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>]) -> Result<usize> {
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
    pub fn continue_item(&mut self, list: &mut Part<'t>, lines: &[Line<'t>]) -> Result<usize> {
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
    pub fn description(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>]) -> Result<Option<usize>> {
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
}
