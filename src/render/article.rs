//! A rendered page with its headings and anchors, and the calls by which the site takes part in rendering it.

use super::escape::escape;
use crate::diagnostic::Diagnostic;
use crate::markdown::node::{self, Element, Kind, Node};
use crate::markdown::{Attributes, Document, Listing};

#[derive(Clone, Debug, Default)]
pub struct Article {
    pub html: String,
    /// Every heading in order, including those of level 1.
    pub headings: Vec<Heading>,
    /// True if the page has a `<pre class="mermaid">`, which needs Mermaid's script.
    pub has_diagrams: bool,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    pub id: String,
    /// The title is plain text, and is not escaped.
    pub title: String,
}

/// The renderer calls these to let the site show steps and resolve links. Every `offset` is in the page's source.
pub trait Hooks {
    /// Lets the site write a step's HTML, or nothing, in place of a fence. Returns whether it did. Only the first tag
    /// keeps a `data-verdict` attribute, because the rest holds text from the page and from commands.
    fn fence(&mut self, listing: &Listing, html: &mut String) -> bool;

    /// Returns the URL to write for `target`, or `None` to keep it.
    fn link(&mut self, target: &str, offset: usize) -> Option<String>;

    /// Returns the URL of the heading or anchor `id`, on whichever page it is. With `None`, the text stays as it was
    /// typed.
    fn autoref(&mut self, id: &str, offset: usize) -> Option<String>;
}

/// Returns the ids that `[text][id]` may name from any page: those of headings, and of `[](){#id}` anchors.
pub fn anchors<'d>(document: &'d Document) -> impl Iterator<Item = &'d str> {
    document.nodes.iter().filter_map(|node| match node {
        Node::Open(Element { kind: Kind::Heading(_) | Kind::Link(_), attributes, .. }) => attributes.get("id"),
        _ => None,
    })
}

/// Returns what a table of contents calls a heading.
pub fn label(attributes: &Attributes, children: &[Node]) -> String {
    attributes.get("data-toc-label").map_or_else(|| node::plain_text(children), str::to_owned)
}

/// Writes the headings among `nodes` as nested lists.
pub fn write_contents(nodes: &[Node], out: &mut String) {
    out.push_str("<div class=\"toc\">");
    let mut levels: Vec<u8> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let Node::Open(Element { kind: Kind::Heading(level), attributes, .. }) = node else { continue };
        while levels.len() > 1 && levels[levels.len() - 2] >= *level {
            levels.pop();
            out.push_str("</li></ul>");
        }
        let sibling = levels.pop_if(|last| *last >= *level).is_some();
        levels.push(*level);
        out.extend([if sibling { "</li>" } else { "<ul>" }, "<li><a href=\"#"]);
        escape(attributes.get("id").unwrap_or_default(), out);
        out.push_str("\">");
        escape(&label(attributes, node::children(&nodes[index..])), out);
        out.push_str("</a>");
    }
    out.extend([&"</li></ul>".repeat(levels.len()), "</div>\n"]);
}
