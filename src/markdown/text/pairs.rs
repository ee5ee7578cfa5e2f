//! Marks a phrase that has the same sign on both sides: `==marked==`, `^^inserted^^`, `~~deleted~~`, `x^2^` and
//! `H~2~O`.

use crate::markdown::node::{Node, nesting};

/// A sign that may yet be closed.
struct Opening {
    sign: &'static str,
    /// The index of the sign's node.
    index: usize,
    depth: isize,
}

pub fn wrap(nodes: &mut Vec<Node>, pairs: &[(&'static str, &'static str)]) {
    let holds_sign =
        |node: &Node| matches!(node, Node::Text(text) if pairs.iter().any(|(sign, _)| text.contains(sign)));
    if pairs.is_empty() || !nodes.iter().any(holds_sign) {
        return;
    }
    let mut openings: Vec<Opening> = Vec::new();
    let mut depth = 0;
    let mut old = std::mem::take(nodes).into_iter().peekable();
    while let Some(node) = old.next() {
        let Node::Text(text) = &node else {
            depth += nesting(&node);
            openings.retain(|opening| opening.depth <= depth);
            nodes.push(node);
            continue;
        };
        let is_last = matches!(old.peek(), None | Some(Node::Close));
        let mut copied = 0;
        for (index, character) in text.char_indices() {
            if character.is_whitespace() {
                // A subscript or superscript is one word, so `~/a and ~/b` is neither.
                openings.retain(|opening| opening.sign.len() > 1);
            }
            let found = pairs.iter().find(|(sign, _)| index >= copied && text[index..].starts_with(sign));
            let Some(&(sign, name)) = found else { continue };
            let (before, after) = (&text[..index], &text[index + sign.len()..]);
            nodes.extend((copied < index).then(|| Node::Text(text[copied..index].to_owned().into())));
            copied = index + sign.len();
            // Python-Markdown allows spaces just inside the signs of strong emphasis.
            let is_lax = name == "strong";
            let opening = openings.iter().position(|opening| opening.sign == sign && opening.depth == depth);
            match opening.filter(|at| {
                openings[*at].index + 1 < nodes.len() && (is_lax || !before.ends_with(char::is_whitespace))
            }) {
                Some(at) => {
                    nodes[openings[at].index] = Node::tag(name);
                    openings.truncate(at);
                    nodes.push(Node::Close);
                }
                None => {
                    let is_spaced = after.starts_with(char::is_whitespace) && (!is_lax || before.ends_with(' '));
                    if opening.is_none() && !is_spaced && !(after.is_empty() && is_last) {
                        openings.push(Opening { sign, index: nodes.len(), depth });
                    }
                    nodes.push(Node::Literal(sign.into()));
                }
            }
        }
        nodes.push(if copied == 0 { node } else { Node::Text(text[copied..].to_owned().into()) });
    }
}
