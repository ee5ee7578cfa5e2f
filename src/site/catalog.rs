//! Every page, file and redirect of the site, and where each is served.
//!
//! A *path* starts at the project root (`content/a/b.md`). A *location* starts at the top of the site (`a/b.md`), and
//! is how settings name things. A *route* is the unencoded path of a URL (`a/b/`).

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use super::page::{Facts, Page, named_route, route, stem};
use super::setting::{self, SettingLink, Written};
use super::{lock, url};
use crate::config::{Config, is_markdown, is_page, stays_in};
use crate::diagnostic::{Diagnostic, Result, Subject};
use crate::guide::Guide;
use crate::names::last_part;
use crate::page::{Format, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Page(usize),
    File(usize),
}

pub struct File {
    pub path: String,
    pub location: String,
    /// True if the pages are in the project's root, among files that may be private. Such a file is published only if
    /// something links to it.
    on_request: bool,
}

#[derive(Default)]
pub struct Catalog {
    pub pages: Vec<Page>,
    pub files: Vec<File>,
    /// Maps a route to the URL that it redirects to. That URL is absolute, or starts at the top of the site.
    pub redirects: BTreeMap<String, String>,
    /// The route of the status page, if any page is a guide or has been audited.
    pub status: Option<String>,
    /// The numbers of the pages that have an index of tags.
    pub with_tag_index: Vec<usize>,
    /// The redirects that lead to a place in a page.
    pub setting_links: Vec<SettingLink>,
    pub directories: Vec<PathBuf>,
    /// The path of the first directory of pages, with a final `/` unless it is the root.
    pub first_directory: String,
    by_path: FxHashMap<String, Target>,
    by_location: FxHashMap<String, Target>,
    by_output: FxHashMap<String, Target>,
    /// Maps a file name in lower case to its file, or to `None` if several have that name. It is made only when a
    /// broken link needs a suggestion.
    by_name: OnceLock<FxHashMap<String, Option<Target>>>,
    requested: Mutex<BTreeSet<usize>>,
}

impl Catalog {
    pub fn read(
        config: &Config,
        read_facts: impl Fn(&Page) -> Facts + Sync,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut catalog = Self::default();
        let directories = config.directories();
        catalog.first_directory = directories
            .iter()
            .take(1)
            .filter(|first| !first.path.is_empty())
            .map(|first| format!("{}/", first.path))
            .collect();
        for directory in directories {
            let mut contents = config.contents(&directory.path)?;
            // If two pages have one route, `index.md` gets it.
            contents.pages.sort_by_cached_key(|path| stem(path) != "index");
            for names in [&mut catalog.by_path, &mut catalog.by_location, &mut catalog.by_output] {
                names.reserve(contents.pages.len() + contents.files.len());
            }
            catalog.pages.reserve(contents.pages.len());
            for path in contents.pages.into_iter().chain(contents.files) {
                let location = [&directory.route, directory.within(&path).unwrap_or(&path)].concat();
                warnings.extend(catalog.add(config, path, location, directory.path.is_empty()).err());
            }
            catalog.directories.extend(contents.directories);
            warnings.extend(contents.warnings);
        }
        warnings.extend(catalog.unrendered(config));
        catalog.add_overrides(config)?;
        catalog.pages.par_iter_mut().for_each(|page| page.facts = read_facts(page));
        let has_index = |&number: &usize| !catalog.pages[number].facts.tag_indexes.is_empty();
        catalog.with_tag_index = (0..catalog.pages.len()).filter(has_index).collect();
        catalog.add_redirects(config, warnings);
        if catalog.pages.iter().any(|page| page.facts.has_standing()) {
            let mut routes = ["status.md", "guide-status.md"].map(|location| route(config, location)).into_iter();
            catalog.status = routes.find(|route| !catalog.has(route));
        }
        Ok(catalog)
    }

    /// A warning if a guide is in a format that the site only copies, or if all pages are.
    fn unrendered(&self, config: &Config) -> Option<Diagnostic> {
        let has_steps = |path: &str| {
            let guide = Source::read(&config.root, path).and_then(|source| Guide::read(config, &source));
            guide.is_ok_and(|guide| !guide.steps.is_empty())
        };
        let mut pages = self.files.iter().map(|file| &file.path).filter(|path| is_page(path));
        let path = pages.find(|path| self.pages.is_empty() || has_steps(path))?;
        let warning = Diagnostic::warning(format!("{path} is no page of this site: runbook renders only Markdown"));
        Some(warning.help(Format::of(config, path).publishing()).about(Subject::Unrendered))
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
            // A link to the file that is left out still leads to that URL.
            self.by_path.insert(path, other);
            return Err(Diagnostic::warning(message).help("rename one of them"));
        }
        let target = if is_page { Target::Page(self.pages.len()) } else { Target::File(self.files.len()) };
        self.by_path.insert(path.clone(), target);
        self.by_location.insert(location.clone(), target);
        self.by_output.insert(url::file(&route), target);
        if is_page {
            self.pages.push(Page {
                path,
                location,
                url: url::encode(&route),
                route,
                files_route: String::new(),
                facts: Facts::default(),
            });
        } else {
            self.files.push(File { path, location, on_request });
        }
        Ok(())
    }

    /// Adds the static files of MkDocs' `custom_dir`. As in MkDocs, a file among the pages wins over one of the same
    /// name here.
    fn add_overrides(&mut self, config: &Config) -> Result<()> {
        let directory = config.settings.mkdocs_overrides.as_deref().and_then(|directory| url::join("", directory));
        let Some(directory) =
            directory.filter(|directory| !directory.is_empty() && stays_in(&config.root, &config.root.join(directory)))
        else {
            return Ok(());
        };
        let contents = config.contents(&directory)?;
        let is_static = |path: &String| {
            ![".html", ".jinja", ".py", ".pyc", ".xml", ".yml"].iter().any(|ending| path.ends_with(ending))
        };
        for path in contents.files.into_iter().filter(is_static) {
            let location = path[directory.len() + 1..].to_owned();
            let _ = self.add(config, path, location, false);
        }
        self.directories.extend(contents.directories);
        Ok(())
    }

    fn add_redirects(&mut self, config: &Config, warnings: &mut Vec<Diagnostic>) {
        for (old, new) in &config.settings.redirects {
            let mut warn = |problem: String| {
                warnings.push(setting::warning(
                    config,
                    format!("the redirect of `{old}` is left out: {problem}"),
                    &Written::Key(old),
                ));
            };
            let (location, fragment) = new.split_at(new.find('#').unwrap_or(new.len()));
            let destination = match self.at_location(location).or_else(|| self.at_url(location)) {
                _ if url::is_external(new) => new.clone(),
                Some(target) => {
                    if let Target::Page(page) = target {
                        self.setting_links.extend(SettingLink::new(new, page));
                    }
                    self.url(target) + fragment
                }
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

    /// Finds a page or file by its location, as a setting writes it. If there is none, tries the text as a path.
    pub fn at_location(&self, location: &str) -> Option<Target> {
        let location = url::join("", location)?;
        self.by_location.get(&location).or_else(|| self.by_path.get(&location)).copied()
    }

    pub fn at_route(&self, route: &str) -> Option<Target> {
        self.by_output.get(&url::file(route)).copied()
    }

    /// What is served at a URL that starts at the top of the site. The URL may lack its final `/`.
    pub fn at_url(&self, url: &str) -> Option<Target> {
        let route = url::join("", &url::decode(url))?;
        self.at_route(&route).or_else(|| self.at_route(&(route + "/")))
    }

    /// Returns the path of the one source that has this file name, in whichever directory.
    pub fn named(&self, name: &str) -> Option<&str> {
        let by_name = self.by_name.get_or_init(|| {
            let targets = (0..self.pages.len()).map(Target::Page).chain((0..self.files.len()).map(Target::File));
            let name = |path: &str| last_part(path).to_lowercase();
            let mut by_name = FxHashMap::default();
            for target in targets {
                by_name.entry(name(self.path(target))).and_modify(|only| *only = None).or_insert(Some(target));
            }
            by_name
        });
        by_name.get(&name.to_lowercase())?.map(|target| self.path(target))
    }

    /// Returns the number of the page that the download or badge at `route` belongs to.
    pub fn owner(&self, route: &str) -> Option<usize> {
        self.pages.iter().position(|page| page.facts.attachments.iter().any(|path| path == route))
    }

    /// Returns the route of the redirect that is served at `route`, and where it leads.
    pub fn redirect(&self, route: &str) -> Option<(&String, &String)> {
        self.redirects.get_key_value(route).or_else(|| self.redirects.get_key_value(route.strip_suffix("index.html")?))
    }

    /// Returns whether a source, a redirect or the status page is served at `route`.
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

    /// Returns the URL from the top of the site. Asking for a file's URL marks the file as published.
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
