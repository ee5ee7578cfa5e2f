//! Puts the theme around an article. All template variables are set here, and listed in the manual's page on themes.

use std::collections::{BTreeMap, BTreeSet};

use tera::{Context, Value};

use super::article::{Rendered, hides};
use super::catalog::{Catalog, Target};
use super::page::title_of_name;
use super::setting::{self, Written};
use super::sidebar::Sidebar;
use super::{Site, url};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};

const DEEPEST_LISTED_HEADING: u8 = 4;

/// The place in the site at which an article is shown.
pub struct Slot<'a> {
    pub template: &'a str,
    pub title: &'a str,
    pub url: &'a str,
    /// The page's number, or `None` for a generated page.
    pub number: Option<usize>,
    /// The site's path on its host. It is set for the 404 page, which is shown at any depth and so cannot use relative
    /// links.
    pub base: Option<&'a str>,
}

impl<'a> Slot<'a> {
    pub fn new(template: &'a str, title: &'a str, url: &'a str) -> Self {
        Self { template, title, url, number: None, base: None }
    }
}

fn object<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    BTreeMap::from(fields).into()
}

impl Site {
    pub(super) fn describe_to_theme(&mut self) {
        let settings = &self.config.settings;
        let mut image = |stated: &Option<String>| {
            own_files(&self.config, &self.catalog, stated.as_slice(), &mut self.warnings).pop()
        };
        let (logo, favicon) = (image(&settings.logo), image(&settings.favicon));
        let site = object([
            ("title", self.title.as_str().into()),
            ("description", settings.description.clone().into()),
            ("base_url", settings.base_url.clone().into()),
            ("language", settings.language.as_deref().unwrap_or("en").into()),
            ("copyright", settings.copyright.as_deref().map(Value::safe_string).into()),
            ("repo_url", settings.repo_url.clone().into()),
            ("status_url", self.catalog.status.clone().into()),
            ("favicon", favicon.or_else(|| logo.clone()).into()),
            ("logo", logo.into()),
            ("primary_color", settings.primary_color.clone().into()),
            ("accent_color", settings.accent_color.clone().into()),
            ("extra_css", self.extra_css.clone().into()),
            ("extra_javascript", self.extra_javascript.clone().into()),
            ("theme_version", Value::safe_string(&self.theme.version)),
        ]);
        self.theme.set("site", site);
    }

    pub(super) fn page_html(&self, number: usize, rendered: &Rendered) -> Result<Vec<u8>> {
        let page = &self.catalog.pages[number];
        self.frame(
            &Slot { number: Some(number), ..Slot::new("page.html", self.page_title(number), &page.url) },
            rendered,
        )
    }

    pub(super) fn frame(&self, slot: &Slot, rendered: &Rendered) -> Result<Vec<u8>> {
        let (settings, navigation) = (&self.config.settings, &self.navigation);
        let page = slot.number.map(|number| &self.catalog.pages[number]);
        let hides = |part: &str| hides(&rendered.front_matter, part);
        let link = |entry: usize| {
            let url = navigation.url(&self.catalog, slot.url, entry);
            object([("title", navigation.title(&self.catalog, entry).into()), ("url", url.into())])
        };
        let trail = slot.number.map(|number| navigation.trail(number)).unwrap_or_default();
        let breadcrumbs: Vec<Value> =
            trail.iter().take(trail.len().saturating_sub(1)).map(|&entry| link(entry)).collect();
        let [previous, next] = slot.number.map(|number| navigation.neighbours(number)).unwrap_or_default();
        let sidebar = if slot.base.is_some() {
            String::new()
        } else {
            Sidebar { navigation, catalog: &self.catalog, from: slot.url, trail: &trail }.html()
        };
        let listed = rendered
            .headings
            .iter()
            .filter(|heading| (2..=DEEPEST_LISTED_HEADING).contains(&heading.level) && !hides("toc"));
        let contents: Vec<Value> = listed
            .map(|heading| {
                object([
                    ("level", heading.level.into()),
                    ("id", heading.id.as_str().into()),
                    ("title", heading.title.as_str().into()),
                ])
            })
            .collect();
        let description = page.and_then(|page| page.facts.description.clone()).or_else(|| settings.description.clone());

        let mut context = Context::new();
        context.insert_value("root", slot.base.map_or_else(|| Value::safe_string(&url::root(slot.url)), Value::from));
        context.insert_value(
            "page",
            object([
                ("title", slot.title.into()),
                ("description", description.into()),
                ("content", Value::safe_string(&rendered.html)),
                ("has_diagrams", rendered.has_diagrams.into()),
                ("has_software", rendered.has_software.into()),
                ("url", slot.url.into()),
                ("canonical_url", self.absolute_url(slot.url).filter(|_| slot.base.is_none()).into()),
                ("edit_url", page.and_then(|page| self.edit_url(&page.path)).into()),
                ("navigation", Value::safe_string(&sidebar)),
                ("hides_navigation", hides("navigation").into()),
                ("breadcrumbs", breadcrumbs.into()),
                ("contents", contents.into()),
                ("previous", previous.map(link).into()),
                ("next", next.map(link).into()),
                ("placeholders", self.placeholders(rendered).into()),
                ("front_matter", Value::from_serializable(&rendered.front_matter)),
            ]),
        );
        self.theme.render(slot.template, &context, rendered.html.len() + sidebar.len() + (8 << 10))
    }

    pub(super) fn absolute_url(&self, url: &str) -> Option<String> {
        Some(format!("{}/{url}", self.config.settings.base_url.as_ref()?.trim_end_matches('/')))
    }

    /// Returns the URL for editing the page at `path`. The setting `edit_url` points at the first directory of pages,
    /// and the other directories are found from there.
    fn edit_url(&self, path: &str) -> Option<String> {
        let prefix = self.config.settings.edit_url.as_ref()?.trim_end_matches('/');
        let rest = url::relative(&url::encode(&self.catalog.first_directory), &url::encode(path));
        let (mut prefix, mut rest) = (prefix, rest.as_str());
        while let (Some(below), Some((above, _))) = (rest.strip_prefix("../"), prefix.rsplit_once('/')) {
            (prefix, rest) = (above, below);
        }
        Some(format!("{prefix}/{rest}"))
    }

    /// Returns the names of the placeholders as a JSON array. Their values are never published.
    fn placeholders(&self, rendered: &Rendered) -> String {
        let settings = &self.config.settings;
        let configured = settings.fill.keys().chain(settings.cluster.values().flat_map(|cluster| cluster.fill.keys()));
        let names: BTreeSet<&String> =
            configured.chain(&rendered.placeholders).filter(|name| !name.is_empty()).collect();
        serde_json::to_string(&names).expect("strings serialise")
    }
}

/// Returns the `title` setting, or else the front page's title, or else the project directory's name.
pub fn site_title(config: &Config, catalog: &Catalog) -> String {
    match (&config.settings.title, catalog.at_route("")) {
        (Some(title), _) => title.clone(),
        (None, Some(Target::Page(front))) if catalog.pages[front].facts.is_titled => {
            catalog.pages[front].facts.title.clone()
        }
        _ => title_of_name(&config.root.file_name().unwrap_or_default().to_string_lossy()),
    }
}

/// Returns the URLs of the files that a setting names. A site loads nothing from another host, so that it works
/// offline.
pub fn own_files(config: &Config, catalog: &Catalog, stated: &[String], warnings: &mut Vec<Diagnostic>) -> Vec<String> {
    let mut urls = Vec::new();
    for name in stated {
        match catalog.at_location(name.split('?').next().unwrap_or_default()) {
            Some(file @ Target::File(_)) => urls.push(catalog.url(file)),
            _ => {
                let problem = if url::is_external(name) { "it is on another host" } else { "there is no such file" };
                let warning =
                    setting::warning(config, format!("`{name}` is not loaded: {problem}"), &Written::Value(name));
                warnings.push(warning.help("put the file in the directory of pages, and give its path from there"));
            }
        }
    }
    urls
}
