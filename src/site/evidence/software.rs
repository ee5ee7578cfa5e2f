//! What comes with a software list: the bar above it, its feed, and the data for the lines that load each version.

use super::atom::Feed;
use super::software_feed;
use super::view::PageView;
use crate::facts::{Choice, name_column};
use crate::guide::Step;
use crate::site::page::Page;
use crate::site::{Attachment, url};
use crate::software::{Package, Stock};

/// The feed of the page's software lists, and beside it the data that `software.js` loads.
pub fn paths(page: &Page) -> [String; 2] {
    ["xml", "js"].map(|ending| format!("{}feeds/{}.{ending}", page.files_route, page.name()))
}

impl PageView<'_> {
    /// `software.js` puts the filter into it.
    pub(super) fn software_bar(&self, step: &Step) -> Option<String> {
        let headings = step.targets.first()?.below.table.as_ref()?.rows.first()?;
        let names = name_column(&Vec::from_iter(headings.iter().map(|cell| cell.plain())), step.software()?)?;
        let [feed, _] = paths(self.page);
        Some(format!(
            "<div class=\"software-bar\" data-names=\"{names}\" data-search-exclude>\
             <a href=\"{}\" type=\"application/atom+xml\">Feed of changes</a></div>",
            url::relative(&self.page.url, &url::encode(&feed))
        ))
    }

    pub fn has_software(&self) -> bool {
        self.guide.steps.iter().any(|step| step.software().is_some())
    }

    /// The choices of the page's lists that are about this cluster.
    fn lists_on(&self, stock: &Stock) -> impl Iterator<Item = &Choice> {
        self.guide.steps.iter().filter(|step| step.exists_on(&stock.cluster)).filter_map(Step::software)
    }

    pub(super) fn software_files(&self, stocks: &[Stock]) -> Vec<Attachment> {
        if !self.has_software() {
            return Vec::new();
        }
        let is_shown = |stock: &&Stock| self.standing.named().any(|cluster| cluster.name == stock.cluster);
        let stocks = Vec::from_iter(stocks.iter().filter(is_shown));
        let is_listed = |stock: &Stock, name: &String| self.lists_on(stock).any(|list| list.takes([name].into_iter()));
        let [route, data] = paths(self.page);

        let (title, entries) = (&self.page.facts.title, software_feed::entries(stocks.iter().copied(), is_listed));
        let site = self.config.settings.title.as_ref().unwrap_or(title);
        let feed = Feed { config: self.config, site, identity: &route, title, route: &route, page: &self.page.route };
        let updated = entries.first().map(|entry| entry.time).or(stocks.iter().map(|stock| stock.time).min());
        let xml = feed.xml(updated.unwrap_or_default(), entries.into_iter());

        let clusters = Vec::from_iter(stocks.iter().map(|stock| {
            let listed = stock.packages.iter().filter(|(name, _)| is_listed(stock, name));
            (&stock.cluster, Vec::from_iter(listed.map(|(name, package)| (name, &package.default, ways(package)))))
        }));
        let script = format!("document.currentScript.clusters = {};\n", serde_json::json!(clusters));
        vec![(route, xml.into_bytes()), (data, script.into_bytes())]
    }
}

fn ways(package: &Package) -> Vec<(&str, Vec<String>)> {
    let versions = package.versions.iter();
    versions.map(|version| (version.name.as_str(), version.after.iter().map(|way| way.join(" ")).collect())).collect()
}
