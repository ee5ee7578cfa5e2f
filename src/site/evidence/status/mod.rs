//! The status page, a page of history for each guide, and the feed of changes.

mod feed;
mod history;
mod overview;
mod row;
mod table;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::config::{Config, Owners};
use crate::diagnostic::Result;
use crate::health::GuideHealth;
use crate::site::page::Page;
use crate::site::url;
use row::Row;

pub struct Status<'a> {
    config: &'a Config,
    title: &'a str,
    /// Sorted by path.
    guides: Vec<&'a Page>,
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
    pub fn new(config: &'a Config, title: &'a str, pages: impl IntoIterator<Item = &'a Page>, route: &'a str) -> Self {
        let mut guides: Vec<&Page> = pages.into_iter().filter(|page| page.facts.is_guide).collect();
        guides.sort_by_key(|page| &page.path);
        Self { config, title, guides, route }
    }

    /// Hands each file to `take` as soon as it is made, since all the histories together are large.
    pub fn write(&self, take: impl Fn(StatusFile) -> Result<()> + Sync) -> Result<()> {
        let rows = self.rows(|page, health| self.history(page, health).map_or(Ok(()), &take))?;
        take(self.overview(&rows))?;
        take(self.feed(&rows))
    }

    /// The one file that is served at `route`, if there is one.
    pub fn file(&self, route: &str) -> Result<Option<StatusFile>> {
        Ok(if url::file(route) == url::file(self.route) {
            Some(self.overview(&self.rows(|_, _| Ok(()))?))
        } else if route == self.feed_route() {
            Some(self.feed(&self.rows(|_, _| Ok(()))?))
        } else if let Some(page) = self.guides.iter().find(|page| self.history_route(page) == route) {
            self.history(page, &GuideHealth::read(self.config, &Owners::default(), &page.path))
        } else {
            None
        })
    }

    fn rows(&self, also: impl Fn(&Page, &GuideHealth) -> Result<()> + Sync) -> Result<Vec<Row<'a>>> {
        // A fault in CODEOWNERS must not keep the site from being built. `verify` and `status` report it.
        let owners = Owners::read(self.config).unwrap_or_default();
        let row = |&page: &&'a Page| {
            let health = GuideHealth::read(self.config, &owners, &page.path);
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
        self.guides.par_iter().map(row).collect()
    }

    fn overview(&self, rows: &[Row]) -> StatusFile {
        let article = overview::article(self.config, rows, &self.link(&self.feed_route()));
        StatusFile::Page { route: self.route.to_owned(), title: "Status".to_owned(), article, is_overview: true }
    }

    fn history(&self, page: &Page, health: &GuideHealth) -> Option<StatusFile> {
        let route = self.history_route(page);
        let article = has_history(health).then(|| history::article(page, health, &route, self.route))?;
        Some(StatusFile::Page { route, title: format!("History of {}", page.facts.title), article, is_overview: false })
    }

    fn feed(&self, rows: &[Row]) -> StatusFile {
        let route = self.feed_route();
        StatusFile::Feed { xml: feed::xml(self.config, self.title, rows, &route, self.route), route }
    }

    fn directory(&self) -> &str {
        self.route.trim_end_matches("index.html").trim_end_matches(".html").trim_end_matches('/')
    }

    fn feed_route(&self) -> String {
        format!("{}/feed.xml", self.directory()).trim_start_matches('/').to_owned()
    }

    fn history_route(&self, page: &Page) -> String {
        format!("{}/history/{}.html", self.directory(), page.name()).trim_start_matches('/').to_owned()
    }

    /// The URL of `route` as seen from the overview.
    fn link(&self, route: &str) -> String {
        url::relative(&url::encode(self.route), &url::encode(route))
    }
}

fn has_history(health: &GuideHealth) -> bool {
    health.histories.iter().any(|history| !history.is_empty())
}
