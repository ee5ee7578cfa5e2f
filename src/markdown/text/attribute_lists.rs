//! Applies `{ #id .class }` to the element that it follows or ends.

use crate::markdown::attributes::Attributes;
use crate::markdown::node::{Element, Kind, Node};

/// Applies each attribute list. Unless `everywhere` is true, only a heading takes a list, and only a list that starts
/// with an id or a class.
pub fn apply(nodes: &mut [Node], everywhere: bool) {
    let mut open = Vec::with_capacity(16);
    // This is the element that the previous node closed.
    let mut closed = None;
    for index in 0..nodes.len() {
        let (before, rest) = nodes.split_at_mut(index);
        let just_closed = closed.take();
        match rest {
            [Node::Open(_), ..] => open.push(index),
            [Node::Close, ..] => closed = open.pop(),
            [Node::Text(text), next, ..] => {
                if everywhere
                    && let Some((list, after)) = Attributes::leading(text)
                    && let Some(Node::Open(element)) = just_closed.map(|opening| &mut before[opening])
                    && element.is_inline()
                {
                    element.attributes.merge(&list);
                    *text = after.to_owned().into();
                }
                let ends_block = || matches!(next, Node::Close) || next.opens("ul") || next.opens("ol");
                if let Some((kept, list)) = Attributes::trailing(text)
                    && ends_block()
                    && let Some(Node::Open(element)) = open.last().map(|opening| &mut before[*opening])
                    && let Some(kept) = without_gap(element, kept, &text[kept.len()..], everywhere)
                {
                    element.attributes.merge(&list);
                    *text = kept.to_owned().into();
                }
            }
            _ => {}
        }
    }
}

/// Returns the text `before` a list, if the gap between them is the one that `element` asks for.
fn without_gap<'t>(element: &Element, before: &'t str, list: &str, everywhere: bool) -> Option<&'t str> {
    let is_plainly_a_list = list.trim_start_matches(['{', ':', ' ']).starts_with(['#', '.']);
    match element.kind {
        Kind::Heading(_) if everywhere || is_plainly_a_list => {
            Some(before.strip_suffix(' ')?.trim_end_matches(['#', ' ']))
        }
        _ if !everywhere || element.is_inline() => None,
        Kind::Tag("td" | "th" | "dt") => before.strip_suffix(' '),
        _ => before.strip_suffix('\n'),
    }
}
