//! The menu that the plugins `awesome-nav` and `awesome-pages` make from a file in each directory.

use std::collections::{BTreeSet, HashSet};

use globset::GlobBuilder;

use super::catalog::Catalog;
use super::page::{stem, title_of_name};
use super::url;
use crate::config::{Config, NavEntry, NavTarget, nav_entries};
use crate::diagnostic::{Diagnostic, Severity, Subject};
use crate::markdown::Source;
use crate::markdown::yaml::Yaml;
use crate::names::{is_in, last_part, natural_order};

const KNOWN: &str = "title nav arrange hide ignore order sort append_unmatched";

struct Menu<'a> {
    config: &'a Config,
    file_name: &'a str,
    locations: BTreeSet<&'a str>,
    /// The pages, and the directories with their slash, that have their place already.
    placed: HashSet<String>,
    warnings: &'a mut Vec<Diagnostic>,
}

/// `None` if the project has neither plugin.
pub fn nav(config: &Config, catalog: &Catalog, warnings: &mut Vec<Diagnostic>) -> Option<Vec<NavEntry>> {
    let (file_name, stated) = (config.settings.mkdocs_menu_file.as_deref()?, &config.settings.nav);
    let locations = catalog.pages.iter().map(|page| &*page.location).collect();
    let mut menu = Menu { config, file_name, locations, placed: HashSet::new(), warnings };
    let rules = menu.rules("");
    Some(if stated.is_empty() { menu.directory("", &rules) } else { menu.listed("", stated, &rules) })
}

impl Menu<'_> {
    /// `directory` is empty, or ends with a slash.
    fn rules(&mut self, directory: &str) -> Yaml {
        let top = self.config.settings.sources.first().map_or("docs", |top| top.trim_end_matches('/'));
        let path = format!("{top}/{directory}{}", self.file_name);
        if !self.config.root.join(&path).is_file() {
            return Yaml::default();
        }
        let read = Source::read(&self.config.root, &path).and_then(|source| {
            let rules = Yaml::parse(&source, 0..source.text.len(), 0)?;
            for (key, name) in rules.entries().iter().filter_map(|(key, _)| Some((key, key.text()?))) {
                let warning = Diagnostic::warning(format!("the menu's setting `{name}` is not used"));
                let warning = warning.at(source.place(key.span.clone())).about(Subject::Unrendered);
                self.warnings.extend((!is_in(KNOWN, name)).then_some(warning));
            }
            Ok(rules)
        });
        read.unwrap_or_else(|error| {
            self.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
            Yaml::default()
        })
    }

    fn directory(&mut self, directory: &str, rules: &Yaml) -> Vec<NavEntry> {
        let stated = rules.get("nav").or(rules.get("arrange")).and_then(|nav| nav_entries(nav).ok());
        let takes_rest =
            stated.is_none() || rules.get("arrange").is_some() || rules.flag_at("append_unmatched") == Some(true);
        let rest = takes_rest.then(|| NavEntry { title: None, target: NavTarget::Path("...".to_owned()) });
        self.listed(directory, &Vec::from_iter(stated.into_iter().flatten().chain(rest)), rules)
    }

    /// A pattern takes only what no entry names, wherever that entry stands.
    fn listed(&mut self, directory: &str, entries: &[NavEntry], rules: &Yaml) -> Vec<NavEntry> {
        self.reserve(directory, entries);
        let mut expanded = Vec::new();
        for NavEntry { title, target } in entries {
            match target {
                NavTarget::Section(inner) => {
                    let target = NavTarget::Section(self.listed(directory, inner, rules));
                    expanded.push(NavEntry { title: title.clone(), target });
                }
                NavTarget::Path(path) if let Some(pattern) = pattern(path) => {
                    for member in self.matching(directory, pattern, rules) {
                        expanded.extend(self.entry(None, member));
                    }
                }
                NavTarget::Path(path) => expanded.extend(self.entry(title.clone(), self.resolved(directory, path))),
            }
        }
        expanded
    }

    fn reserve(&mut self, directory: &str, entries: &[NavEntry]) {
        for entry in entries {
            match &entry.target {
                NavTarget::Section(inner) => self.reserve(directory, inner),
                NavTarget::Path(path) => drop(self.placed.insert(self.resolved(directory, path))),
            }
        }
    }

    /// The location of the page or the directory that `path` names. Anything else stays as it is.
    fn resolved(&self, directory: &str, path: &str) -> String {
        let location = url::join(&format!("{directory}index.md"), path.trim_end_matches('/')).unwrap_or_default();
        let as_directory = format!("{location}/");
        match self.locations.contains(&*location) {
            true => location,
            // A directory that lists itself or one above it would never end.
            false if !directory.starts_with(&as_directory) && self.below(&as_directory).next().is_some() => {
                as_directory
            }
            false => path.to_owned(),
        }
    }

    fn below<'s>(&'s self, directory: &'s str) -> impl Iterator<Item = &'s str> {
        self.locations.range(directory..).map_while(move |location| location.strip_prefix(directory))
    }

    fn entry(&mut self, title: Option<String>, location: String) -> Option<NavEntry> {
        if !location.ends_with('/') || self.below(&location).next().is_none() {
            return Some(NavEntry { title, target: NavTarget::Path(location) });
        }
        // Two directories may list each other.
        let is_open = !self.placed.insert(format!("{location}\0"));
        let rules = self.rules(&location);
        if is_open || rules.flag_at("hide") == Some(true) {
            return None;
        }
        let of_name = || title_of_name(last_part(location.trim_end_matches('/')));
        let title = title.or(rules.text_at("title").map(str::to_owned)).unwrap_or_else(of_name);
        let entries = self.directory(&location, &rules);
        (!entries.is_empty()).then_some(NavEntry { title: Some(title), target: NavTarget::Section(entries) })
    }

    /// The index comes first, then the other pages, and then the directories.
    fn matching(&mut self, directory: &str, pattern: &str, rules: &Yaml) -> Vec<String> {
        let fits = |pattern: &str, name: &str| {
            let glob = GlobBuilder::new(pattern.trim_matches('/')).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(name.trim_end_matches('/')))
                && (name.ends_with('/') || !pattern.ends_with('/'))
        };
        let is_deep = pattern.trim_end_matches('/').contains('/') || pattern.contains("**");
        let names = self
            .below(directory)
            .filter_map(|rest| if is_deep { Some(rest) } else { rest.split_inclusive('/').next() });
        let ignored = rules.texts_at("ignore");
        let mut names = Vec::from_iter(BTreeSet::from_iter(names));
        names.retain(|name| {
            (pattern == "*" || fits(pattern, name)) && !ignored.iter().any(|ignored| fits(ignored, name))
        });
        let rank = |name: &str| (name.ends_with('/'), !["index", "README"].contains(&stem(name)));
        names.sort_by_cached_key(|name| natural_order(name));
        if rules.text_at("order").or_else(|| rules.get("sort")?.text_at("direction")) == Some("desc") {
            names.reverse();
        }
        names.sort_by_key(|name| rank(name));
        let mut members = Vec::from_iter(names.into_iter().map(|name| [directory, name].concat()));
        members.retain(|member| self.placed.insert(member.clone()));
        members
    }
}

/// `awesome-nav` writes `*.md`, and `awesome-pages` writes `...` or `... | *.md`.
fn pattern(path: &str) -> Option<&str> {
    let Some(options) = path.strip_prefix("...") else { return Some(path).filter(|path| path.contains('*')) };
    let last = options.rsplit('|').next().map(|last| last.trim().trim_start_matches("glob="));
    Some(last.filter(|last| !["", "flat"].contains(last)).unwrap_or("*"))
}
