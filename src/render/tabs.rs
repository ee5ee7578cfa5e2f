//! Writes tabs as radio buttons, so that they switch without JavaScript.

use super::escape::escaped;
use super::writer::Writer;
use crate::markdown::node::{self, Element, Kind, Node};

impl<'d> Writer<'d> {
    pub fn tab_set(&mut self, mut nodes: &'d [Node<'d>]) {
        let mut tabs = Vec::new();
        while let Some(Node::Open(Element { kind: Kind::Tab { selected, .. }, attributes, .. })) = nodes.first() {
            let tab = node::children(nodes);
            tabs.push((*selected, attributes.get("id"), tab));
            nodes = nodes.get(tab.len() + 2..).unwrap_or_default();
        }
        let shown = tabs.iter().rposition(|(selected, ..)| *selected).unwrap_or(0);
        self.tab_sets += 1;
        let set = format!("__tabbed_{}", self.tab_sets);
        self.write(["<div class=\"tabbed-set\">"]);
        for (index, (_, id, tab)) in tabs.into_iter().enumerate() {
            let id = id.map_or_else(|| format!("{set}_{}", index + 1), escaped);
            let checked = if index == shown { " checked" } else { "" };
            self.write(["<input type=\"radio\" name=\"", &set, "\" id=\"", &id, "\"", checked, ">"]);
            self.write(["<label for=\"", &id, "\">"]);
            let label = node::children(tab);
            self.nodes(label);
            self.write(["</label><div class=\"tabbed-content\">\n"]);
            self.nodes(tab.get(label.len() + 2..).unwrap_or_default());
            self.write(["</div>\n"]);
        }
        self.write(["</div>\n"]);
    }
}
