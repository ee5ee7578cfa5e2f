//! A page's headings and anchors, as other pages and `[TOC]` see them.

use super::escape::escape;
use crate::markdown::node::{self, Element, Kind, Node};
use crate::markdown::{Attributes, Document};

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
pub fn write(nodes: &[Node], out: &mut String) {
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
