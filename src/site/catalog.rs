//! Every page, file and redirect of the site, and where each is served.
//!
//! A *path* starts at the project root (`content/a/b.md`). A *location* starts at the top of the site (`a/b.md`), and
//! is how settings name things. A *route* is the unencoded path of a URL (`a/b/`).

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;

use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use super::{lock, setting_warning, url};
use crate::config::{Config, is_markdown};
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::Guide;
use crate::markdown::{Source, Summary};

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
    pub description: Option<String>,
    pub weight: Option<i64>,
    pub is_guide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Page(usize),
    File(usize),
}

pub struct File {
    pub path: String,
    pub location: String,
    /// It lies among whatever else the project's root holds, so it is published only if something links to it.
    pub on_request: bool,
}

#[derive(Default)]
pub struct Catalog {
    pub pages: Vec<Page>,
    pub files: Vec<File>,
    /// From a route to a URL, which is whole or starts at the top of the site.
    pub redirects: BTreeMap<String, String>,
    /// The route of the status page, if any page is a guide.
    pub status: Option<String>,
    pub folders: Vec<PathBuf>,
    /// The path of the first folder of pages, with a final `/` unless it is the root.
    pub first_folder: String,
    by_path: FxHashMap<String, Target>,
    by_location: FxHashMap<String, Target>,
    by_output: FxHashMap<String, Target>,
    requested: Mutex<BTreeSet<usize>>,
}

impl Catalog {
    pub fn read(config: &Config, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut catalog = Self::default();
        let folders = config.folders();
        catalog.first_folder = folders
            .iter()
            .take(1)
            .filter(|first| !first.path.is_empty())
            .map(|first| format!("{}/", first.path))
            .collect();
        for folder in folders {
            let mut contents = config.contents(&folder.path)?;
            // Of two pages for one route, `index.md` wins.
            contents.pages.sort_by_key(|path| stem(path) != "index");
            for path in contents.pages.into_iter().chain(contents.files) {
                let location = format!("{}{}", folder.route, folder.within(&path).unwrap_or(&path));
                warnings.extend(catalog.add(config, path, location, folder.path.is_empty()).err());
            }
            catalog.folders.extend(contents.folders);
            warnings.extend(contents.warnings);
        }
        catalog.pages.par_iter_mut().for_each(|page| page.facts = Facts::read(config, page));
        catalog.add_redirects(config, warnings);
        if catalog.pages.iter().any(|page| page.facts.is_guide) {
            let mut routes = ["status.md", "guide-status.md"].map(|location| route(config, location)).into_iter();
            catalog.status = routes.find(|route| !catalog.has(route));
        }
        Ok(catalog)
    }

    fn add(&mut self, config: &Config, path: String, location: String, on_request: bool) -> Result<()> {
        if self.by_path.contains_key(&path) {
            return Ok(());
        }
        let is_page = is_markdown(&path);
        let mut route = if is_page { route(config, &location) } else { location.clone() };
        if is_page && stem(&path) == "README" && self.at_route(&route).is_some() {
            route = named_route(config, &location);
        }
        if let Some(other) = self.at_route(&route) {
            let message = format!("{path} is left out: {} is served at /{route} too", self.path(other));
            return Err(Diagnostic::warning(message).help("rename one of them"));
        }
        let target = if is_page { Target::Page(self.pages.len()) } else { Target::File(self.files.len()) };
        self.by_path.insert(path.clone(), target);
        self.by_location.insert(location.clone(), target);
        self.by_output.insert(url::file(&route), target);
        if is_page {
            self.pages.push(Page { path, location, url: url::encode(&route), route, facts: Facts::default() });
        } else {
            self.files.push(File { path, location, on_request });
        }
        Ok(())
    }

    fn add_redirects(&mut self, config: &Config, warnings: &mut Vec<Diagnostic>) {
        for (old, new) in &config.settings.redirects {
            let mut warn = |problem: String| {
                warnings.push(setting_warning(config, format!("the redirect of `{old}` is left out: {problem}"), old));
            };
            let (location, fragment) = new.split_at(new.find('#').unwrap_or(new.len()));
            let destination = match self.at_location(location) {
                _ if url::is_external(new) => new.clone(),
                Some(target) => self.url(target) + fragment,
                None => {
                    warn(format!("there is no page `{location}`"));
                    continue;
                }
            };
            let from = url::join("", old).map(|old| match old {
                _ if is_markdown(&old) => route(config, &old),
                _ if old.ends_with(".html") => old,
                _ => old + "/",
            });
            match from {
                Some(from) if from != "/" && self.at_route(&from).is_none() => {
                    drop(self.redirects.insert(from, destination))
                }
                Some(_) => warn("a page is served there".to_owned()),
                None => warn("it is outside the site".to_owned()),
            }
        }
    }

    pub fn at_path(&self, path: &str) -> Option<Target> {
        self.by_path.get(path).copied()
    }

    /// Takes a location as a setting may spell it, and failing that a path.
    pub fn at_location(&self, location: &str) -> Option<Target> {
        let location = url::join("", location)?;
        self.by_location.get(&location).or_else(|| self.by_path.get(&location)).copied()
    }

    pub fn at_route(&self, route: &str) -> Option<Target> {
        self.by_output.get(&url::file(route)).copied()
    }

    /// The route of the redirect that is served at `route`, and where it leads.
    pub fn redirect(&self, route: &str) -> Option<(&String, &String)> {
        self.redirects.get_key_value(route).or_else(|| self.redirects.get_key_value(route.strip_suffix("index.html")?))
    }

    /// Whether a source, a redirect or the status page is served at `route`.
    pub fn has(&self, route: &str) -> bool {
        self.at_route(route).is_some() || self.redirect(route).is_some() || self.is_status(route)
    }

    pub fn is_status(&self, route: &str) -> bool {
        self.status.as_deref().is_some_and(|status| url::file(status) == url::file(route))
    }

    pub fn path(&self, target: Target) -> &str {
        match target {
            Target::Page(number) => &self.pages[number].path,
            Target::File(number) => &self.files[number].path,
        }
    }

    /// From the top of the site. A file whose URL has been asked for is published.
    pub fn url(&self, target: Target) -> String {
        match target {
            Target::Page(number) => self.pages[number].url.clone(),
            Target::File(number) => {
                if self.files[number].on_request {
                    lock(&self.requested).insert(number);
                }
                url::encode(&self.files[number].location)
            }
        }
    }

    pub fn published(&self, number: usize) -> Option<&File> {
        Some(&self.files[number]).filter(|file| !file.on_request || lock(&self.requested).contains(&number))
    }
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
            folder if page.is_index() => title_of_name(folder.rsplit('/').next().unwrap_or(folder)),
            _ => title_of_name(stem(&page.location)),
        };
        let has_steps = || Guide::read(config, &source).map_or(true, |guide| !guide.steps.is_empty());
        Self {
            title: title.unwrap_or_else(fallback),
            description: front_matter.get("description").and_then(|text| Some(text.as_str()?.trim().to_owned())),
            weight: front_matter.get("weight").and_then(serde_json::Value::as_i64),
            is_guide: Guide::may_be_in(&source.text) && has_steps(),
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

fn stem(path: &str) -> &str {
    let name = &path[url::folder(path).len()..];
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn route(config: &Config, location: &str) -> String {
    match (stem(location), config.settings.directory_urls) {
        ("index" | "README", Some(false)) => format!("{}index.html", url::folder(location)),
        ("index" | "README", _) => url::folder(location).to_owned(),
        _ => named_route(config, location),
    }
}

fn named_route(config: &Config, location: &str) -> String {
    let ending = if config.settings.directory_urls == Some(false) { ".html" } else { "/" };
    [url::folder(location), stem(location), ending].concat()
}
