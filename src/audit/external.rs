//! The claim that each link to another site still leads somewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::code::Code;
use super::finding::Finding;
use super::links::{Text, Url, urls};
use super::page::Page;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::MOST_WARNINGS;
use crate::web::{self, Cache, Known};

/// A server chooses the new address, and these would end the link in one format or another.
const MARKUP: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'\'')
    .add(b'(')
    .add(b')')
    .add(b'*')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// What became of one page's links.
#[derive(Debug, Default)]
pub struct PageLinks {
    pub held: usize,
    pub unjudged: usize,
    /// Not yet sifted by [`super::Silences`].
    pub findings: Vec<Finding>,
}

/// Asks for the links that are due, and stores the answers. It takes the lock of the store for that.
/// The result has one entry for each page. `is_whole_site` lets it forget the links that no page has any more.
pub fn judge(config: &Config, cluster: &str, pages: &[&Page], is_whole_site: bool) -> Result<Vec<PageLinks>> {
    let by_page: Vec<Vec<Url>> = pages.iter().map(|page| of_page(page)).collect();
    let all: BTreeSet<&str> = by_page.iter().flatten().map(|url| url.address.as_str()).collect();
    let before = Cache::read(&config.root, cluster)?;
    let mut cache = before.clone();
    let known = web::run(&config.settings.links, &mut cache, &all)?;
    cache.links.retain(|url, _| !is_whole_site || all.contains(url.as_str()));
    if cache != before {
        cache.write(&config.root, cluster)?;
    }
    Ok(pages.iter().zip(&by_page).map(|(page, urls)| tally(page, urls, &known)).collect())
}

fn of_page(page: &Page) -> Vec<Url> {
    let mut found = urls(&Text::of(page), page.format);
    found.retain(|url| !is_example(&url.address));
    found
}

/// These domains are set aside for examples.
fn is_example(url: &str) -> bool {
    let host = format!(".{}", url.split(['/', ':', '?']).nth(3).unwrap_or_default());
    [".example.com", ".example.org", ".example.net", ".example", ".invalid", ".test"]
        .iter()
        .any(|end| host.ends_with(end))
}

fn tally(page: &Page, urls: &[Url], known: &BTreeMap<&str, Known>) -> PageLinks {
    let mut links = PageLinks::default();
    for url in urls {
        match known.get(url.address.as_str()) {
            Some(Known::Holds) => links.held += 1,
            _ if links.findings.len() >= MOST_WARNINGS => links.unjudged += 1,
            Some(Known::Moved(to)) => links.findings.push(moved(page, url, to)),
            Some(Known::Dead { since, reason }) => {
                let help =
                    format!("it has failed since {}; link to another page, or remove the link", since.strftime("%F"));
                let warning = Diagnostic::warning(format!("the link to `{}` is dead: {reason}", url.address));
                links.findings.push(page.finding(Code::DeadLink, &url.span, warning.help(help)));
            }
            Some(Known::Closed | Known::Failing { .. }) | None => links.unjudged += 1,
        }
    }
    links
}

fn moved(page: &Page, url: &Url, to: &str) -> Finding {
    let to = utf8_percent_encode(to, MARKUP).to_string();
    let warning = Diagnostic::warning(format!("`{}` has moved to `{to}`", url.address));
    let finding = |help| page.finding(Code::MovedLink, &url.span, warning.help(help));
    let is_front_page = |url: &str| url.trim_end_matches('/').matches('/').count() == 2;
    if is_front_page(&to) && !is_front_page(&url.address) {
        finding("that is a front page, so the page itself may be gone; look for it there")
    } else if page.source.is_own(url.span.start) {
        finding("`runbook check --fix` writes the new address").fixed_by(url.span.clone(), to)
    } else {
        finding("write the new address")
    }
}

/// The permanent redirects that the audits have stored, so that `check --fix` needs no network.
#[derive(Default)]
pub struct Moves(HashMap<String, String>);

impl Moves {
    pub fn stored(config: &Config) -> Result<Self> {
        let mut moves = HashMap::new();
        for cluster in config.cluster_names() {
            for (url, known) in Cache::read(&config.root, cluster)?.links {
                if let Known::Moved(to) = known
                    && !config.settings.links.ignore.iter().any(|prefix| prefix.fits(&url))
                {
                    moves.insert(url, to);
                }
            }
        }
        Ok(Self(moves))
    }

    pub(super) fn on(&self, page: &Page) -> Vec<Finding> {
        let urls = if self.0.is_empty() { Vec::new() } else { of_page(page) };
        urls.iter().filter_map(|url| Some(moved(page, url, self.0.get(&url.address)?))).collect()
    }
}
