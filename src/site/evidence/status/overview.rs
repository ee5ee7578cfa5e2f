//! The top of the status page: how many pages are in each condition, and what needs attention, grouped by cause.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use jiff::Timestamp;

use super::row::Row;
use super::table;
use crate::config::Config;
use crate::health::{Condition, Failure, Group, Headline, Track, groups};
use crate::record::FalseClaim;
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
        count(rows.len(), "page"),
        count(clusters.len(), "cluster"),
        latest_runs(&tracks),
    );
    let newest = newest.unwrap_or_default();

    write_tiles(rows, newest, &mut html);
    write_filter(rows, &clusters, &mut html);

    for section in groups(&tracks).chunk_by(|one, next| one.condition == next.condition) {
        let (name, label) = (section[0].condition.name(), section[0].condition.label());
        let _ = write!(html, "<section data-state=\"{name}\"><h2 id=\"{name}\">{label}</h2>");
        section.iter().for_each(|group| write_group(rows, group, newest, &mut html));
        html += "</section>\n";
    }
    table::write(config, rows, &clusters, newest, &mut html);
    html + "</div>\n"
}

fn latest_runs(tracks: &[&Track]) -> String {
    let latest = Track::newest_by_cluster(tracks.iter().copied());
    let on = |cluster: &str| if latest.len() > 1 { format!(" on {}", escaped(cluster)) } else { String::new() };
    let runs = Vec::from_iter(latest.iter().map(|(cluster, time)| age(*time) + &on(cluster)));
    if runs.is_empty() { "No run is on record.".to_owned() } else { format!("The latest run was {}.", runs.join(", ")) }
}

fn write_tiles(rows: &[Row], newest: Timestamp, out: &mut String) {
    let mut counts = BTreeMap::<Condition, usize>::new();
    for row in rows {
        let conditions: BTreeSet<Condition> = row.tracks.iter().flat_map(|track| track.conditions(newest)).collect();
        // A page is not passing while it needs attention on some cluster.
        let is_well = !conditions.iter().any(|condition| condition.needs_attention());
        let is_counted =
            |condition: &Condition| is_well || !matches!(condition, Condition::Checked | Condition::Passing);
        conditions.iter().copied().filter(is_counted).for_each(|condition| *counts.entry(condition).or_default() += 1);
    }
    out.push_str("<nav class=\"status-tiles\" aria-label=\"Pages by state\">");
    let tracks = || rows.iter().flat_map(|row| &row.tracks);
    let (has_guides, has_audits) =
        (tracks().any(|track| track.has_steps), tracks().any(|track| track.audited.is_some()));
    for condition in Condition::ALL {
        let (pages, name, label) = (counts.get(&condition).copied().unwrap_or(0), condition.name(), condition.label());
        let is_zero_news = match condition {
            Condition::NotRun | Condition::Stale => true,
            Condition::Drifted | Condition::Skipped | Condition::NowSkipped => false,
            Condition::Warned | Condition::ToReview => false,
            Condition::NewlyOutOfDate | Condition::StillOutOfDate | Condition::Checked => has_audits,
            _ => has_guides,
        };
        if pages > 0 || is_zero_news {
            let _ = write!(
                out,
                "<a href=\"?state={name}\" data-state=\"{name}\" data-count=\"{pages}\"><b>{pages}</b> {label}</a>"
            );
        }
    }
    out.push_str("</nav>\n");
}

fn write_filter(rows: &[Row], clusters: &BTreeSet<&str>, out: &mut String) {
    let owners: BTreeSet<&String> = rows.iter().flat_map(Row::owners).collect();
    let choices: [(_, _, Vec<_>); 3] = [
        ("cluster", "Cluster", clusters.iter().map(|&name| (name.to_owned(), name)).collect()),
        ("state", "State", Condition::ALL.map(|condition| (condition.name(), condition.label())).into()),
        ("owner", "Owner", owners.into_iter().map(|name| (name.clone(), name.as_str())).collect()),
    ];
    // The form is hidden until the script that works it has loaded.
    out.push_str("<form class=\"status-filter\" hidden><label>Text <input type=\"search\" name=\"text\" placeholder=\"Page or error\"></label>");
    for (name, label, options) in choices.into_iter().filter(|(.., options)| !options.is_empty()) {
        let _ = write!(out, "<label>{label} <select name=\"{name}\"><option value=\"\">All</option>");
        for (value, text) in options {
            let _ = write!(out, "<option value=\"{}\">{}</option>", escaped(&value), escaped(text));
        }
        out.push_str("</select></label>");
    }
    out.push_str("<output></output></form>\n");
}

fn write_group(rows: &[Row], group: &Group, newest: Timestamp, out: &mut String) {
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
        Condition::StillFailing => failures_in(group, track, newest).map(|failure| failure.since).min(),
        Condition::StillOutOfDate => Some(fault_in(group, track)?.since),
        Condition::NotRun => track.silent_since.or(track.trend.outage.as_ref().map(|outage| outage.since)),
        _ => None,
    });
    note.extend(starts.min().map(|since| format!(" · since {}", since.strftime("%Y-%m-%d"))));
    let helps = BTreeSet::from_iter(group.tracks.iter().filter_map(|track| fault_in(group, track)?.help.as_ref()));
    note.extend(helps.first().filter(|_| helps.len() == 1).map(|help| format!(" · {}", with_code(help))));
    let is_open = group.condition <= Condition::NewlyOutOfDate && group.tracks.len() <= LARGEST_OPEN_GROUP;
    let _ = write!(
        out,
        "<details class=\"status-group\"{}><summary><span><b>{}</b>: {what} <small>{note}</small></span></summary><ul>",
        if is_open { " open" } else { "" },
        count(group.pages(), "page"),
    );
    for track in &group.tracks {
        let (row, cluster) = (Row::of(rows, track), escaped(&track.cluster));
        let mut remarks = match fault_in(group, track) {
            Some(fault) => {
                let help = fault.help.as_deref().filter(|_| helps.len() > 1).map(with_code);
                [escaped(&track.places_of(&fault.message))].into_iter().chain(help).collect()
            }
            None if group.condition == Condition::ToReview => Vec::new(),
            None => remarks(group, track, newest),
        };
        remarks.extend((!track.owners.is_empty()).then(|| escaped(&track.owners.join(", "))));
        let _ = write!(
            out,
            "<li data-guide=\"{}\" data-on=\"{cluster}\"><a href=\"{}\">{}</a> on {cluster} <small>{}</small></li>",
            escaped(&track.path),
            row.url_of(track),
            row.title(),
            remarks.join(" · "),
        );
    }
    out.push_str("</ul></details>");
}

/// The false claim that the group is about, as this page has it.
fn fault_in<'t>(group: &Group, track: &'t Track) -> Option<&'t FalseClaim> {
    let Headline::Cause(cause) = &group.headline else { return None };
    let is_of_claims =
        matches!(group.condition, Condition::NewlyOutOfDate | Condition::StillOutOfDate | Condition::Warned);
    track.faults.iter().find(|fault| is_of_claims && fault.message == *cause)
}

/// The failures that the group is about, as this page has them.
fn failures_in<'t>(group: &Group, track: &'t Track, newest: Timestamp) -> impl Iterator<Item = &'t Failure> {
    let is_meant = |(condition, failure): &(Condition, &Failure)| {
        *condition == group.condition && Headline::of(failure.cause.as_ref(), &track.path) == group.headline
    };
    track.breakages(newest).filter(is_meant).map(|(_, failure)| failure)
}

fn remarks(group: &Group, track: &Track, newest: Timestamp) -> Vec<String> {
    let (trend, condition, mut remarks) = (&track.trend, group.condition, Vec::new());
    remarks.extend(track.error.as_deref().map(with_code));
    let own = Vec::from_iter(failures_in(group, track, newest));
    for failure in own.iter().copied().chain(trend.failures.first().filter(|_| own.is_empty())) {
        let (since, why) = (failure.since.strftime("%Y-%m-%d"), with_code(track.explanation(failure)));
        remarks.push(match condition {
            Condition::NewlyFailed | Condition::Flaky => why,
            Condition::StillFailing => format!("since {since}, {}: {why}", count(failure.runs, "run")),
            _ => format!("it has not passed since it failed on {since}: {why}"),
        });
    }
    remarks.extend(track.lost_step().map(|step| format!("the step at line {} has passed before", step.line)));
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
    remarks
}
