//! Replaces stretches of a page's text with nodes.

use std::ops::Range;

use crate::markdown::node::{Element, Kind, Node};

pub type Replacement = (Range<usize>, Vec<Node<'static>>);

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Everywhere,
    OutsideLinks,
}

/// Makes every replacement that `find` gives. `find` returns the first one in a text at or after an index. If there is
/// none, nothing is allocated.
pub fn rewrite(nodes: &mut Vec<Node>, scope: Scope, mut find: impl FnMut(&str, usize) -> Option<Replacement>) {
    let mut changes = Vec::new();
    let (mut depth_in_link, mut in_html_link) = (0_usize, false);
    for (index, node) in nodes.iter().enumerate() {
        match node {
            Node::Open(Element { kind: Kind::Link(_) | Kind::Autoref(_) | Kind::Image(_), .. }) => depth_in_link += 1,
            Node::Open(_) if depth_in_link > 0 => depth_in_link += 1,
            Node::Close => depth_in_link = depth_in_link.saturating_sub(1),
            Node::Html { html, .. } => {
                in_html_link = !html.contains("</a>") && (in_html_link || html.starts_with("<a href"))
            }
            Node::Text(text) if scope == Scope::Everywhere || (depth_in_link == 0 && !in_html_link) => {
                let (mut pieces, mut copied) = (Vec::new(), 0);
                let piece = |piece: &str| (!piece.is_empty()).then(|| Node::Text(piece.to_owned().into()));
                while let Some((range, replacement)) = find(text, copied) {
                    pieces.extend(piece(&text[copied..range.start]).into_iter().chain(replacement));
                    copied = range.end;
                }
                if copied > 0 {
                    pieces.extend(piece(&text[copied..]));
                    changes.push((index, pieces));
                }
            }
            _ => {}
        }
    }
    if changes.is_empty() {
        return;
    }
    let mut changes = changes.into_iter().peekable();
    let fresh = Vec::with_capacity(nodes.len() + 16);
    for (index, node) in std::mem::replace(nodes, fresh).into_iter().enumerate() {
        match changes.next_if(|(changed, _)| *changed == index) {
            Some((_, pieces)) => nodes.extend(pieces),
            None => nodes.push(node),
        }
    }
}

/// Returns an element that holds only `text`.
pub fn wrapped(element: Element<'static>, text: &str) -> Vec<Node<'static>> {
    vec![Node::Open(element), Node::Literal(text.to_owned().into()), Node::Close]
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
