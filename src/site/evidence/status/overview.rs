//! The top of the status page: how many guides are in each condition, and what needs attention, grouped by cause.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::row::Row;
use super::table;
use crate::config::Config;
use crate::health::{Condition, Group, Headline, Track, groups};
use crate::render::escaped;
use crate::site::evidence::markup::{age, count, with_code};

/// A group of new failures with no more entries than this starts unfolded.
const LARGEST_OPEN_GROUP: usize = 5;

pub fn article(config: &Config, rows: &[Row], feed_url: &str) -> String {
    let tracks: Vec<&Track> = rows.iter().flat_map(|row| &row.tracks).collect();
    let clusters: BTreeSet<&str> = tracks.iter().map(|track| track.cluster.as_str()).collect();
    let newest = Track::newest(tracks.iter().copied());
    let mut html = format!(
        "<h1>Status</h1>\n<div class=\"status\"><p>{} on {}. {} <a href=\"{feed_url}\" type=\"application/atom+xml\">Feed of changes</a></p>\n",
        count(rows.len(), "guide"),
        count(clusters.len(), "cluster"),
        newest.map_or("No run is on record.".to_owned(), |time| format!("The latest run was {}.", age(time))),
    );
    let newest = newest.unwrap_or_default();

    html += "<nav class=\"status-tiles\" aria-label=\"Guides by state\">";
    for condition in Condition::ALL {
        let is_in = |row: &&Row| {
            let conditions: Vec<Condition> = row.tracks.iter().map(|track| track.condition(newest)).collect();
            // A guide is not passing while it needs attention on some cluster.
            let is_well = conditions.iter().all(|other| *other >= Condition::Skipped);
            conditions.contains(&condition) && (condition != Condition::Passing || is_well)
        };
        let (guides, name, label) = (rows.iter().filter(is_in).count(), condition.name(), condition.label());
        // For the other conditions, it is worth knowing that no guide is in them.
        if guides > 0 || !matches!(condition, Condition::Drifted | Condition::Skipped) {
            let _ = write!(
                html,
                "<a href=\"?state={name}\" data-state=\"{name}\" data-count=\"{guides}\"><b>{guides}</b> {label}</a>"
            );
        }
    }
    html += "</nav>\n";
    write_filter(rows, &clusters, &mut html);

    for section in groups(&tracks).chunk_by(|one, next| one.condition == next.condition) {
        let (name, label) = (section[0].condition.name(), section[0].condition.label());
        let _ = write!(html, "<section data-state=\"{name}\"><h2 id=\"{name}\">{label}</h2>");
        section.iter().for_each(|group| write_group(rows, group, &mut html));
        html += "</section>\n";
    }
    table::write(config, rows, &clusters, newest, &mut html);
    html + "</div>\n"
}

fn write_filter(rows: &[Row], clusters: &BTreeSet<&str>, out: &mut String) {
    let owners: BTreeSet<&String> = rows.iter().flat_map(Row::owners).collect();
    let choices: [(_, _, Vec<_>); 3] = [
        ("cluster", "Cluster", clusters.iter().map(|&name| (name.to_owned(), name)).collect()),
        ("state", "State", Condition::ALL.map(|condition| (condition.name(), condition.label())).into()),
        ("owner", "Owner", owners.into_iter().map(|name| (name.clone(), name.as_str())).collect()),
    ];
    // The form is hidden until the script that works it has loaded.
    out.push_str("<form class=\"status-filter\" hidden><label>Text <input type=\"search\" name=\"text\" placeholder=\"Guide or error\"></label>");
    for (name, label, options) in choices.into_iter().filter(|(.., options)| !options.is_empty()) {
        let _ = write!(out, "<label>{label} <select name=\"{name}\"><option value=\"\">All</option>");
        for (value, text) in options {
            let _ = write!(out, "<option value=\"{}\">{}</option>", escaped(&value), escaped(text));
        }
        out.push_str("</select></label>");
    }
    out.push_str("<output></output></form>\n");
}

fn write_group(rows: &[Row], group: &Group, out: &mut String) {
    let first = group.tracks[0];
    let outage = first.trend.outage.as_ref().filter(|_| matches!(group.headline, Headline::Cluster(_)));
    let what = match &group.headline {
        Headline::Guide(_) => Row::of(rows, first).title(),
        Headline::Cause(cause) if group.condition == Condition::Recovered => {
            format!("{} (no longer)", with_code(cause))
        }
        headline => with_code(&headline.to_string()),
    };
    let clusters: BTreeSet<&str> = group.tracks.iter().map(|track| track.cluster.as_str()).collect();
    let mut note =
        outage.map_or_else(|| escaped(&Vec::from_iter(clusters).join(", ")), |outage| with_code(&outage.reason));
    let starts = group.tracks.iter().filter_map(|track| match group.condition {
        Condition::StillFailing => Some(track.trend.failure.as_ref()?.since),
        Condition::NotRun => Some(track.trend.outage.as_ref()?.since),
        _ => None,
    });
    note.extend(starts.min().map(|since| format!(" · since {}", since.strftime("%Y-%m-%d"))));
    let is_open = group.condition == Condition::NewlyFailed && group.tracks.len() <= LARGEST_OPEN_GROUP;
    let _ = write!(
        out,
        "<details class=\"status-group\"{}><summary><span><b>{}</b>: {what} <small>{note}</small></span></summary><ul>",
        if is_open { " open" } else { "" },
        count(group.guides(), "guide"),
    );
    for track in &group.tracks {
        let (row, cluster) = (Row::of(rows, track), escaped(&track.cluster));
        let _ = write!(
            out,
            "<li data-guide=\"{}\" data-on=\"{cluster}\"><a href=\"{}\">{}</a> on {cluster} <small>{}</small></li>",
            escaped(&track.guide),
            row.url_of(track),
            row.title(),
            remarks(track, group.condition).join(" · "),
        );
    }
    out.push_str("</ul></details>");
}

fn remarks(track: &Track, condition: Condition) -> Vec<String> {
    let (trend, mut remarks) = (&track.trend, Vec::new());
    remarks.extend(track.error.as_deref().map(with_code));
    if let Some(failure) = &trend.failure {
        let since = failure.since.strftime("%Y-%m-%d");
        remarks.push(match condition {
            Condition::NewlyFailed | Condition::Flaky => with_code(&failure.reason),
            Condition::StillFailing => {
                format!("since {since}, {}: {}", count(failure.runs, "run"), with_code(&failure.reason))
            }
            _ => format!("it has not passed since it failed on {since}: {}", with_code(&failure.reason)),
        });
    }
    if let Some(flaky) = &trend.flakiness {
        remarks.push(format!("{} of its last {} failed or needed a retry", flaky.bad_runs, count(flaky.runs, "run")));
    }
    match (&trend.outage, trend.latest) {
        (Some(outage), Some(tried)) => remarks.push(format!(
            "last tried {}, and not run at {}: {}",
            age(tried),
            if outage.runs == 1 { "that try".to_owned() } else { format!("the last {} tries", outage.runs) },
            with_code(&outage.reason)
        )),
        (None, Some(ran)) if condition == Condition::Stale => remarks.push(format!("last run {}", age(ran))),
        _ => {}
    }
    remarks.extend((!track.owners.is_empty()).then(|| escaped(&track.owners.join(", "))));
    remarks
}
