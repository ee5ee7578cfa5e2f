//! Extensions that read the text of a page once its structure is known.

mod abbreviations;
mod annotations;
mod attribute_lists;
mod pairs;
mod rewrite;
mod shortcodes;
mod typography;
mod urls;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use annotations::{annotation, mark_annotated};

use super::document::Document;
use super::node::Node;
use crate::bytes::find_any;

#[derive(Clone, Debug, Default)]
pub struct TextExtensions {
    /// If this is false, only a heading takes an attribute list, and only a list that starts with an id or a class.
    pub attribute_lists: bool,
    pub bare_urls: bool,
    /// True if `:name:` becomes an emoji or an icon.
    pub shortcodes: bool,
    /// The project's own icons, by shortcode.
    pub icons: BTreeMap<String, PathBuf>,
    pub keys: bool,
    /// The signs that stand on both sides of a phrase, with the element that it becomes. Longer ones come first.
    pub pairs: Vec<(&'static str, &'static str)>,
    pub smart_quotes: bool,
    /// True if the ending of `2nd` becomes a superscript.
    pub ordinals: bool,
    /// Text that stands for a symbol, with that symbol. Longer ones come first.
    pub symbols: Vec<(&'static str, &'static str)>,
}

impl TextExtensions {
    pub fn github() -> Self {
        Self { bare_urls: true, shortcodes: true, ..Self::default() }
    }
}

/// Applies the extensions. Their order matters: an icon can take an attribute list, whose quotes must still be
/// straight.
pub fn extend(document: &mut Document, extensions: &TextExtensions, abbreviations: &BTreeMap<String, String>) {
    let has_sign = document.nodes.iter().any(|node| matches!(node, Node::Text(text) if may_link_or_name(text)));
    if extensions.bare_urls && has_sign {
        urls::link(&mut document.nodes);
    }
    if extensions.shortcodes && has_sign {
        shortcodes::replace(document, &extensions.icons);
    }
    let nodes = &mut document.nodes;
    if extensions.keys {
        shortcodes::replace_keys(nodes);
    }
    attribute_lists::apply(nodes, extensions.attribute_lists);
    pairs::wrap(nodes, &extensions.pairs);
    abbreviations::explain(nodes, abbreviations);
    typography::replace_symbols(nodes, &extensions.symbols);
    if extensions.ordinals {
        typography::raise_ordinals(nodes);
    }
    if extensions.smart_quotes {
        typography::curl_quotes(nodes);
    }
}

/// A quick test. If it returns false, `text` has no bare URL, no mail address and no shortcode.
fn may_link_or_name(text: &str) -> bool {
    let (bytes, mut from) = (text.as_bytes(), 0);
    while let Some(at) = find_any(&bytes[from..], *b":.@").map(|at| from + at) {
        if bytes.get(at + 1).is_some_and(|next| *next != b' ') && (bytes[at] != b'.' || bytes[..at].ends_with(b"www")) {
            return true;
        }
        from = at + 1;
    }
    false
}
