//! Resolves the links between pages, and reports those that lead nowhere.

use super::catalog::Target;
use super::page::Page;
use super::{Site, url};
use crate::bytes::find_any;
use crate::config::{is_markdown, own_path};
use crate::diagnostic::{Diagnostic, Subject, nearest};
use crate::markdown::{MOST_WARNINGS, Source};
use crate::names::last_part;

/// A suggestion is looked for among only this many names. A site may have thousands of broken links into a directory of
/// thousands of pages.
pub const MOST_NAMES_COMPARED: usize = 200;

/// A link to a place in a page. It can be checked only when that page has been rendered.
pub struct AnchorLink {
    pub offset: usize,
    pub page: usize,
    pub anchor: String,
}

/// Resolves the links of one page.
pub struct Links<'a> {
    site: &'a Site,
    number: usize,
    page: &'a Page,
    source: &'a Source,
    /// The number of the page that each link leads to.
    pub linked_pages: Vec<usize>,
    pub anchor_links: Vec<AnchorLink>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Links<'a> {
    pub fn new(site: &'a Site, number: usize, source: &'a Source) -> Self {
        Self {
            site,
            number,
            page: &site.catalog.pages[number],
            source,
            linked_pages: Vec::with_capacity(32),
            anchor_links: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Returns the URL to write for `written`, or `None` to keep it.
    pub fn resolve(&mut self, written: &str, offset: usize) -> Option<String> {
        if url::is_external(written) {
            self.check_own_url(written, offset);
            return None;
        }
        let (path, suffix) = written.split_at(find_any(written.as_bytes(), *b"#?").unwrap_or(written.len()));
        let path = url::decode(path);
        let found = if path.is_empty() { Some(Target::Page(self.number)) } else { self.find(&path) };
        if let Some(Target::Page(page)) = found {
            self.linked_pages.push(page);
            self.note_anchor(page, suffix, offset);
        }
        let url = match found {
            _ if path.is_empty() => return None,
            Some(target) => self.site.catalog.url(target),
            None => match self.routes(&path).into_iter().find(|route| self.is_generated(route)) {
                Some(route) => url::encode(&route),
                None => {
                    self.report_broken(written, &path, offset);
                    return None;
                }
            },
        };
        Some(url::relative(&self.page.url, &url) + suffix)
    }

    /// A full URL stays as it is written, but one of this site must lead to something that the site has.
    fn check_own_url(&mut self, written: &str, offset: usize) {
        let base_url = self.site.config.settings.base_url.as_deref();
        let Some(own) = base_url.and_then(|base_url| own_path(base_url, written)) else { return };
        let (path, suffix) = own.split_at(find_any(own.as_bytes(), *b"#?").unwrap_or(own.len()));
        let route = url::join("", &url::decode(path)).unwrap_or_default();
        match self.site.catalog.at_url(path) {
            Some(Target::Page(page)) => self.note_anchor(page, suffix, offset),
            Some(Target::File(_)) => {}
            None if self.is_generated(&route) || self.is_generated(&format!("{route}/")) => {}
            None if self.warnings.len() >= MOST_WARNINGS || written.contains("{{") => {}
            None => {
                let help = match self.site.catalog.named(&format!("{}.md", last_part(&route))) {
                    Some(meant) => {
                        format!("did you mean `{}`?", url::relative(&url::encode(&self.page.path), &url::encode(meant)))
                    }
                    None => "link to a page by its path, from this page's directory".to_owned(),
                };
                let message = format!("this site has no page at `{written}`");
                self.warnings.push(warning(self.source, message, written, offset).help(help).about(Subject::Url));
            }
        }
    }

    fn note_anchor(&mut self, page: usize, suffix: &str, offset: usize) {
        self.anchor_links.extend(url::anchor(suffix).map(|anchor| AnchorLink { offset, page, anchor }));
    }

    /// Finds a link's target. An author may write the path of a source file as on GitHub, or the URL that the browser
    /// sees.
    fn find(&self, path: &str) -> Option<Target> {
        let catalog = &self.site.catalog;
        let as_source = match path.strip_prefix('/') {
            Some(from_top) => catalog.at_location(from_top),
            None => url::join(&self.page.path, path)
                .and_then(|path| catalog.at_path(&path))
                .or_else(|| catalog.at_location(&url::join(&self.page.location, path)?)),
        };
        as_source.or_else(|| self.routes(path).iter().find_map(|route| catalog.at_route(route)))
    }

    fn routes(&self, path: &str) -> Vec<String> {
        let routes = if path.starts_with('/') {
            let base = url::base_path(self.site.config.settings.base_url.as_deref().unwrap_or_default());
            [path.strip_prefix(&base).and_then(|path| url::join("", path)), url::join("", path)]
        } else {
            [url::join(&self.page.route, path), url::join(&self.page.location, path)]
        };
        routes.into_iter().flatten().flat_map(|route| [route.clone(), route + "/"]).collect()
    }

    fn is_generated(&self, route: &str) -> bool {
        ["", "llms.txt", "sitemap.xml"].contains(&route)
            || self.site.catalog.has(route)
            || self.site.theme.assets().any(|(path, _)| path == route)
            || self.site.catalog.owner(route).is_some()
    }

    fn report_broken(&mut self, written: &str, path: &str, offset: usize) {
        let base = url::base_path(self.site.config.settings.base_url.as_deref().unwrap_or_default());
        // A URL on the same host but outside the site cannot be checked.
        if path.starts_with('/') && !path.starts_with(&base) && !is_markdown(path) {
            return;
        }
        if self.warnings.len() >= MOST_WARNINGS {
            return;
        }
        let wanted = url::join(&self.page.path, path).unwrap_or_default();
        let help = match self.meant(&wanted) {
            _ if self.site.config.root.join(&wanted).is_file() => {
                format!("{wanted} exists, but is no part of the site")
            }
            Some(meant) => {
                format!("did you mean `{}`?", url::relative(&url::encode(&self.page.path), &url::encode(&meant)))
            }
            None => "give the path of a page or file, from this page's directory".to_owned(),
        };
        // Such a link comes from a Jinja macro that was not run, so it is not counted as a broken link.
        let subject = if written.contains("{{") { Subject::Unrendered } else { Subject::Link };
        self.warnings.push(
            warning(self.source, format!("broken link to `{written}`"), written, offset).help(help).about(subject),
        );
    }

    /// Suggests a file for the broken path `wanted`: one with the same name in another directory, or one with a similar
    /// name in the same directory.
    fn meant(&self, wanted: &str) -> Option<String> {
        let (catalog, (directory, name)) = (&self.site.catalog, wanted.split_at(url::directory(wanted).len()));
        catalog.named(name).map(String::from).or_else(|| {
            let entries =
                std::fs::read_dir(self.site.config.root.join(directory)).ok()?.flatten().take(MOST_NAMES_COMPARED);
            let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            let path = format!("{directory}{}", nearest(name, names.iter().map(String::as_str))?);
            catalog.at_path(&path).map(|_| path)
        })
    }

    /// Returns the URL of the heading or anchor `id`: on this page if it is there, and else on the nearest.
    pub fn autoref(&mut self, id: &str, offset: usize) -> Option<String> {
        let targets = self.site.autorefs.get_or_init(|| self.site.autoref_targets());
        let distance = |&&page: &&usize| url::relative(&self.page.url, &self.site.catalog.pages[page].url).len();
        let Some(&page) = targets.get(id).and_then(|pages| pages.iter().min_by_key(distance)) else {
            let help = "give a heading or anchor that id, or escape the brackets";
            if self.warnings.len() < MOST_WARNINGS {
                self.warnings.push(
                    warning(self.source, format!("no page has the anchor `{id}`"), id, offset)
                        .help(help)
                        .about(Subject::Anchor),
                );
            }
            return None;
        };
        self.linked_pages.push(page);
        let path = if page == self.number {
            String::new()
        } else {
            url::relative(&self.page.url, &self.site.catalog.pages[page].url)
        };
        Some(format!("{path}#{id}"))
    }
}

/// Makes a warning about the link at `offset`. It underlines `text` if that is on the link's first line, and the link's
/// start otherwise.
pub fn warning(source: &Source, message: String, text: &str, offset: usize) -> Diagnostic {
    let line = source.text.get(offset..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let span = line.find(text).map_or(offset..offset + 1, |at| offset + at..offset + at + text.len());
    Diagnostic::warning(message).at(source.place(span))
}
