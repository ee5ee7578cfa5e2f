//! The status page: every guide on every cluster, its recent runs, and its metrics over time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::claim::Claim;
use super::markup::age;
use super::{ClusterView, GuideView, badge};
use crate::guide::{Guide, Metric};
use crate::markdown::Source;
use crate::record::{HistoryLine, Store};
use crate::render::chart::{Point, chart};
use crate::render::escaped;
use crate::site::page::Page;
use crate::site::{Site, url};

const RUNS_IN_STRIP: usize = 20;
const RUNS_IN_CHART: usize = 120;

struct Row {
    heading: String,
    /// By cluster.
    cells: BTreeMap<String, String>,
    charts: String,
}

impl Site {
    /// The page's article, as it is served at the URL `from`.
    pub(in crate::site) fn status(&self, from: &str) -> String {
        let mut guides: Vec<&Page> = self.catalog.pages.iter().filter(|page| page.facts.is_guide).collect();
        guides.sort_by_key(|page| &page.path);
        let rows: Vec<Row> = guides.par_iter().map(|page| self.status_row(page, from)).collect();
        let recorded = rows.iter().flat_map(|row| row.cells.keys());
        let mut clusters: BTreeSet<&str> =
            recorded.chain(self.config.settings.cluster.keys()).map(String::as_str).collect();
        if clusters.is_empty() {
            clusters.insert(crate::config::LOCAL);
        }

        let mut html =
            "<h1>Status</h1>\n<p>Each guide's commands are run on the cluster, as a reader would type them. \
                        The bars are the recent runs, oldest first.</p>\n\
                        <table class=\"status-table\"><thead><tr><th>Guide</th>"
                .to_owned();
        html.extend(clusters.iter().map(|cluster| format!("<th>{}</th>", escaped(cluster))));
        html += "</tr></thead><tbody>\n";
        let unverified =
            format!("<td{}>{}</td>", Claim::UNVERIFIED.attributes(&self.config, None), Claim::UNVERIFIED.html());
        for row in &rows {
            let cells: String =
                clusters.iter().map(|&cluster| row.cells.get(cluster).unwrap_or(&unverified).as_str()).collect();
            let _ = writeln!(html, "<tr><th scope=\"row\">{}</th>{cells}</tr>", row.heading);
        }
        html += "</tbody></table>\n";
        let charts: String = rows.iter().map(|row| row.charts.as_str()).collect();
        if !charts.is_empty() {
            let _ = writeln!(html, "<h2 id=\"metrics\">Metrics</h2>\n<div class=\"charts\">{charts}</div>");
        }
        html
    }

    fn status_row(&self, page: &Page, from: &str) -> Row {
        // What is wrong with a guide or a record is reported with its own page.
        let guide = Source::read(&self.config.root, &page.path).and_then(|source| Guide::read(&self.config, &source));
        let guide = guide.unwrap_or_default();
        let (records, _) = self.records(&guide);
        let (url, title) = (url::relative(from, &page.url), escaped(&page.facts.title));
        let note = if guide.steps.is_empty() {
            "Its directives have an error.".to_owned()
        } else {
            format!("<a href=\"{}\">Badge</a>", url::relative(from, &url::encode(&badge::path(page))))
        };
        let heading = format!("<a href=\"{url}\">{title}</a><small>{note}</small>");
        let mut row = Row { heading, cells: BTreeMap::new(), charts: String::new() };
        for view in GuideView::new(self, page, &guide, &records, &[]).clusters {
            let cluster = &view.record.cluster;
            let history = Store::new(&self.config.root).history(&page.path, cluster);
            row.cells.insert(cluster.clone(), self.status_cell(&view, &url, &history));
            for metric in guide.steps_on(cluster).flat_map(|step| &step.options.metrics) {
                write_metric(metric, &format!("{title} on {}", escaped(cluster)), &history, &mut row.charts);
            }
        }
        row
    }

    fn status_cell(&self, view: &ClusterView, url: &str, history: &[HistoryLine]) -> String {
        let recent = &history[history.len().saturating_sub(RUNS_IN_STRIP)..];
        let bar = |run: &HistoryLine| {
            let reason = run.reason.as_ref().map(|reason| format!(": {}", escaped(reason))).unwrap_or_default();
            let (name, time) = (run.verdict.name(), run.time.strftime("%Y-%m-%d %H:%M UTC"));
            format!("<span data-standing=\"{name}\" title=\"{time}, {name}{reason}\"></span>")
        };
        let (claim, time) = (Claim::of_guide(&view.standing), view.standing.time);
        format!(
            "<td{}><a href=\"{url}?cluster={}\">{}</a><small>{}</small>\
             <div class=\"runs\" role=\"img\" aria-label=\"Recent runs: {}\">{}</div></td>",
            claim.attributes(&self.config, Some(time)),
            url::encode(&view.record.cluster),
            claim.html(),
            age(time),
            recent.iter().map(|run| run.verdict.name()).collect::<Vec<_>>().join(", "),
            recent.iter().map(bar).collect::<String>(),
        )
    }
}

fn write_metric(metric: &Metric, place: &str, history: &[HistoryLine], out: &mut String) {
    let point = |run: &HistoryLine| {
        let value = *run.metrics.get(&metric.name)?;
        Some(Point { time: run.time, value, missed: metric.objection(value).is_some() })
    };
    let points: Vec<Point> = history.iter().filter_map(point).collect();
    let Some(latest) = points.last() else { return };
    let (name, unit) = (escaped(&metric.name), escaped(&metric.unit));
    let bounds = [("at least", metric.at_least), ("at most", metric.at_most)];
    let stated: String = bounds.iter().filter_map(|&(side, bound)| Some(format!(", {side} {}", bound?))).collect();
    let _ = write!(
        out,
        "<figure><figcaption><strong>{name}: {} {unit}</strong>{stated}<br>{place}</figcaption>",
        latest.value
    );
    let bounds: Vec<f64> = bounds.iter().filter_map(|&(_, bound)| bound).collect();
    chart(&format!("{name} over time"), &points[points.len().saturating_sub(RUNS_IN_CHART)..], &bounds, out);
    out.push_str("</figure>");
}
