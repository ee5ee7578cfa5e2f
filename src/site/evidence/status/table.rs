//! The table of every page on every cluster. It has few elements to a cell, because it may have thousands of cells.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use jiff::Timestamp;

use super::row::Row;
use crate::config::Config;
use crate::health::Track;
use crate::record::GuideVerdict;
use crate::render::escaped;
use crate::site::evidence::label::Label;
use crate::site::evidence::markup::{age, count};

/// A longer table starts folded, so that the page opens on its summary.
const MOST_OPEN_ROWS: usize = 30;
/// A bar and the gap after it, in pixels. The style sheet cuts the lines into bars of this size.
const BAR: usize = 7;

pub fn write(config: &Config, rows: &[Row], clusters: &BTreeSet<&str>, newest: Timestamp, out: &mut String) {
    let _ = write!(
        out,
        "<h2 id=\"all-guides\">All pages</h2><details class=\"status-all\"{}><summary><span><b>{}</b> \
         <small>The bars are the latest runs, oldest first.</small></span></summary>\
         <table class=\"status-table\"><thead><tr><th>Page</th>",
        if rows.len() <= MOST_OPEN_ROWS { " open" } else { "" },
        count(rows.len(), "page"),
    );
    out.extend(clusters.iter().map(|cluster| format!("<th data-on=\"{0}\">{0}</th>", escaped(cluster))));
    out.push_str("</tr></thead><tbody>\n");
    for row in rows {
        let _ = write!(out, "<tr data-guide=\"{}\"", escaped(&row.page.path));
        let mut notes = Vec::new();
        if !row.owners().is_empty() {
            let _ = write!(out, " data-owners=\"{}\"", escaped(&serde_json::json!(row.owners()).to_string()));
            notes.push(escaped(&row.owners().join(", ")));
        }
        let history = if row.has_metrics { "History and metrics" } else { "History" };
        notes.extend(row.history_url.iter().map(|url| format!("<a href=\"{url}\">{history}</a>")));
        let (url, title, notes) = (&row.url, row.title(), notes.join(" · "));
        let _ = write!(out, "><th scope=\"row\"><a href=\"{url}\">{title}</a> <small>{notes}</small></th>");
        for cluster in clusters {
            let _ = write!(out, "<td data-on=\"{}\"", escaped(cluster));
            match row.tracks.iter().find(|track| track.cluster == *cluster) {
                Some(track) => write_cell(config, row, track, newest, out),
                None => out.push_str("><small>No result</small>"),
            }
            out.push_str("</td>");
        }
        out.push_str("</tr>\n");
    }
    out.push_str("</tbody></table></details>\n");
}

/// It continues the cell's start tag.
fn write_cell(config: &Config, row: &Row, track: &Track, newest: Timestamp, out: &mut String) {
    let (label, conditions) = (Label::of_page(track.heading), track.conditions(newest));
    let _ = write!(out, " data-state=\"{}\"", conditions[0].name());
    if conditions.len() > 1 {
        let others = Vec::from_iter(conditions[1..].iter().map(|condition| condition.name()));
        let _ = write!(out, " data-also=\"{}\"", others.join(" "));
    }
    let _ = write!(
        out,
        "{}><a class=\"verdict\" href=\"{}\">{}</a> {}",
        label.attributes(config, track.as_of),
        row.url_of(track),
        label.words,
        track.as_of.map(age).unwrap_or_default(),
    );
    write_bars(&track.recent, out);
}

/// One path for each verdict, in which runs that follow each other are one line.
fn write_bars(runs: &[GuideVerdict], out: &mut String) {
    if runs.is_empty() {
        return;
    }
    let (mut paths, mut words, mut start) = (BTreeMap::<_, String>::new(), Vec::new(), 0);
    for same in runs.chunk_by(|one, next| one == next) {
        let _ = write!(paths.entry(same[0]).or_default(), "M{} 9h{}", start * BAR, same.len() * BAR - 2);
        words.push(format!("{} {}", same.len(), same[0].name()));
        start += same.len();
    }
    let _ = write!(out, "<svg class=\"bars\" role=\"img\" aria-label=\"Latest runs: {}\">", words.join(", "));
    out.extend(
        paths.iter().map(|(verdict, path)| format!("<path data-standing=\"{}\" d=\"{path}\"/>", verdict.name())),
    );
    out.push_str("</svg>");
}
