//! The box below a guide's title: where it stands as a whole, the choice of cluster, and the guide as a script.

use std::fmt::Write;

use super::claim::Claim;
use super::markup::{age, download_link, on_cluster, with_code};
use super::overall::{Proof, has_drifted};
use super::view::{ClusterView, GuideView};
use super::{details, downloads};
use crate::names::last_part;
use crate::record::{Extent, GuideState, GuideVerdict, State, StepRecord, Verdict};
use crate::render::escaped;
use crate::site::url;

impl GuideView<'_> {
    pub fn summary(&self) -> String {
        let mut html = "\n<div class=\"guide-summary\" data-search-exclude><div class=\"guide-standings\">".to_owned();
        if self.clusters.is_empty() {
            let claim = Claim::UNVERIFIED;
            let attributes = claim.attributes(self.config, None);
            let _ = write!(
                html,
                "<div{attributes}>{}<small>No run of this guide is on record.</small></div>",
                claim.html()
            );
        }
        html.extend(self.proof_across_clusters().map(|proof| self.proof_line(&proof)));
        for (place, view) in self.clusters.iter().enumerate() {
            let selector = view.selector(place);
            for other in self.objecting().filter(|other| other.record.cluster != view.record.cluster) {
                html += &self.standing_line(other, &selector, &self.objection(other));
            }
            html += &self.standing_line(view, &selector, &self.remarks(view).join(" · "));
        }
        html += "</div>";
        if self.clusters.len() > 1 {
            html += "<label class=\"cluster-picker\">Cluster <select>";
            for view in &self.clusters {
                let note = match view.standing.state {
                    _ if view.is_trial => " (trial run)",
                    GuideState::Current(GuideVerdict::Fail) => " (failed)",
                    GuideState::Current(GuideVerdict::Drift) => " (output changed)",
                    GuideState::Current(GuideVerdict::Unavailable) => " (could not run)",
                    _ => "",
                };
                let _ = write!(html, "<option value=\"{0}\">{0}{note}</option>", escaped(&view.record.cluster));
            }
            html += "</select></label>";
        }
        let script = downloads::script_path(self.page);
        let url = url::relative(&self.page.url, &url::encode(&script));
        html + &download_link(&url, last_part(&script), "Script") + "</div>"
    }

    /// `remark` is HTML.
    fn standing_line(&self, view: &ClusterView, selector: &str, remark: &str) -> String {
        let (claim, time) = (Claim::of_guide(view.standing.state), view.standing.as_of);
        format!(
            "<div{selector}{}>{} on <strong>{}</strong>, {}<small>{remark}</small></div>",
            claim.attributes(self.config, Some(time)),
            claim.html(),
            escaped(&view.record.cluster),
            age(time),
        )
    }

    fn proof_line(&self, proof: &Proof) -> String {
        let names: Vec<String> =
            proof.clusters.iter().map(|view| format!("<strong>{}</strong>", escaped(&view.record.cluster))).collect();
        let (place, remark) = match names.split_last() {
            Some((last, others @ [_, ..])) => {
                (format!("across {} and {last}", others.join(", ")), "Every step passed on at least one of them")
            }
            _ => (format!("on {}", names.concat()), "Every step passed there"),
        };
        let remarks = [vec![remark.to_owned()], limits(&proof.passes)].concat().join(" · ");
        let (claim, time) = (proof.claim(), proof.time());
        let attributes = claim.attributes(self.config, Some(time));
        format!(
            "<div class=\"across\"{attributes}>{} {place}, {}<small>{remarks}</small></div>",
            claim.html(),
            age(time)
        )
    }

    /// What went wrong on a cluster that is not on show, and a link to the step there.
    fn objection(&self, view: &ClusterView) -> String {
        let steps = || view.steps.iter().enumerate().filter_map(|(number, step)| Some((number, (*step)?)));
        let culprit =
            steps().find(|(_, step)| step.has_failed()).or_else(|| steps().find(|(_, step)| has_drifted(*step)));
        let Some((number, step)) = culprit.and_then(|(number, step)| Some((number, step.record?))) else {
            return String::new();
        };
        let why = step.cause().filter(|_| step.verdict == Verdict::Fail).or(step.reason.clone()).unwrap_or_default();
        let url = on_cluster(&view.record.cluster, Some(&self.guide.step_id(number)));
        format!("{} · <a href=\"{url}\">Show the step</a>", with_code(&why))
    }

    /// It counts them all, and leads to the first.
    fn link_to_warnings(&self, view: &ClusterView) -> Option<String> {
        let counts = || {
            view.steps.iter().map(|step| step.and_then(|step| step.record).map_or(0, |record| record.warnings().len()))
        };
        let (first, count) = (counts().position(|count| count > 0)?, counts().sum::<usize>());
        let (id, noun) = (escaped(&self.guide.step_id(first)), if count == 1 { "warning" } else { "warnings" });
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
                    format!("<a href=\"#{}\">{count}{noun} {words}</a>", escaped(&self.guide.step_id(first)))
                }
                _ => format!("{count}{noun} {words}"),
            });
        }
        let mut remarks = vec![counts.join(", ")];
        remarks.extend(self.link_to_warnings(view));
        remarks.extend(limits(&Vec::from_iter(steps.iter().filter_map(|step| step.record))));
        if !run.nodes.is_empty() {
            let failed: Vec<&str> =
                run.nodes.iter().filter(|node| node.verdict == GuideVerdict::Fail).map(|node| &*node.node).collect();
            let failed =
                if failed.is_empty() { String::new() } else { format!(", failed on {}", escaped(&failed.join(", "))) };
            remarks.push(format!("tried on {} nodes{failed}", run.nodes.len()));
        }
        if view.standing.state == GuideState::Stale && view.standing.verdict == GuideVerdict::Fail {
            remarks.push("it <strong>failed</strong> before it was edited".to_owned());
        }
        if run.verdict == GuideVerdict::Unavailable {
            let why = with_code(run.reason.as_deref().unwrap_or("no reason was recorded"));
            let earlier = match view.standing.verdict {
                GuideVerdict::Unavailable => String::new(),
                _ => format!("The last result, {}: ", age(view.standing.time)),
            };
            remarks[0] = format!("Last tried {}, and not run: {why}<br>{earlier}{}", age(run.time), remarks[0]);
        }
        remarks
    }
}

/// What must be said beside a verdict on these steps, and the GPU that they ran on.
fn limits(steps: &[&StepRecord]) -> Vec<String> {
    let retried = steps.iter().filter(|step| step.is_flaky()).count();
    let mut remarks = Vec::from_iter((retried > 0).then(|| format!("{retried} needed a retry")));
    let evidence = || steps.iter().filter_map(|step| step.evidence.as_ref());
    for extent in [Extent::Accepted, Extent::Loaded, Extent::Cancelled] {
        let count = evidence().filter(|evidence| evidence.extent == extent).count();
        remarks.extend(extent.caveat().filter(|_| count > 0).map(|caveat| format!("{count} {caveat}")));
    }
    let gpus = evidence().map(|evidence| &evidence.machine.gpus).find(|gpus| !gpus.is_empty());
    remarks.extend(gpus.map(|gpus| escaped(&details::gpus(gpus))));
    remarks
}
