//! Makes the pages that have no source file: the status page, the 404 page, redirects, and a front page for a site that
//! has none.

use super::article::Rendered;
use super::evidence::{Status, StatusFile};
use super::frame::Slot;
use super::navigation::TOP;
use super::{Site, url};
use crate::diagnostic::Result;
use crate::render::escaped;

impl Site {
    /// `None` if no page is a guide or has been audited.
    pub(super) fn status(&self) -> Option<Status<'_>> {
        Some(Status::new(&self.config, &self.title, &self.audits, &self.catalog.pages, self.catalog.status.as_ref()?))
    }

    /// The whole URL of the status page, if the site has one and knows its own address.
    pub fn status_url(&self) -> Option<String> {
        self.absolute_url(&url::encode(self.catalog.status.as_ref()?))
    }

    /// The route and the content of the status page, or of a file that comes with it.
    pub(super) fn status_file(&self, file: StatusFile) -> Result<(String, Vec<u8>)> {
        match file {
            StatusFile::Feed { route, xml } => Ok((route, xml.into_bytes())),
            StatusFile::Page { route, title, mut article, is_overview } => {
                let url = url::encode(&route);
                if is_overview {
                    let (root, version) = (url::root(&url), &self.theme.version);
                    article += &format!("<script defer src=\"{root}assets/js/status.js?{version}\"></script>");
                }
                Ok((route, self.frame(&Slot::new("status.html", &title, &url), &Rendered::of(article))?))
            }
        }
    }

    pub(super) fn front_html(&self) -> Result<Vec<u8>> {
        let mut html = format!("<h1>{}</h1>\n<ul>", escaped(&self.title));
        let entries = &self.navigation.entries;
        // If the only section is a directory such as `runbooks/`, its pages are listed in its place.
        let top = match entries[TOP].children[..] {
            [only] if entries[only].page.is_none() => only,
            _ => TOP,
        };
        for &entry in &entries[top].children {
            let (url, title) =
                (self.navigation.url(&self.catalog, "", entry), self.navigation.title(&self.catalog, entry));
            html += &format!("<li><a href=\"{}\">{}</a></li>", escaped(&url), escaped(title));
        }
        html += "</ul>";
        if self.catalog.pages.is_empty() {
            html += "<p>There are no pages yet. Write one in <code>content/index.md</code>.</p>";
        }
        self.frame(&Slot::new("page.html", &self.title, ""), &Rendered::of(html))
    }

    /// `base` is the site's path on its host.
    pub(super) fn not_found_html(&self, base: &str) -> Result<Vec<u8>> {
        let front = format!("<a href=\"{}\">front page</a>", escaped(base));
        let html = format!("<h1>Page not found</h1>\n<p>It may have moved. Try the search, or go to the {front}.</p>");
        self.frame(&Slot { base: Some(base), ..Slot::new("404.html", "Page not found", "") }, &Rendered::of(html))
    }
}

/// A page at `route` that sends its reader to `destination`, and to the same anchor if `destination` names none.
/// Without a web server the URL of a directory would list its files, so the script then names the page's file.
pub fn redirect(route: &str, destination: &str) -> String {
    let url = if url::is_external(destination) {
        destination.to_owned()
    } else {
        url::relative(&url::encode(route), destination)
    };
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>Moved</title>\n\
         <link rel=\"canonical\" href=\"{url}\"><meta name=\"robots\" content=\"noindex\">\n\
         <script>const to = new URL(document.querySelector(\"link\").href); to.hash ||= location.hash;\n\
         if (to.protocol === \"file:\" && to.pathname.endsWith(\"/\")) to.pathname += \"index.html\";\n\
         location.replace(to);</script>\n\
         <meta http-equiv=\"refresh\" content=\"0; url={url}\"></head>\n\
         <body>This page has <a href=\"{url}\">moved</a>.</body></html>\n",
        url = escaped(&url)
    )
}
