//! Shows a page's tags below its title, and puts indexes of tags into pages.

use std::collections::{BTreeMap, HashSet};

use super::request::requests;
use crate::config::{TagIndex, Tags};
use crate::diagnostic::Diagnostic;
use crate::markdown::node::{Element, Kind, Node};
use crate::markdown::{Document, Slug};
use crate::render::escaped;
use crate::site::catalog::Catalog;
use crate::site::page::Page;
use crate::site::url;

/// Whether `index`, which stands on the page `home`, lists `page` under `tag`.
fn lists(index: &TagIndex, home: &Page, page: &Page, tag: &String) -> bool {
    page.path != home.path
        && (!index.is_scoped || page.location.starts_with(url::directory(&home.location)))
        && (index.include.is_empty() || index.include.contains(tag))
        && !page.facts.tags.iter().any(|tag| index.exclude.contains(tag))
}

fn heading_id(settings: &Tags, tag: &str) -> String {
    let slug = Slug::PyMdown { separator: "-".to_owned(), lower_case: true }.of(tag);
    settings.id_format.replace("{slug}", &slug)
}

/// The HTML for the tags of `page`. Each is a link to the nearest index that lists it, if there is one.
pub fn labels(settings: &Tags, catalog: &Catalog, page: &Page) -> String {
    let label = |tag: &String| {
        let homes = catalog.with_tag_index.iter().map(|&number| &catalog.pages[number]);
        let homes = homes.filter(|home| home.facts.tag_indexes.iter().any(|index| lists(index, home, page, tag)));
        match homes.map(|home| url::relative(&page.url, &home.url)).min_by_key(String::len) {
            Some(url) => {
                format!(
                    "<a class=\"md-tag\" href=\"{url}#{}\">{}</a> ",
                    escaped(&heading_id(settings, tag)),
                    escaped(tag)
                )
            }
            None => format!("<span class=\"md-tag\">{}</span> ", escaped(tag)),
        }
    };
    match page.facts.tags.iter().map(label).collect::<String>() {
        labels if labels.is_empty() => labels,
        labels => format!("\n<nav class=\"md-tags\" aria-label=\"Tags\">{labels}</nav>"),
    }
}

/// Replaces each request in `document` with its index, and warns of the page's tags that are not allowed.
pub fn insert_indexes(settings: &Tags, catalog: &Catalog, home: &Page, document: &mut Document) {
    for tag in home.facts.tags.iter().filter(|tag| !settings.allowed.is_empty() && !settings.allowed.contains(tag)) {
        let text = &document.source.text;
        let property = text.find(&settings.property).unwrap_or(0);
        let start = property + text[property..].find(tag).unwrap_or(0);
        let warning = Diagnostic::warning(format!("the tag `{tag}` is not in `tags_allowed`"))
            .at(document.source.place(start..start + tag.len()));
        document.warnings.push(warning.suggest(tag, settings.allowed.iter().map(String::as_str)));
    }
    let mut ids = HashSet::new();
    let mut replacements = Vec::new();
    for request in requests(settings, home, document) {
        match request.index {
            Ok(index) => {
                let level = level_below(&document.nodes[..request.nodes.start]);
                let by_tag = pages_by_tag(&index, catalog, home);
                let sections = by_tag.into_iter().flat_map(|(tag, pages)| {
                    // Two indexes on one page may list the same tag.
                    let mut id = heading_id(settings, tag);
                    while !ids.insert(id.clone()) {
                        id.push('_');
                    }
                    section(Element::new(Kind::Heading(level), 0).with("id", &id), tag, &pages)
                });
                replacements.push((request.nodes, sections.collect::<Vec<_>>()));
            }
            Err(warning) => document.warnings.push(warning),
        }
    }
    for (range, nodes) in replacements.into_iter().rev() {
        document.nodes.splice(range, nodes);
    }
}

/// The level for a heading that belongs under the last heading among `nodes`.
fn level_below(nodes: &[Node]) -> u8 {
    let level = |node: &Node| {
        if let Node::Open(Element { kind: Kind::Heading(level), .. }) = node { Some(*level) } else { None }
    };
    (nodes.iter().rev().find_map(level).unwrap_or(1) + 1).min(6)
}

/// The pages of each tag are sorted by title.
fn pages_by_tag<'c>(index: &TagIndex, catalog: &'c Catalog, home: &Page) -> BTreeMap<&'c String, Vec<&'c Page>> {
    let mut by_tag: BTreeMap<_, Vec<&Page>> = BTreeMap::new();
    for page in &catalog.pages {
        for tag in page.facts.tags.iter().filter(|tag| lists(index, home, page, tag)) {
            by_tag.entry(tag).or_default().push(page);
        }
    }
    by_tag.values_mut().for_each(|pages| pages.sort_by_cached_key(|page| page.facts.title.to_lowercase()));
    by_tag
}

fn section(heading: Element<'static>, tag: &str, pages: &[&Page]) -> Vec<Node<'static>> {
    let text = |text: &str| Node::Literal(text.to_owned().into());
    let mut nodes = vec![Node::Open(heading), Node::classed("span", "md-tag"), text(tag), Node::Close, Node::Close];
    nodes.push(Node::tag("ul"));
    for page in pages {
        let link = Element::new(Kind::Link(format!("/{}", url::encode(&page.location)).into()), 0);
        nodes.extend([Node::tag("li"), Node::Open(link), text(&page.facts.title), Node::Close, Node::Close]);
    }
    nodes.push(Node::Close);
    nodes
}
