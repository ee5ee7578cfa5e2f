//! Writes the files that programs read: the sitemap and `llms.txt`.

use super::navigation::TOP;
use super::{Site, url};
use crate::render::escaped;

impl Site {
    /// Returns the sitemap. Without `base_url` its URLs start with `/`, which link checkers accept but search engines
    /// do not.
    pub(super) fn sitemap(&self) -> String {
        let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
        xml += "<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n";
        for url in self.catalog.pages.iter().map(|page| &page.url).chain(&self.catalog.status) {
            let url = self.absolute_url(url).unwrap_or_else(|| format!("/{url}"));
            xml.extend(["<url><loc>", &escaped(&url), "</loc></url>\n"]);
        }
        xml + "</urlset>\n"
    }

    /// Lists the pages under their top-level sections, in the form that llmstxt.org describes.
    pub(super) fn llms_txt(&self) -> String {
        let mut text = format!("# {}\n", self.title);
        if let Some(description) = &self.config.settings.description {
            text += &format!("\n> {description}\n");
        }
        let (mut sections, mut loose) = (String::new(), String::new());
        for &entry in &self.navigation.entries[TOP].children {
            if self.navigation.entries[entry].children.is_empty() {
                self.list_pages(entry, &mut loose);
            } else {
                sections += &format!("\n## {}\n\n", self.navigation.title(&self.catalog, entry));
                self.list_pages(entry, &mut sections);
            }
        }
        [text.as_str(), if loose.is_empty() { "" } else { "\n## Pages\n\n" }, &loose, &sections].concat()
    }

    fn list_pages(&self, entry: usize, out: &mut String) {
        let entry = &self.navigation.entries[entry];
        if let Some(page) = entry.page.map(|number| &self.catalog.pages[number]) {
            let url = self.absolute_url(&page.url).unwrap_or_else(|| url::relative("", &page.url));
            out.extend(["- [", &page.facts.title.replace('[', "\\[").replace(']', "\\]"), "](", &url, ")"]);
            out.extend(
                page.facts.description.iter().map(|description| format!(": {}", description.replace('\n', " "))),
            );
            out.push('\n');
        }
        for &child in &entry.children {
            self.list_pages(child, out);
        }
    }
}
