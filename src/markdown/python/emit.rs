//! Flattens the tree of blocks into nodes.

use super::line::Line;
use super::mapped::Mapped;
use super::parser::Parser;
use super::spans;
use super::table::Table;
use super::tree::{Part, Role};
use crate::diagnostic::Result;
use crate::markdown::node::{self, Element, Kind, Node};
use crate::markdown::{html, inline, limits};

/// The lines of a paragraph are joined with this. A line that is indented this far cannot start a block in CommonMark.
const LINE_BREAK: &str = "\n    ";

/// Each `[TOC]` repeats every heading, so only this many are replaced. Later ones stay as they were typed.
const MOST_CONTENTS: usize = 10;

struct Emitter<'p, 't> {
    parser: &'p mut Parser<'t>,
    nodes: Vec<Node<'static>>,
    contents: usize,
}

pub fn nodes<'t>(parser: &mut Parser<'t>, parts: Vec<Part<'t>>) -> Result<Vec<Node<'static>>> {
    let mut emitter = Emitter { nodes: Vec::with_capacity(parser.text.as_str().len() / 16), parser, contents: 0 };
    emitter.parts(parts)?;
    Ok(emitter.nodes)
}

impl<'t> Emitter<'_, 't> {
    fn parts(&mut self, parts: Vec<Part<'t>>) -> Result<()> {
        parts.into_iter().try_for_each(|part| self.part(part))
    }

    fn part(&mut self, part: Part<'t>) -> Result<()> {
        let text = self.parser.text;
        match part {
            Part::Text(lines) => self.paragraph(&lines, true)?,
            Part::Paragraph(lines) => self.paragraph(&lines, false)?,
            Part::Heading(level, line) => {
                self.element(Element::new(Kind::Heading(level), text.offset(line.index)), &[line])?
            }
            Part::Code(code, index) => self.nodes.push(Node::IndentedCode { code, offset: text.offset(index) }),
            Part::Listing(listing) => self.nodes.push(Node::Listing(listing)),
            Part::Html(range) => {
                let place =
                    |inner: std::ops::Range<usize>| text.span(range.start + inner.start..range.start + inner.end);
                html::push_block(&mut self.nodes, &text.as_str()[range.clone()], place);
            }
            Part::Markup(markup) => self.nodes.push(Node::Markup(markup)),
            Part::Table(table) => self.table(&table)?,
            Part::Container(role, parts) => self.container(role, parts)?,
        }
        Ok(())
    }

    fn container(&mut self, role: Role, mut parts: Vec<Part<'t>>) -> Result<()> {
        let start = self.nodes.len();
        match role {
            Role::Group => return self.parts(parts),
            Role::Quote => self.nodes.push(Node::tag("blockquote")),
            Role::Bullets => self.nodes.push(Node::tag("ul")),
            Role::Numbers { first: 1 } => self.nodes.push(Node::tag("ol")),
            Role::Numbers { first } => {
                self.nodes.push(Node::Open(Element::tag("ol").with("start", &first.to_string())))
            }
            Role::Item => {
                self.nodes.push(Node::tag("li"));
                self.nodes.extend(take_task(&mut parts));
            }
            Role::Definitions => self.nodes.push(Node::tag("dl")),
            Role::Tabs => self.nodes.push(Node::Open(Element::new(Kind::TabSet, 0))),
            Role::Box { marker, index, .. } => {
                let (parser, offset) = (&*self.parser, self.parser.text.offset(index));
                marker.open(&mut self.nodes, offset, |title, nodes| {
                    spans::push(nodes, &Mapped::generated(title, offset..offset), parser)
                });
                self.check_depth(start, offset)?;
            }
            Role::Element(element) => self.nodes.push(Node::Open(element)),
        }
        self.parts(parts)?;
        self.nodes.push(Node::Close);
        Ok(())
    }

    /// Adds a paragraph. A fence or a comment among its lines divides it in two.
    fn paragraph(&mut self, lines: &[Line<'t>], is_bare: bool) -> Result<()> {
        for lines in lines.chunk_by(|one, next| one.held.is_none() && next.held.is_none()) {
            let first = lines[0];
            if let Some(held) = first.held {
                self.parser.held[held].part.take().map_or(Ok(()), |part| self.part(part))?;
            } else if lines.len() == 1 && first.text.trim_end() == "[TOC]" && self.contents < MOST_CONTENTS {
                self.nodes.push(Node::Contents);
                self.contents += 1;
            } else if is_bare || html::starts_block(first.text) {
                if matches!(self.nodes.last(), Some(Node::Text(_) | Node::Html { .. } | Node::Markup(_))) {
                    inline::push_text(&mut self.nodes, "\n".into());
                }
                self.inline(lines)?;
            } else {
                self.element(Element::tag("p"), lines)?;
            }
        }
        Ok(())
    }

    fn element(&mut self, element: Element<'static>, lines: &[Line]) -> Result<()> {
        self.nodes.push(Node::Open(element));
        self.inline(lines)?;
        self.nodes.push(Node::Close);
        Ok(())
    }

    fn inline(&mut self, lines: &[Line]) -> Result<()> {
        let mut joined = Mapped::default();
        for (number, line) in lines.iter().enumerate() {
            if number > 0 {
                let offset = self.parser.text.offset(line.index);
                joined.insert(LINE_BREAK, offset..offset);
            }
            joined.copy(self.parser.text, line.index..line.index + line.text.len());
        }
        let start = self.nodes.len();
        spans::push(&mut self.nodes, &joined, self.parser);
        self.check_depth(start, joined.offset(0))
    }

    /// Applies the nesting limit to the inline nodes from the index `start`.
    fn check_depth(&self, start: usize, offset: usize) -> Result<()> {
        let mut depth = 0;
        let is_too_deep = self.nodes[start..].iter().any(|node| {
            depth += node::nesting(node);
            depth.unsigned_abs() > limits::NESTING
        });
        if is_too_deep { Err(limits::too_deep(self.parser.source, offset)) } else { Ok(()) }
    }

    fn table(&mut self, table: &Table) -> Result<()> {
        self.nodes.extend([Node::tag("table"), Node::tag("thead")]);
        for (number, row) in table.rows.iter().enumerate() {
            self.nodes.push(Node::tag("tr"));
            for (cell, alignment) in row.iter().zip(&table.columns) {
                self.element(Element::cell(number == 0, *alignment), &[*cell])?;
            }
            // A short row is filled with one wide cell, so that a wide header cannot multiply the size of a page.
            if let Some(missing @ 1..) = table.columns.len().checked_sub(row.len()) {
                self.element(Element::tag("td").with("colspan", &missing.to_string()), &[])?;
            }
            self.nodes.push(Node::Close);
            if number == 0 {
                self.nodes.extend([Node::Close, Node::tag("tbody")]);
            }
        }
        self.nodes.extend([Node::Close, Node::Close]);
        Ok(())
    }
}

/// Takes the `[x]` off the front of an item.
fn take_task(parts: &mut [Part]) -> Option<Node<'static>> {
    let (Part::Text(lines) | Part::Paragraph(lines)) = parts.first_mut()? else { return None };
    let line = lines.first_mut()?;
    let state = ["[ ] ", "[x] ", "[X] "].into_iter().position(|mark| line.text.starts_with(mark))?;
    *line = line.content("[x]".len());
    Some(Node::Task { done: state > 0 })
}
