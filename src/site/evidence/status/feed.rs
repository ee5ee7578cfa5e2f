//! The feed of changes in where the pages stand.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use jiff::Timestamp;

use super::row::Row;
use crate::config::Config;
use crate::health::{Audited, ChangeKind, Headline, NewsItem, Track, news};
use crate::record::Audit;
use crate::render::escaped;
use crate::site::evidence::atom::{self, Feed};
use crate::site::evidence::markup::{count, on_cluster, with_code};
use crate::site::page::Page;

const MOST_PAGES_IN_ENTRY: usize = 50;

pub struct Site<'a> {
    pub config: &'a Config,
    pub title: &'a str,
    /// Sorted by path.
    pub pages: &'a [&'a Page],
    /// The route of the status page.
    pub status: &'a str,
}

struct Entry<'a> {
    /// What its id is made from.
    identity: String,
    title: String,
    time: Timestamp,
    cluster: &'a str,
    /// The path of each page, and the HTML of its notes.
    pages: Vec<(&'a str, Vec<String>)>,
}

/// `route` is the feed's own.
pub fn xml(site: &Site, rows: &[Row], audits: &Audited, route: &str) -> String {
    let feed =
        Feed { config: site.config, site: site.title, identity: "", title: site.title, route, page: site.status };
    let tracks: Vec<&Track> = rows.iter().flat_map(|row| &row.tracks).collect();
    let mut entries: Vec<Entry> = news(&tracks).iter().take(atom::MOST_ENTRIES).map(of_runs).collect();
    entries.extend(audits.all().iter().flat_map(of_audit));
    entries.sort_by_key(|entry| Reverse(entry.time));
    let updated = Track::newest(tracks.iter().copied()).max(entries.first().map(|entry| entry.time));
    feed.xml(updated.unwrap_or_default(), entries.into_iter().map(|entry| with_pages(site, &feed, entry)))
}

fn with_pages(site: &Site, feed: &Feed, entry: Entry) -> atom::Entry {
    let (mut html, query) = ("<ul>".to_owned(), on_cluster(entry.cluster, None));
    for (path, notes) in entry.pages.iter().take(MOST_PAGES_IN_ENTRY) {
        let page = site.pages.binary_search_by_key(path, |page| &page.path).map(|place| site.pages[place]);
        let name = page.map_or_else(
            |_| escaped(path),
            |page| format!("<a href=\"{}{query}\">{}</a>", feed.link(&page.url), escaped(&page.facts.title)),
        );
        let notes: String = notes.iter().filter(|note| !note.is_empty()).map(|note| format!(" · {note}")).collect();
        let _ = write!(html, "<li>{name}{notes}</li>");
    }
    let more = entry.pages.len().saturating_sub(MOST_PAGES_IN_ENTRY);
    html.extend((more > 0).then(|| format!("<li>and {more} more</li>")));
    atom::Entry { identity: entry.identity, title: entry.title, time: entry.time, query, html: html + "</ul>" }
}

fn of_runs<'a>(item: &NewsItem<'a>) -> Entry<'a> {
    let ((track, first), (_, last)) = (item.changes[0], item.changes[item.changes.len() - 1]);
    let pages = item.changes.iter().map(|(track, change)| {
        (track.path.as_str(), vec![with_code(&change.reason), escaped(&track.owners.join(", "))])
    });
    Entry {
        identity: format!("{:?} {} {} {}", item.kind, track.cluster, item.headline, first.time),
        title: entry_title(item),
        time: last.time,
        cluster: &track.cluster,
        pages: pages.collect(),
    }
}

/// The pages on which one error came or went in one audit are one entry.
fn of_audit(audit: &Audit) -> impl Iterator<Item = Entry<'_>> {
    let mut causes = BTreeMap::<_, Vec<_>>::new();
    for change in &audit.changes {
        let faults = audit.pages.get(&change.page).into_iter().flat_map(|page| &page.faults);
        let help = faults.filter(|fault| fault.message == change.message).find_map(|fault| fault.help.as_deref());
        let notes = Vec::from_iter(help.filter(|_| !change.mended).map(with_code));
        causes.entry((change.time, change.mended, &change.message)).or_default().push((change.page.as_str(), notes));
    }
    causes.into_iter().map(|((time, is_mended, message), mut pages)| {
        pages.dedup();
        let (cluster, what) = (&audit.cluster, if is_mended { "no longer wrong" } else { "out of date" });
        let title = format!("{} {what} on {cluster}: {message}", count(pages.len(), "page"));
        Entry { identity: format!("{what} {cluster} {message} {time}"), title, time, cluster, pages }
    })
}

fn entry_title(item: &NewsItem) -> String {
    let noun = if item.changes.iter().all(|(track, _)| track.has_steps) { "guide" } else { "page" };
    let (cluster, guides) = (&item.changes[0].0.cluster, count(item.changes.len(), noun));
    let what = match item.kind {
        ChangeKind::Failed => "failed",
        ChangeKind::Unstarted => "could not start",
        ChangeKind::Flaky => "became flaky",
        ChangeKind::Drifted => "gave other output",
        ChangeKind::Recovered => "recovered",
        ChangeKind::Unavailable => return format!("{cluster} is unavailable for {guides}"),
        ChangeKind::AvailableAgain => return format!("{cluster} is available again for {guides}"),
    };
    match &item.headline {
        Headline::Guide(path) => format!("{path} {what} on {cluster}"),
        cause if item.kind == ChangeKind::Recovered => format!("{guides} {what} on {cluster} from: {cause}"),
        cause => format!("{guides} {what} on {cluster}: {cause}"),
    }
}
