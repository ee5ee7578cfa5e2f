//! Writes an Atom feed (RFC 4287). An entry keeps its id from build to build, so that readers show it once.

use std::fmt::Write;

use jiff::Timestamp;

use crate::config::Config;
use crate::render::escaped;
use crate::site::url;

pub const MOST_ENTRIES: usize = 100;

pub struct Feed<'a> {
    pub config: &'a Config,
    /// The site's title.
    pub site: &'a str,
    /// What tells it from the site's other feeds.
    pub identity: &'a str,
    pub title: &'a str,
    pub route: &'a str,
    /// The route of the page that it is about.
    pub page: &'a str,
}

pub struct Entry {
    /// What its id is made from.
    pub identity: String,
    pub title: String,
    pub time: Timestamp,
    /// What follows the page's URL in its link.
    pub query: String,
    pub html: String,
}

impl Feed<'_> {
    fn base(&self) -> Option<&str> {
        self.config.settings.base_url.as_deref().map(|base| base.trim_end_matches('/'))
    }

    /// The escaped target of a link to the URL `to`, which starts at the top of the site.
    pub fn link(&self, to: &str) -> String {
        escaped(&self.base().map_or_else(|| url::relative(&url::encode(self.route), to), |base| format!("{base}/{to}")))
    }

    fn id(&self, text: &str) -> String {
        let whole = format!("{} {}{text}", self.base().unwrap_or(self.site), self.identity);
        format!("urn:runbook:{}", &blake3::hash(whole.as_bytes()).to_hex()[..32])
    }

    /// The newest of the `entries` comes first.
    pub fn xml(&self, updated: Timestamp, entries: impl Iterator<Item = Entry>) -> String {
        let page = self.link(&url::encode(self.page));
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<feed xmlns=\"http://www.w3.org/2005/Atom\">\n\
             <id>{}</id><title>{}: changes</title><updated>{updated:.0}</updated><author><name>{}</name></author>\n\
             <link rel=\"self\" href=\"{}\"/><link href=\"{page}\"/>\n",
            self.id(""),
            escaped(self.title),
            escaped(self.site),
            self.link(&url::encode(self.route)),
        );
        for entry in entries.take(MOST_ENTRIES) {
            let _ = writeln!(
                xml,
                "<entry><id>{}</id><title>{}</title><updated>{:.0}</updated><link href=\"{page}{}\"/>\
                 <content type=\"html\">{}</content></entry>",
                self.id(&entry.identity),
                escaped(&entry.title),
                entry.time,
                entry.query,
                escaped(&entry.html),
            );
        }
        // XML has no way to write these characters.
        xml.retain(|c| (c >= ' ' || c == '\n' || c == '\t') && !matches!(c, '\u{fffe}' | '\u{ffff}'));
        xml + "</feed>\n"
    }
}
