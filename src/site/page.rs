//! One page as the rest of the site knows it: where it is served, and what it is called.

use super::url;
use crate::config::{Config, TagIndex};
use crate::names::last_part;

pub struct Page {
    pub path: String,
    pub location: String,
    pub route: String,
    /// The route with percent-encoding.
    pub url: String,
    /// The directory of the site that holds `badges/` and `downloads/`. It is empty, or it ends in `/`.
    pub files_route: String,
    pub facts: Facts,
}

/// What other pages need to know of a page's content.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub title: String,
    /// True if the page states its title. Otherwise the title is made from its file name.
    pub is_titled: bool,
    pub description: Option<String>,
    pub weight: Option<i64>,
    /// True if the page has steps, or has directives that cannot be read.
    pub is_guide: bool,
    /// True if an audit has results for it.
    pub is_audited: bool,
    /// The paths in the site of its downloads and its badge.
    pub attachments: Vec<String>,
    pub tags: Vec<String>,
    pub tag_indexes: Vec<TagIndex>,
    /// The size of its source.
    pub bytes: usize,
}

impl Facts {
    /// Whether the status page may have something to say about the page.
    pub fn has_standing(&self) -> bool {
        self.is_guide || self.is_audited
    }
}

impl Page {
    /// Returns true if this is the index page of its directory.
    pub fn is_index(&self) -> bool {
        matches!(self.route.strip_prefix(url::directory(&self.location)), Some("" | "index.html"))
    }

    /// Returns the location without its file extension. The page's downloads and badge are named after it.
    pub fn name(&self) -> &str {
        self.location.rsplit_once('.').map_or(&self.location, |(name, _)| name)
    }
}

/// Makes a title of a file name: `getting-started` gives "Getting started".
pub fn title_of_name(name: &str) -> String {
    let words = name.replace(['-', '_'], " ");
    let mut characters = words.chars();
    match characters.next() {
        Some(first) if words == words.to_lowercase() => first.to_uppercase().chain(characters).collect(),
        _ => words,
    }
}

pub fn stem(path: &str) -> &str {
    let name = last_part(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn route(config: &Config, location: &str) -> String {
    match (stem(location), config.settings.directory_urls) {
        ("index" | "README", Some(false)) => format!("{}index.html", url::directory(location)),
        ("index" | "README", _) => url::directory(location).to_owned(),
        _ => named_route(config, location),
    }
}

/// Returns the route made from the file's own name, even for an `index.md` or a `README.md`.
pub fn named_route(config: &Config, location: &str) -> String {
    let ending = if config.settings.directory_urls == Some(false) { ".html" } else { "/" };
    [url::directory(location), stem(location), ending].concat()
}
