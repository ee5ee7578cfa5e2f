//! Reads which tags a page has, and where it asks for an index.

use serde_json::{Map, Value};

use crate::config::{Config, TagIndex, Tags};
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::node::Node;
use crate::markdown::yaml::{self, Yaml};
use crate::markdown::{Document, Source};
use crate::site::page::Page;

/// A place in a page at which an index is wanted.
pub struct Request {
    /// The nodes that the index replaces.
    pub nodes: std::ops::Range<usize>,
    pub index: Result<TagIndex>,
}

/// Sorted, and without the hidden ones.
pub fn tags_of(settings: &Tags, front_matter: &Map<String, Value>) -> Vec<String> {
    let stated = front_matter.get(&settings.property);
    let values = stated.and_then(Value::as_array).map_or(stated.map_or(&[][..], std::slice::from_ref), Vec::as_slice);
    let name = |value: &Value| match value {
        Value::String(name) => Some(name.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let mut tags: Vec<String> = values.iter().filter_map(name).filter(|tag| !settings.hidden.contains(tag)).collect();
    tags.sort();
    tags.dedup();
    tags
}

/// The indexes that a page asks for. Only a page that may have one is parsed.
pub fn indexes_in(config: &Config, settings: &Tags, page: &Page, source: &Source) -> Vec<TagIndex> {
    let may_ask = settings.files.contains_key(&page.location) || source.text.contains(&settings.directive);
    let Some(Ok(document)) = may_ask.then(|| Document::parse(source, &config.dialect)) else { return Vec::new() };
    requests(settings, page, &document).into_iter().filter_map(|request| request.index.ok()).collect()
}

/// A page that the settings name gets its index at `[TAGS]`, or else at its end.
pub fn requests(settings: &Tags, page: &Page, document: &Document) -> Vec<Request> {
    let (nodes, stated) = (&document.nodes, settings.files.get(&page.location));
    let request = |at: usize| match &nodes[at..] {
        [Node::Comment { text, span }, ..] => {
            let options = text.trim().strip_prefix(&settings.directive)?;
            let index =
                options_of(settings, options.trim()).map_err(|error| error.at(document.source.place(span.clone())));
            Some(Request { nodes: at..at + 1, index })
        }
        [open, Node::Text(text), Node::Close, ..] if open.opens("p") && text == "[TAGS]" => {
            Some(Request { nodes: at..at + 3, index: Ok(stated?.clone()) })
        }
        _ => None,
    };
    let mut requests: Vec<Request> = (0..nodes.len()).filter_map(request).collect();
    if let Some(index) = stated.filter(|_| requests.is_empty()) {
        requests.push(Request { nodes: nodes.len()..nodes.len(), index: Ok(index.clone()) });
    }
    requests
}

/// `text` is empty, a name from `listings_map`, or a YAML map.
fn options_of(settings: &Tags, text: &str) -> Result<TagIndex> {
    let options = Yaml::parse(&Source::new("", text), 0..text.len(), 0).ok();
    match options.as_ref().map(|options| (&options.value, options)) {
        Some((yaml::Value::Null | yaml::Value::Map(_), options)) => Ok(TagIndex::of(options)),
        _ => settings.named.get(text).cloned().ok_or_else(|| {
            Diagnostic::warning("this index of tags is left out: its options cannot be read")
                .help("write `{ include: [a, b] }`, or a name from `listings_map`")
        }),
    }
}
