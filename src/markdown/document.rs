//! A page, parsed once for both its outline and its HTML.

use std::ops::Range;

use super::block::{Block, Fence};
use super::dialect::Dialect;
use super::front_matter::{self, FrontMatter};
use super::line_ends::with_line_feeds;
use super::node::{self, Element, Kind, Node};
use super::source::Source;
use super::{commonmark, inline, python};
use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone, Debug)]
pub struct Document<'a> {
    pub source: &'a Source,
    pub front_matter: FrontMatter,
    pub nodes: Vec<Node<'a>>,
    /// Footnotes are numbered in the order of their definitions, and not of their first uses.
    pub numbers_notes_as_defined: bool,
    /// The opening signs of the fences that Python-Markdown shows as prose, because nothing closes them.
    pub unclosed_fences: Vec<Range<usize>>,
    /// What could not be carried over. The rendered article repeats these.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source, dialect: &Dialect) -> Result<Self> {
        let text = with_line_feeds(&source.text);
        let (front_matter, start, warning) = front_matter::split(source, &text);
        let mut document = Self {
            source,
            front_matter,
            nodes: Vec::new(),
            numbers_notes_as_defined: false,
            unclosed_fences: Vec::new(),
            warnings: warning.into_iter().collect(),
        };
        match dialect {
            Dialect::CommonMark => commonmark::parse(&mut document, &text, start)?,
            Dialect::Python(extensions) => python::parse(&mut document, &text, start, extensions)?,
        }
        Ok(document)
    }

    /// The `title` of the front matter, or else the first heading of level 1.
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
        blocks
    }
}

/// What navigation needs of a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub title: Option<String>,
    pub front_matter: FrontMatter,
}

impl Summary {
    /// Reads only the top of the page if the title is there. A page that does not parse has no title.
    pub fn of(source: &Source, dialect: &Dialect) -> Self {
        let text = with_line_feeds(&source.text);
        let (front_matter, start, _) = front_matter::split(source, &text);
        let title = stated_title(&front_matter)
            .or_else(|| leading_title(&text[start..]))
            .or_else(|| Document::parse(source, dialect).ok()?.title());
        Self { title, front_matter }
    }
}

fn stated_title(front_matter: &FrontMatter) -> Option<String> {
    match front_matter.get("title")? {
        serde_json::Value::String(title) => Some(title.clone()),
        serde_json::Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn leading_title(markdown: &str) -> Option<String> {
    let line = markdown.trim_start_matches(['\n', '\r']).lines().next()?.strip_prefix("# ")?;
    // These could belong to an extension, which only a full parse applies.
    if line.contains(['{', '#', '[', ':', '\'', '"', '$', '\\']) {
        return None;
    }
    let mut nodes = Vec::new();
    inline::push_line(&mut nodes, line, 0);
    Some(node::plain_text(&nodes)).filter(|title| !title.is_empty())
}
