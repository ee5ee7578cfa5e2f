//! Parses CommonMark with GitHub's extensions, admonitions, details and tabs.

mod builder;
mod events;
mod fence;
mod markers;
mod math;

use std::collections::BTreeMap;

use self::events::events;
use self::math::Formulas;
use super::document::Document;
use super::node::Node;
use super::slug::Slug;
use super::text::{self, TextExtensions};
use crate::diagnostic::Result;

/// Fills in the nodes of `document`, whose Markdown is `text` from the offset `start`.
pub fn parse(document: &mut Document, text: &str, start: usize) -> Result<()> {
    let source = document.source;
    let markers = markers::find(text, start);
    let text = markers::overwritten(text, &markers);
    let mut built = builder::build(source, &text, events(&text, start), &markers, &Formulas::new())?;
    let formulas = math::find(&text, &built.dollars);
    if !formulas.is_empty() {
        let second =
            builder::build(source, &text, events(&math::masked(&text, &formulas), start), &markers, &formulas)?;
        // Next to a stray backtick, a masked formula can turn into something else, even a fence. The dollar signs then
        // stay text.
        if second.nodes.iter().filter(|node| matches!(node, Node::Math { .. })).count() == formulas.len() {
            built = second;
        }
    }
    document.nodes = built.nodes;
    text::extend(document, &TextExtensions::github(), &BTreeMap::new());
    Slug::GitHub.name_headings(&mut document.nodes);
    Ok(())
}
