//! Checks links to a place in a page. This can be done only after every page has been rendered.

use super::links::{AnchorLink, MOST_NAMES_COMPARED, warning};
use super::model::Site;
use super::page::Page;
use super::setting::{self, Written};
use super::url;
use crate::diagnostic::{Diagnostic, Subject, nearest};
use crate::markdown::{MOST_WARNINGS, Source};

pub struct Anchors<'a> {
    pub site: &'a Site,
    /// The sorted ids of each page, or `None` for a page that could not be rendered.
    pub by_page: Vec<Option<&'a [String]>>,
}

impl Anchors<'_> {
    /// A warning for each of a page's `links` whose anchor is missing.
    pub fn check_page(&self, page: &Page, links: &[AnchorLink]) -> Vec<Diagnostic> {
        let mut broken = links.iter().filter(|link| self.lacks(link.page, &link.anchor)).peekable();
        if broken.peek().is_none() {
            return Vec::new();
        }
        let source = Source::read(&self.site.config.root, &page.path).unwrap_or_else(|_| Source::new(&page.path, ""));
        let report = |link: &AnchorLink| {
            let placed = |message| warning(&source, message, &format!("#{}", link.anchor), link.offset);
            self.report(link.page, &link.anchor, placed)
        };
        broken.take(MOST_WARNINGS).map(report).collect()
    }

    /// A warning for each entry of `nav` and each redirect whose anchor is missing.
    pub fn check_settings(&self) -> Vec<Diagnostic> {
        let links = self.site.navigation.setting_links.iter().chain(&self.site.catalog.setting_links);
        let mut warnings = Vec::new();
        for link in links.filter(|link| self.lacks(link.page, &link.anchor)).take(MOST_WARNINGS) {
            let placed = |message| setting::warning(&self.site.config, message, &Written::Value(&link.written));
            warnings.push(self.report(link.page, &link.anchor, placed));
        }
        warnings.dedup();
        warnings
    }

    /// `anchor` is decoded. A browser also tries it as it was written, so an id may hold `%3A` itself.
    fn lacks(&self, page: usize, anchor: &String) -> bool {
        let is_encoded = |id: &String| id.contains('%') && url::decode(id) == *anchor;
        self.by_page[page].is_some_and(|ids| ids.binary_search(anchor).is_err() && !ids.iter().any(is_encoded))
    }

    /// `placed` makes a warning of the message, at the place of the link.
    fn report(&self, page: usize, anchor: &str, placed: impl FnOnce(String) -> Diagnostic) -> Diagnostic {
        let ids = self.by_page[page].into_iter().flatten().take(MOST_NAMES_COMPARED).map(String::as_str);
        let help = match nearest(anchor, ids) {
            Some(near) => format!("did you mean `#{near}`?"),
            None => "link to one of that page's headings".to_owned(),
        };
        let message = format!("{} has no anchor `#{anchor}`", self.site.catalog.pages[page].path);
        placed(message).help(help).about(Subject::Anchor)
    }
}
