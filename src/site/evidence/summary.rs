//! The box below a guide's title: where it stands as a whole, the choice of cluster, and the guide as a script.

use std::fmt::Write;

use super::claim::Claim;
use super::markup::{age, download_link};
use super::{ClusterView, GuideView, details, downloads};
use crate::names::last_part;
use crate::record::{Extent, GuideVerdict, State, Verdict};
use crate::render::escaped;
use crate::site::url;

impl GuideView<'_> {
    pub fn summary(&self) -> String {
        let mut html = "\n<div class=\"guide-summary\" data-search-exclude>".to_owned();
        if self.clusters.is_empty() {
            let claim = Claim::UNVERIFIED;
            let attributes = claim.attributes(&self.site.config, None);
            let _ = write!(
                html,
                "<div{attributes}>{}<small>No run of this guide is on record.</small></div>",
                claim.html()
            );
        }
        for (place, view) in self.clusters.iter().enumerate() {
            let (claim, time) = (Claim::of_guide(&view.standing), view.standing.time);
            let _ = write!(
                html,
                "<div{}{}>{} on <strong>{}</strong>, {}<small>{}</small></div>",
                view.selector(place),
                claim.attributes(&self.site.config, Some(time)),
                claim.html(),
                escaped(&view.record.cluster),
                age(time),
                self.remarks(view).join(" · "),
            );
        }
        if self.clusters.len() > 1 {
            html += "<label class=\"cluster-picker\">Cluster <select>";
            for view in &self.clusters {
                let failed = if view.standing.verdict == GuideVerdict::Fail { " (failed)" } else { "" };
                let _ = write!(html, "<option value=\"{0}\">{0}{failed}</option>", escaped(&view.record.cluster));
            }
            html += "</select></label>";
        }
        let script = downloads::script_path(self.page);
        let url = url::relative(&self.page.url, &url::encode(&script));
        html + &download_link(&url, last_part(&script), "Script") + "</div>"
    }

    /// It counts them all, and leads to the first.
    fn link_to_warnings(&self, view: &ClusterView) -> Option<String> {
        let counts = || {
            view.steps.iter().map(|step| step.and_then(|step| step.record).map_or(0, |record| record.warnings().len()))
        };
        let (first, count) = (counts().position(|count| count > 0)?, counts().sum::<usize>());
        let (id, noun) = (escaped(&self.step_id(first)), if count == 1 { "warning" } else { "warnings" });
        Some(format!("<a class=\"guide-warnings\" href=\"#{id}\">{count} {noun}</a>"))
    }

    fn remarks(&self, view: &ClusterView) -> Vec<String> {
        const WORDS: [(State, &str); 8] = [
            (State::Current(Verdict::Pass), "passed"),
            (State::Current(Verdict::Drift), "gave other output"),
            (State::Current(Verdict::Fail), "failed"),
            (State::Current(Verdict::Skip), "skipped"),
            (State::Current(Verdict::Unavailable), "could not run"),
            (State::Current(Verdict::Blocked), "not reached"),
            (State::Stale, "stale"),
            (State::Unverified, "never run"),
        ];
        let (steps, run) = (&view.standing.steps, &view.record.run);
        let mut counts = Vec::new();
        for (state, words) in WORDS {
            let Some(first) = view.steps.iter().position(|step| step.is_some_and(|step| step.state == state)) else {
                continue;
            };
            let count = steps.iter().filter(|step| step.state == state).count();
            let noun = if !counts.is_empty() {
                ""
            } else if count == 1 {
                " step"
            } else {
                " steps"
            };
            counts.push(match state {
                State::Current(Verdict::Fail) => {
                    format!("<a href=\"#{}\">{count}{noun} {words}</a>", escaped(&self.step_id(first)))
                }
                _ => format!("{count}{noun} {words}"),
            });
        }
        let mut remarks = vec![counts.join(", ")];
        remarks.extend(self.link_to_warnings(view));
        let evidence = || steps.iter().filter_map(|step| step.record?.evidence.as_ref());
        for extent in [Extent::Accepted, Extent::Loaded, Extent::Cancelled] {
            let count = evidence().filter(|evidence| evidence.extent == extent).count();
            remarks.extend(extent.caveat().filter(|_| count > 0).map(|caveat| format!("{count} {caveat}")));
        }
        let gpus = evidence().map(|evidence| &evidence.machine.gpus).find(|gpus| !gpus.is_empty());
        remarks.extend(gpus.map(|gpus| escaped(&details::gpus(gpus))));
        if !run.nodes.is_empty() {
            let failed: Vec<&str> =
                run.nodes.iter().filter(|node| node.verdict == GuideVerdict::Fail).map(|node| &*node.node).collect();
            let failed =
                if failed.is_empty() { String::new() } else { format!(", failed on {}", escaped(&failed.join(", "))) };
            remarks.push(format!("tried on {} nodes{failed}", run.nodes.len()));
        }
        if run.verdict == GuideVerdict::Unavailable && view.standing.verdict != GuideVerdict::Unavailable {
            remarks.push(format!("the cluster was unavailable at the latest try, {}", age(run.time)));
        }
        remarks
    }
}
