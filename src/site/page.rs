//! One page as the rest of the site knows it: where it is served, and what it is called.

use super::evidence::attachment_paths;
use super::url;
use crate::config::Config;
use crate::guide::Guide;
use crate::markdown::{Source, Summary};
use crate::names::last_part;

pub struct Page {
    pub path: String,
    pub location: String,
    pub route: String,
    /// The route, encoded.
    pub url: String,
    pub facts: Facts,
}

/// What other pages need to know of a page's content.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub title: String,
    /// The page states its title, which is otherwise made from its file's name.
    pub is_titled: bool,
    pub description: Option<String>,
    pub weight: Option<i64>,
    /// It has steps, or directives that cannot be read.
    pub is_guide: bool,
    /// The paths in the site of its downloads and its badge.
    pub attachments: Vec<String>,
}

impl Page {
    /// It stands for its folder.
    pub fn is_index(&self) -> bool {
        url::file(&self.route) == format!("{}index.html", url::folder(&self.location))
    }

    /// The location without its ending, which names what belongs to the page.
    pub fn name(&self) -> &str {
        self.location.rsplit_once('.').map_or(&self.location, |(name, _)| name)
    }
}

impl Facts {
    /// A page that cannot be read is named after its file here, and reported when it is rendered.
    pub fn read(config: &Config, page: &Page) -> Self {
        let source = Source::read(&config.root, &page.path).unwrap_or_else(|_| Source::new(&page.path, ""));
        let Summary { title, front_matter } = Summary::of(&source, &config.dialect);
        let fallback = || match url::folder(&page.location).trim_end_matches('/') {
            "" if page.is_index() => "Home".to_owned(),
            folder if page.is_index() => title_of_name(last_part(folder)),
            _ => title_of_name(stem(&page.location)),
        };
        let guide = Some(Guide::read(config, &source))
            .filter(|guide| !guide.as_ref().is_ok_and(|guide| guide.steps.is_empty()));
        Self {
            is_titled: title.is_some(),
            title: title.unwrap_or_else(fallback),
            description: front_matter.get("description").and_then(|text| Some(text.as_str()?.trim().to_owned())),
            weight: front_matter.get("weight").and_then(serde_json::Value::as_i64),
            is_guide: guide.is_some(),
            attachments: guide.and_then(Result::ok).map(|guide| attachment_paths(page, &guide)).unwrap_or_default(),
        }
    }
}

/// `getting-started` gives "Getting started".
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
        ("index" | "README", Some(false)) => format!("{}index.html", url::folder(location)),
        ("index" | "README", _) => url::folder(location).to_owned(),
        _ => named_route(config, location),
    }
}

/// As if the page were no index.
pub fn named_route(config: &Config, location: &str) -> String {
    let ending = if config.settings.directory_urls == Some(false) { ".html" } else { "/" };
    [url::folder(location), stem(location), ending].concat()
}
