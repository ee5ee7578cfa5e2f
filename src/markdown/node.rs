//! A parsed page as a flat list of nodes, which is the same for every dialect.

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;

use super::attributes::Attributes;
use super::listing::Listing;

/// Every `offset` and `span` points into the page's own source. For included text, it points at the include.
#[derive(Clone, Debug, PartialEq)]
pub enum Node<'a> {
    /// Every `Open` has its `Close`.
    Open(Element<'a>),
    Close,
    Text(Cow<'a, str>),
    /// Text that no extension may read as syntax, such as the content of a code span or an escaped character.
    Literal(Cow<'a, str>),
    /// The page's own HTML.
    Html {
        html: Cow<'a, str>,
        offset: usize,
    },
    /// HTML that holds no links, such as an icon.
    Markup(String),
    Comment {
        text: String,
        span: Range<usize>,
    },
    Listing(Box<Listing>),
    IndentedCode {
        code: String,
        offset: usize,
    },
    Math {
        tex: String,
        display: bool,
        offset: usize,
    },
    FootnoteReference(String),
    Task {
        done: bool,
    },
    /// The table of contents that `[TOC]` asks for.
    Contents,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element<'a> {
    pub kind: Kind<'a>,
    pub attributes: Attributes,
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    /// An HTML element that needs no more than its name.
    Tag(&'static str),
    Heading(u8),
    Link(Cow<'a, str>),
    /// `[text][id]`, where `id` is a heading or an anchor anywhere on the site.
    Autoref(String),
    /// An image. Its content is its alternative text.
    Image(Cow<'a, str>),
    /// A set of tabs. Its content is only `Tab` elements.
    TabSet,
    /// One tab. A `TabLabel` comes first in its content.
    Tab {
        title: String,
        selected: bool,
    },
    TabLabel,
    Footnote(String),
}

impl<'a> Element<'a> {
    pub fn new(kind: Kind<'a>, offset: usize) -> Self {
        Self { kind, attributes: Attributes::default(), offset }
    }

    pub fn tag(name: &'static str) -> Self {
        Self::new(Kind::Tag(name), 0)
    }

    /// Returns a table cell, with its `text-align`.
    pub fn cell(is_head: bool, alignment: Option<&str>) -> Self {
        let cell = Self::tag(if is_head { "th" } else { "td" });
        match alignment {
            Some(side) => cell.with("style", &CompactString::from_iter(["text-align: ", side, ";"])),
            None => cell,
        }
    }

    pub fn is_inline(&self) -> bool {
        match self.kind {
            Kind::Tag(name) => is_inline(name),
            Kind::Link(_) | Kind::Autoref(_) | Kind::Image(_) => true,
            _ => false,
        }
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.attributes.set(name, value);
        self
    }
}

impl Node<'_> {
    pub fn tag(name: &'static str) -> Self {
        Self::Open(Element::tag(name))
    }

    pub fn classed(name: &'static str, class: &str) -> Self {
        Self::Open(Element::tag(name).with("class", class))
    }

    pub fn opens(&self, name: &str) -> bool {
        matches!(self, Self::Open(Element { kind: Kind::Tag(tag), .. }) if *tag == name)
    }
}

/// Returns the content of the element that `nodes` starts with.
pub fn children<'n, 'a>(nodes: &'n [Node<'a>]) -> &'n [Node<'a>] {
    let mut depth = 0;
    let close = nodes.iter().position(|node| {
        depth += nesting(node);
        depth == 0
    });
    nodes.get(1..close.unwrap_or(nodes.len())).unwrap_or_default()
}

pub fn is_inline(tag: &str) -> bool {
    matches!(
        tag,
        "a" | "abbr" | "br" | "code" | "del" | "em" | "ins" | "kbd" | "mark" | "span" | "strong" | "sub" | "sup"
    )
}

/// Returns 1 for a node that opens an element, -1 for one that closes it, and 0 for any other.
pub fn nesting(node: &Node) -> isize {
    match node {
        Node::Open(_) => 1,
        Node::Close => -1,
        _ => 0,
    }
}

/// Returns what a reader sees of inline nodes, without markup or images.
pub fn plain_text(nodes: &[Node]) -> String {
    let mut plain = String::new();
    let mut index = 0;
    while let Some(node) = nodes.get(index) {
        match node {
            Node::Text(text) | Node::Literal(text) => plain.push_str(text),
            Node::Math { tex, .. } => plain.push_str(tex),
            Node::Open(Element { kind: Kind::Image(_), .. }) => index += children(&nodes[index..]).len(),
            _ => {}
        }
        index += 1;
    }
    if plain.contains('\n') || plain.trim().len() < plain.len() { plain.trim().replace('\n', " ") } else { plain }
}
