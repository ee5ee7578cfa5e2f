//! Turns a set of tabs into radio buttons, so that they switch without JavaScript.

use super::escape::escaped;
use crate::markdown::node::{self, Element, Kind, Node};

pub struct Tab<'d> {
    /// The radio button, and the start tag of its label.
    pub opening: String,
    pub label: &'d [Node<'d>],
    pub content: &'d [Node<'d>],
}

/// The tabs among `nodes`, which are the content of the page's tab set of this `number`.
pub fn of<'d>(mut nodes: &'d [Node<'d>], number: usize) -> Vec<Tab<'d>> {
    let mut tabs = Vec::new();
    while let Some(Node::Open(Element { kind: Kind::Tab { selected, .. }, attributes, .. })) = nodes.first() {
        let tab = node::children(nodes);
        tabs.push((*selected, attributes.get("id"), tab));
        nodes = nodes.get(tab.len() + 2..).unwrap_or_default();
    }
    let shown = tabs.iter().rposition(|(selected, ..)| *selected).unwrap_or(0);
    let set = format!("__tabbed_{number}");
    let tab = |(index, (_, id, tab)): (usize, (bool, Option<&str>, &'d [Node<'d>]))| {
        let id = id.map_or_else(|| format!("{set}_{}", index + 1), escaped);
        let checked = if index == shown { " checked" } else { "" };
        let label = node::children(tab);
        Tab {
            opening: format!("<input type=\"radio\" name=\"{set}\" id=\"{id}\"{checked}><label for=\"{id}\">"),
            label,
            content: tab.get(label.len() + 2..).unwrap_or_default(),
        }
    };
    tabs.into_iter().enumerate().map(tab).collect()
}
