//! One guide's page of history: its runs, its changes and its metrics on each cluster.

use std::fmt::Write;

use crate::guide::Series;
use crate::health::{ChangeKind, PageHealth, Track};
use crate::record::HistoryLine;
use crate::render::chart::{Point, chart};
use crate::render::escaped;
use crate::site::evidence::badge;
use crate::site::evidence::markup::with_code;
use crate::site::page::Page;
use crate::site::url;

const RUNS_IN_STRIP: usize = 40;
const RUNS_IN_CHART: usize = 120;
const CHANGES_LISTED: usize = 20;
const TIME: &str = "%Y-%m-%d %H:%M UTC";

/// `route` is this page's own, and `status` is the status page's.
pub fn article(page: &Page, health: &PageHealth, route: &str, status: &str) -> String {
    let link = |to: &str| url::relative(&url::encode(route), to);
    let (guide_url, title) = (link(&page.url), escaped(&page.facts.title));
    let mut html = format!(
        "<h1>History of {title}</h1>\n<div class=\"status\"><p><a href=\"{guide_url}\">The guide</a> · \
         <a href=\"{}\">Its badge</a> · <a href=\"{}\">Status of all pages</a></p>\n",
        link(&url::encode(&badge::path(page))),
        link(&url::encode(status)),
    );
    for (track, history) in health.tracks.iter().zip(&health.histories).filter(|(track, _)| track.has_steps) {
        let _ = write!(html, "<h2>{}</h2>", escaped(&track.cluster));
        write_runs(&history[history.len().saturating_sub(RUNS_IN_STRIP)..], &mut html);
        html += "<div class=\"charts\">";
        for series in health.guide.series_on(&track.cluster) {
            write_metric(&series, history, &mut html);
        }
        html += "</div>\n";
        write_changes(track, &mut html);
    }
    html + "</div>\n"
}

fn write_runs(runs: &[HistoryLine], out: &mut String) {
    let name = |run: &HistoryLine| if run.retried { "flaky" } else { run.verdict.name() };
    let names = runs.iter().map(name).collect::<Vec<_>>().join(", ");
    let _ = write!(out, "<div class=\"runs\" role=\"img\" aria-label=\"Latest runs: {names}\">");
    for run in runs {
        let reason = run.reason.as_ref().map(|reason| format!(": {}", escaped(reason))).unwrap_or_default();
        let _ = write!(
            out,
            "<span data-standing=\"{0}\" title=\"{1}, {0}{reason}\"></span>",
            name(run),
            run.time.strftime(TIME)
        );
    }
    out.push_str("</div>");
}

fn write_changes(track: &Track, out: &mut String) {
    out.push_str("<ul class=\"status-changes\">");
    for change in track.trend.changes.iter().rev().take(CHANGES_LISTED) {
        let why = with_code(change.cause.as_ref().unwrap_or(&change.reason));
        let (what, why) = match change.kind {
            ChangeKind::Failed => ("Failed", why),
            ChangeKind::Unstarted => ("Could not start", why),
            ChangeKind::Unavailable => ("The cluster is unavailable", why),
            ChangeKind::Flaky => ("Flaky", why),
            ChangeKind::Drifted => ("Output changed", String::new()),
            ChangeKind::Recovered => ("Recovered", String::new()),
            ChangeKind::AvailableAgain => ("The cluster is available again", String::new()),
        };
        let colon = if why.is_empty() { "" } else { ": " };
        let _ = write!(out, "<li><small>{}</small> <b>{what}</b>{colon}{why}</li>", change.time.strftime(TIME));
    }
    out.push_str("</ul>");
}

fn write_metric(series: &Series, history: &[HistoryLine], out: &mut String) {
    let metric = series.metric;
    let point = |run: &HistoryLine| {
        let value = *run.metrics.get(&series.in_history)?;
        Some(Point { time: run.time, value, missed: metric.objection(value).is_some() })
    };
    let points: Vec<Point> = history.iter().filter_map(point).collect();
    let Some(latest) = points.last() else { return };
    let (name, unit) = (escaped(&metric.name), escaped(&metric.unit));
    let bounds = [("at least", metric.at_least), ("at most", metric.at_most)];
    let stated: String = bounds.iter().filter_map(|&(side, bound)| Some(format!(", {side} {}", bound?))).collect();
    let _ = write!(
        out,
        "<figure><figcaption><strong>{name}: {} {unit}</strong>{stated}<br>Line {}: <code>{}</code></figcaption>",
        latest.value,
        series.step.line,
        escaped(&series.step.title()),
    );
    let bounds: Vec<f64> = bounds.iter().filter_map(|&(_, bound)| bound).collect();
    chart(&format!("{name} over time"), &points[points.len().saturating_sub(RUNS_IN_CHART)..], &bounds, out);
    out.push_str("</figure>");
}
