//! Links to a place in a page, which can be checked only once every page has been rendered.

use super::Site;
use super::links::{AnchorLink, MOST_NAMES_COMPARED, warning};
use super::page::Page;
use crate::diagnostic::{Diagnostic, Subject, nearest};
use crate::markdown::{MOST_WARNINGS, Source};

impl Site {
    /// Warnings for those of a page's `links` whose anchor is missing. `anchors` gives a page's, sorted, if they are known.
    pub(super) fn broken_anchors<'a>(
        &self,
        page: &Page,
        links: &[AnchorLink],
        anchors: impl Fn(usize) -> Option<&'a [String]>,
    ) -> Vec<Diagnostic> {
        let mut broken = links
            .iter()
            .filter(|link| anchors(link.page).is_some_and(|ids| ids.binary_search(&link.anchor).is_err()))
            .peekable();
        if broken.peek().is_none() {
            return Vec::new();
        }
        let source = Source::read(&self.config.root, &page.path).unwrap_or_else(|_| Source::new(&page.path, ""));
        let report = |link: &AnchorLink| {
            let message = format!("{} has no anchor `#{}`", self.catalog.pages[link.page].path, link.anchor);
            let help = match nearest(
                &link.anchor,
                anchors(link.page).into_iter().flatten().take(MOST_NAMES_COMPARED).map(String::as_str),
            ) {
                Some(near) => format!("did you mean `#{near}`?"),
                None => "link to one of that page's headings".to_owned(),
            };
            warning(&source, message, &format!("#{}", link.anchor), link.offset).help(help).about(Subject::Anchor)
        };
        broken.take(MOST_WARNINGS).map(report).collect()
    }
}
