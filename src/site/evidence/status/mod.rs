//! The status page, a page of history for each guide, and the feed of changes.

mod feed;
mod history;
mod overview;
mod row;
mod table;

use std::collections::HashMap;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::config::{Config, Owners};
use crate::diagnostic::Result;
use crate::health::{Audited, PageHealth, Track};
use crate::site::page::Page;
use crate::site::url;
use row::Row;

/// The tracks of pages without steps that a build has just read, by path. They need not be parsed again.
pub type KnownTracks = HashMap<String, Vec<Track>>;

pub struct Status<'a> {
    config: &'a Config,
    title: &'a str,
    audits: &'a Audited,
    /// Sorted by path.
    pages: Vec<&'a Page>,
    route: &'a str,
}

pub enum StatusFile {
    /// An article, for the caller to put into its own frame. The overview also needs `status.js`.
    Page {
        route: String,
        title: String,
        article: String,
        is_overview: bool,
    },
    Feed {
        route: String,
        xml: String,
    },
}

impl<'a> Status<'a> {
    /// `title` is the site's, and `route` is that of the overview. The other files lie below it.
    pub fn new(
        config: &'a Config,
        title: &'a str,
        audits: &'a Audited,
        pages: impl IntoIterator<Item = &'a Page>,
        route: &'a str,
    ) -> Self {
        let mut pages = Vec::from_iter(pages);
        pages.sort_by_key(|page| &page.path);
        Self { config, title, audits, pages, route }
    }

    /// Hands each file to `take` as soon as it is made, since all the histories together are large.
    pub fn write(&self, known: &KnownTracks, take: impl Fn(StatusFile) -> Result<()> + Sync) -> Result<()> {
        let rows = self.rows(known, |page, health| self.history(page, health).map_or(Ok(()), &take))?;
        take(self.overview(&rows))?;
        take(self.feed(&rows))
    }

    /// The one file that is served at `route`, if there is one.
    pub fn file(&self, route: &str) -> Result<Option<StatusFile>> {
        Ok(if url::file(route) == url::file(self.route) {
            Some(self.overview(&self.rows(&KnownTracks::new(), |_, _| Ok(()))?))
        } else if route == self.feed_route() {
            Some(self.feed(&self.rows(&KnownTracks::new(), |_, _| Ok(()))?))
        } else if let Some(page) =
            self.pages.iter().find(|page| page.facts.is_guide && self.history_route(page) == route)
        {
            self.history(page, &PageHealth::read(self.config, &Owners::default(), self.audits, &page.path))
        } else {
            None
        })
    }

    fn rows(
        &self,
        known: &KnownTracks,
        also: impl Fn(&Page, &PageHealth) -> Result<()> + Sync,
    ) -> Result<Vec<Row<'a>>> {
        // A fault in CODEOWNERS must not keep the site from being built. `verify` and `status` report it.
        let owners = Owners::read(self.config).unwrap_or_default();
        let row = |&page: &&'a Page| {
            let health = match known.get(&page.path) {
                Some(tracks) => PageHealth { tracks: tracks.clone(), ..PageHealth::default() },
                None => PageHealth::read(self.config, &owners, self.audits, &page.path),
            };
            also(page, &health)?;
            let history_url = has_history(&health).then(|| self.link(&self.history_route(page)));
            let has_metrics = health.guide.steps.iter().any(|step| !step.options.metrics.is_empty());
            Ok(Row {
                page,
                url: url::relative(&url::encode(self.route), &page.url),
                history_url,
                has_metrics,
                tracks: health.tracks,
            })
        };
        let rows = self.pages.par_iter().filter(|page| page.facts.has_standing()).map(row);
        let rows = rows.filter(|row| !row.as_ref().is_ok_and(|row| row.tracks.is_empty()));
        let mut rows: Vec<Row> = rows.collect::<Result<_>>()?;
        let nights = self.config.settings.nightly.outage_nights.get();
        Track::note_silence(rows.iter_mut().flat_map(|row| &mut row.tracks).collect(), nights);
        Ok(rows)
    }

    fn overview(&self, rows: &[Row]) -> StatusFile {
        let article = overview::article(self.config, rows, &self.link(&self.feed_route()));
        StatusFile::Page { route: self.route.to_owned(), title: "Status".to_owned(), article, is_overview: true }
    }

    fn history(&self, page: &Page, health: &PageHealth) -> Option<StatusFile> {
        let route = self.history_route(page);
        let article = has_history(health).then(|| history::article(page, health, &route, self.route))?;
        Some(StatusFile::Page { route, title: format!("History of {}", page.facts.title), article, is_overview: false })
    }

    fn feed(&self, rows: &[Row]) -> StatusFile {
        let route = self.feed_route();
        let site = feed::Site { config: self.config, title: self.title, pages: &self.pages, status: self.route };
        StatusFile::Feed { xml: feed::xml(&site, rows, self.audits, &route), route }
    }

    fn feed_route(&self) -> String {
        below(self.route, "feed.xml")
    }

    fn history_route(&self, page: &Page) -> String {
        history_route(self.route, page)
    }

    /// The URL of `route` as seen from the overview.
    fn link(&self, route: &str) -> String {
        url::relative(&url::encode(self.route), &url::encode(route))
    }
}

/// `status` is the route of the overview.
pub(super) fn history_route(status: &str, page: &Page) -> String {
    below(status, &format!("history/{}.html", page.name()))
}

fn below(status: &str, path: &str) -> String {
    let directory = status.trim_end_matches("index.html").trim_end_matches(".html").trim_end_matches('/');
    format!("{directory}/{path}").trim_start_matches('/').to_owned()
}

fn has_history(health: &PageHealth) -> bool {
    health.histories.iter().any(|history| !history.is_empty())
}
