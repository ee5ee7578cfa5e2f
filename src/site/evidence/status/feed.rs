//! The Atom feed of changes (RFC 4287). An entry keeps its id from build to build, so that readers show it once.

use std::fmt::Write;

use super::row::Row;
use crate::config::Config;
use crate::health::{ChangeKind, Headline, NewsItem, Track, news};
use crate::render::escaped;
use crate::site::evidence::markup::{count, on_cluster, with_code};
use crate::site::url;

const MOST_ENTRIES: usize = 100;
const MOST_GUIDES_IN_ENTRY: usize = 50;

/// `route` is the feed's own, and `status` is the status page's.
pub fn xml(config: &Config, title: &str, rows: &[Row], route: &str, status: &str) -> String {
    let base = config.settings.base_url.as_deref().map(|base| base.trim_end_matches('/'));
    let link =
        |to: &str| escaped(&base.map_or_else(|| url::relative(&url::encode(route), to), |base| format!("{base}/{to}")));
    let id = |text: &str| {
        format!("urn:runbook:{}", &blake3::hash(format!("{} {text}", base.unwrap_or(title)).as_bytes()).to_hex()[..32])
    };
    let tracks: Vec<&Track> = rows.iter().flat_map(|row| &row.tracks).collect();
    let status = link(&url::encode(status));
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<feed xmlns=\"http://www.w3.org/2005/Atom\">\n\
         <id>{}</id><title>{title}: changes</title><updated>{:.0}</updated><author><name>{title}</name></author>\n\
         <link rel=\"self\" href=\"{}\"/><link href=\"{status}\"/>\n",
        id(""),
        Track::newest(tracks.iter().copied()).unwrap_or_default(),
        link(&url::encode(route)),
        title = escaped(title),
    );
    for item in news(&tracks).iter().take(MOST_ENTRIES) {
        let ((track, first), (_, last)) = (item.changes[0], item.changes[item.changes.len() - 1]);
        let mut html = "<ul>".to_owned();
        for (track, change) in item.changes.iter().take(MOST_GUIDES_IN_ENTRY) {
            let row = Row::of(rows, track);
            let notes = [with_code(&change.reason), escaped(&track.owners.join(", "))];
            let notes: String = notes.iter().filter(|note| !note.is_empty()).map(|note| format!(" · {note}")).collect();
            let url = link(&row.page.url) + &on_cluster(&track.cluster, None);
            let _ = write!(html, "<li><a href=\"{url}\">{}</a>{notes}</li>", row.title());
        }
        let more = item.changes.len().saturating_sub(MOST_GUIDES_IN_ENTRY);
        html.extend((more > 0).then(|| format!("<li>and {more} more</li>")));
        let _ = writeln!(
            xml,
            "<entry><id>{}</id><title>{}</title><updated>{:.0}</updated><link href=\"{status}{}\"/>\
             <content type=\"html\">{}</content></entry>",
            id(&format!("{:?} {} {} {}", item.kind, track.cluster, item.headline, first.time)),
            escaped(&entry_title(item)),
            last.time,
            on_cluster(&track.cluster, None),
            escaped(&(html + "</ul>")),
        );
    }
    // XML has no way to write these characters.
    xml.retain(|c| (c >= ' ' || c == '\n' || c == '\t') && !matches!(c, '\u{fffe}' | '\u{ffff}'));
    xml + "</feed>\n"
}

fn entry_title(item: &NewsItem) -> String {
    let (cluster, guides) = (&item.changes[0].0.cluster, count(item.changes.len(), "guide"));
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
