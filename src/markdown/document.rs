//! A page, parsed once for both its outline and its HTML.

use std::ops::Range;

use super::block::{Block, Fence};
use super::commented::Commented;
use super::front_matter::FrontMatter;
use super::node::{self, Element, Kind, Node};
use super::source::Source;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct Document<'a> {
    pub source: &'a Source,
    pub front_matter: FrontMatter,
    pub nodes: Vec<Node<'a>>,
    /// True if footnotes are numbered in the order of their definitions. Otherwise they are numbered by their first
    /// use.
    pub numbers_notes_as_defined: bool,
    /// The opening signs of the fences that Python-Markdown shows as prose, because nothing closes them.
    pub unclosed_fences: Vec<Range<usize>>,
    /// Messages about what could not be parsed or included. An error among them stops a build.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Document<'a> {
    /// Returns the `title` of the front matter, or else the first heading of level 1.
    pub fn title(&self) -> Option<String> {
        stated_title(&self.front_matter).or_else(|| {
            let is_title = |node: &Node| matches!(node, Node::Open(Element { kind: Kind::Heading(1), .. }));
            let heading = self.nodes.iter().position(is_title)?;
            Some(node::plain_text(node::children(&self.nodes[heading..]))).filter(|title| !title.is_empty())
        })
    }

    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut open = Vec::new();
        for node in &self.nodes {
            let block = match node {
                Node::Open(Element { kind, .. }) => {
                    open.push(kind);
                    match kind {
                        Kind::Heading(level) => Block::Heading { level: *level },
                        Kind::Tab { title, .. } => Block::TabStart { title: title.clone() },
                        Kind::Tag("hr") | Kind::Image(_) => Block::Prose,
                        _ => continue,
                    }
                }
                Node::Close if matches!(open.pop(), Some(Kind::Tab { .. })) => Block::TabEnd,
                Node::Close => continue,
                Node::Comment { text, span } => Block::Comment { text: text.clone(), span: span.clone() },
                Node::Listing(listing) => Block::Fence(listing.fence.clone()),
                Node::IndentedCode { code, offset } => {
                    Block::Indented(Fence::indented(&self.source.text, *offset, code))
                }
                Node::Text(text) | Node::Literal(text) if text.trim().is_empty() => continue,
                _ => Block::Prose,
            };
            let is_title = || open.iter().any(|kind| matches!(kind, Kind::Heading(_) | Kind::TabLabel));
            if block != Block::Prose || !(blocks.last() == Some(&Block::Prose) || is_title()) {
                blocks.push(block);
            }
        }
        Commented::take_out_code(&self.source.text, &mut blocks);
        blocks
    }
}

pub fn stated_title(front_matter: &FrontMatter) -> Option<String> {
    match front_matter.get("title")? {
        serde_json::Value::String(title) => Some(title.clone()),
        serde_json::Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
