//! The tree of the site's pages. It comes from the setting `nav` if that is set, and from the directories otherwise.

use std::collections::BTreeMap;

use super::catalog::{Catalog, Target};
use super::page::title_of_name;
use super::setting::{self, SettingLink, Written};
use super::{menu_files, url};
use crate::config::{Config, NavEntry, NavTarget, is_markdown};
use crate::diagnostic::Diagnostic;
use crate::names::{last_part, natural_order};

/// The entry that holds all others, and is itself never shown.
pub const TOP: usize = 0;

#[derive(Default)]
pub struct Entry {
    /// If this is `None`, the page's own title is used.
    title: Option<String>,
    pub page: Option<usize>,
    /// The URL of an entry that is not a page. It is absolute, or starts at the top of the site.
    url: Option<String>,
    pub parent: usize,
    /// Its place among its parent's children.
    pub position: usize,
    pub children: Vec<usize>,
}

pub struct Navigation {
    pub entries: Vec<Entry>,
    /// The entries of `nav` that lead to a place in a page.
    pub setting_links: Vec<SettingLink>,
    /// The entries that are pages, in reading order.
    order: Vec<usize>,
    /// Each page's first place in `order`.
    places: Vec<Option<usize>>,
}

impl Navigation {
    pub fn new(config: &Config, catalog: &Catalog, warnings: &mut Vec<Diagnostic>) -> Self {
        let mut navigation = Self {
            entries: vec![Entry::default()],
            setting_links: Vec::new(),
            order: Vec::new(),
            places: vec![None; catalog.pages.len()],
        };
        if let Some(nav) = menu_files::nav(config, catalog, warnings) {
            navigation.add_stated(config, catalog, TOP, &nav, warnings);
        } else if config.settings.nav.is_empty() {
            navigation.add_directory(catalog, TOP, 0, (0..catalog.pages.len()).collect());
        } else {
            navigation.add_stated(config, catalog, TOP, &config.settings.nav, warnings);
        }
        navigation
    }

    fn add(&mut self, parent: usize, entry: Entry) -> usize {
        let (number, position) = (self.entries.len(), self.entries[parent].children.len());
        self.entries[parent].children.push(number);
        self.entries.push(Entry { parent, position, ..entry });
        number
    }

    /// Adds a page. An index page that comes first in a section becomes that section's own page.
    fn add_page(&mut self, catalog: &Catalog, parent: usize, title: Option<String>, page: usize) {
        let section = &self.entries[parent];
        let leads =
            parent != TOP && section.page.is_none() && section.children.is_empty() && catalog.pages[page].is_index();
        let entry = if leads { parent } else { self.add(parent, Entry { title, ..Entry::default() }) };
        self.entries[entry].page = Some(page);
        self.places[page].get_or_insert(self.order.len());
        self.order.push(entry);
    }

    /// Adds the `pages` of one directory. Their locations all start with the directory's path, which is `skip` bytes
    /// long.
    fn add_directory(&mut self, catalog: &Catalog, parent: usize, skip: usize, pages: Vec<usize>) {
        let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for page in pages {
            let rest = &catalog.pages[page].location[skip..];
            members.entry(rest.split_inclusive('/').next().unwrap_or(rest)).or_default().push(page);
        }
        let own_page = |name: &str, pages: &[usize]| {
            let is_own = |&page: &usize| {
                let page = &catalog.pages[page];
                !name.ends_with('/') || page.is_index() && url::directory(&page.location).len() == skip + name.len()
            };
            pages.iter().copied().find(is_own).map(|page| &catalog.pages[page])
        };
        let mut members: Vec<_> = members.into_iter().collect();
        members.sort_by_cached_key(|(name, pages)| {
            let (is_directory, page) = (name.ends_with('/'), own_page(name, pages));
            let weight = page.and_then(|page| page.facts.weight).unwrap_or(i64::MAX);
            (is_directory || !page.is_some_and(|page| page.is_index()), weight, is_directory, order_of(name))
        });
        for (name, pages) in members {
            match name.strip_suffix('/') {
                None => self.add_page(catalog, parent, None, pages[0]),
                Some(directory) => {
                    let title = own_page(name, &pages).is_none().then(|| title_of_name(directory));
                    let section = self.add(parent, Entry { title, ..Entry::default() });
                    self.add_directory(catalog, section, skip + name.len(), pages);
                }
            }
        }
    }

    fn add_stated(
        &mut self,
        config: &Config,
        catalog: &Catalog,
        parent: usize,
        stated: &[NavEntry],
        warnings: &mut Vec<Diagnostic>,
    ) {
        for NavEntry { title, target } in stated {
            match target {
                NavTarget::Section(entries) => {
                    let section =
                        self.add(parent, Entry { title: Some(title.clone().unwrap_or_default()), ..Entry::default() });
                    self.add_stated(config, catalog, section, entries, warnings);
                }
                NavTarget::Path(path) if self.add_path(config, catalog, parent, title.as_deref(), path) => {}
                NavTarget::Path(path) => {
                    let message = format!("`nav` names `{path}`, which is no page");
                    let warning = setting::warning(config, message, &Written::Value(path));
                    warnings
                        .push(warning.help("give a page's path within the directory of pages, a directory, or a URL"));
                }
            }
        }
    }

    /// Adds what `path` names: a source file, a directory of pages, or a URL. Returns false if it names nothing.
    fn add_path(&mut self, config: &Config, catalog: &Catalog, parent: usize, title: Option<&str>, path: &str) -> bool {
        let titled = |otherwise: &str| Entry { title: Some(title.unwrap_or(otherwise).to_owned()), ..Entry::default() };
        let (location, suffix) = path.split_at(path.find(['#', '?']).unwrap_or(path.len()));
        // `Jobs:a.md` is a title whose colon lacks its space, and no URL.
        let is_external = url::is_external(path) && (path.contains("//") || !is_markdown(path));
        let source = catalog.at_location(location).filter(|_| !is_external);
        if source.is_none() && !is_external && !path.starts_with('/') {
            let name = path.trim_end_matches('/');
            let directory = format!("{name}/");
            let is_inside = |&page: &usize| catalog.pages[page].location.starts_with(&directory);
            let pages: Vec<usize> = (0..catalog.pages.len()).filter(is_inside).collect();
            if !pages.is_empty() {
                let section = self.add(parent, titled(&title_of_name(last_part(name))));
                self.add_directory(catalog, section, directory.len(), pages);
                return true;
            }
        }
        let base = url::base_path(config.settings.base_url.as_deref().unwrap_or_default());
        let from_top = if path.starts_with('/') { location.strip_prefix(&base) } else { Some(location) };
        let url = match source.or_else(|| catalog.at_url(from_top.filter(|_| !is_external)?)) {
            Some(Target::Page(page)) if suffix.is_empty() && source.is_some() => {
                self.add_page(catalog, parent, title.map(str::to_owned), page);
                return true;
            }
            Some(target) => {
                if let Target::Page(page) = target {
                    self.setting_links.extend(SettingLink::new(path, page));
                }
                catalog.url(target) + suffix
            }
            None if is_external || path.starts_with('/') || catalog.has(&url::decode(location)) => path.to_owned(),
            None => return false,
        };
        self.add(parent, Entry { url: Some(url), ..titled(path) });
        true
    }

    pub fn title<'a>(&'a self, catalog: &'a Catalog, entry: usize) -> &'a str {
        let entry = &self.entries[entry];
        entry.title.as_deref().or_else(|| Some(&catalog.pages[entry.page?].facts.title)).unwrap_or_default()
    }

    pub fn url(&self, catalog: &Catalog, from: &str, entry: usize) -> String {
        let mut url = String::with_capacity(64);
        self.push_url(catalog, from, entry, &mut url);
        url
    }

    /// Appends the URL that an entry leads to from the page at the URL `from`. A section leads to its first page.
    pub fn push_url(&self, catalog: &Catalog, from: &str, entry: usize, out: &mut String) {
        match &self.entries[entry] {
            Entry { page: Some(page), .. } => url::push_relative(from, &catalog.pages[*page].url, out),
            Entry { url: Some(whole), .. } if url::is_external(whole) || whole.starts_with('/') => out.push_str(whole),
            Entry { url: Some(url), .. } => url::push_relative(from, url, out),
            Entry { children, .. } => {
                children.iter().take(1).for_each(|&first| self.push_url(catalog, from, first, out))
            }
        }
    }

    /// The first entry at or below `entry` whose page shows `entry` unfolded in its sidebar. A link to another site
    /// does not, and neither does a page that `nav` lists earlier too.
    pub fn opener(&self, entry: usize) -> Option<usize> {
        let Entry { page, children, .. } = &self.entries[entry];
        let is_own = page.and_then(|page| self.places[page]).is_some_and(|place| self.order[place] == entry);
        if is_own { Some(entry) } else { children.iter().find_map(|&child| self.opener(child)) }
    }

    /// Returns the entries from the top of the tree down to a page's own. The list is empty if the navigation lacks the
    /// page.
    pub fn trail(&self, page: usize) -> Vec<usize> {
        let own = self.places[page].map(|place| self.order[place]);
        let mut trail: Vec<usize> =
            std::iter::successors(own, |&entry| Some(self.entries[entry].parent).filter(|&above| above != TOP))
                .collect();
        trail.reverse();
        trail
    }

    /// Returns the entries to read before and after a page.
    pub fn neighbours(&self, page: usize) -> [Option<usize>; 2] {
        [-1, 1].map(|step| self.order.get(self.places[page]?.checked_add_signed(step)?).copied())
    }
}

/// A file's name is compared without its extension.
fn order_of(name: &str) -> Vec<u8> {
    natural_order(name.rsplit_once('.').filter(|_| !name.ends_with('/')).map_or(name, |(stem, _)| stem))
}
