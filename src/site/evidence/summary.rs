//! The box below a page's title: where it stands as a whole, the choice of cluster, and a guide as a script.

use std::fmt::Write;

use super::label::Label;
use super::markup::{age, download_link, on_cluster, with_code};
use super::view::{PageView, selector};
use super::{details, downloads, status};
use crate::config::Start;
use crate::guide::Step;
use crate::health::{BlockCount, Claims, ClusterStanding, Heading, Proof, Run};
use crate::names::last_part;
use crate::record::{Extent, GuideState, GuideVerdict, State, StepRecord, Verdict};
use crate::render::escaped;
use crate::site::url;

impl PageView<'_> {
    /// `None` for a page that has no step and no judged claim.
    pub fn summary(&self) -> Option<String> {
        let (has_steps, clusters) = (!self.guide.steps.is_empty(), self.standing.shown().count());
        if !has_steps && (clusters == 0 || !self.shows_claims()) {
            return None;
        }
        let mut html = "\n<div class=\"guide-summary\" data-search-exclude><div class=\"guide-standings\">".to_owned();
        if clusters == 0 {
            let label = Label::of_page(Heading::Unverified);
            let attributes = label.attributes(self.config, None);
            let _ = write!(
                html,
                "<div{attributes}>{}<small>No run of this guide is on record.</small></div>",
                label.html()
            );
        }
        html.extend(self.standing.across.as_ref().map(|proof| self.proof_line(proof)));
        let objecting = self.standing.objecting();
        for (place, cluster) in self.standing.shown().enumerate() {
            let selector = selector(cluster, place);
            // A failure stands first, whichever cluster is picked.
            let has_failed = cluster.heading == Heading::Failed && !cluster.is_trial;
            let is_above = |other: &ClusterStanding| other.heading == Heading::Failed || !has_failed;
            let others = objecting.iter().filter(|other| other.name != cluster.name);
            let (above, below): (Vec<&ClusterStanding>, Vec<_>) = others.copied().partition(|other| is_above(other));
            let objection = |other: &ClusterStanding| self.standing_line(other, &selector, &self.objection(other));
            html.extend(above.into_iter().map(objection));
            html += &self.standing_line(cluster, &selector, &self.remarks(cluster).join(" · "));
            html.extend(below.into_iter().map(objection));
        }
        html.extend(self.guide.start.as_ref().map(|start| assumption(&start.setting)));
        html += "</div>";
        if clusters > 1 {
            self.write_picker(&mut html);
        }
        let link = |route: &str| url::relative(&self.page.url, &url::encode(route));
        if self.guide.steps.iter().any(Step::has_block) {
            html += &self.script_links(link);
        }
        if let Some(status) = self.status.filter(|_| self.standing.named().any(|cluster| cluster.run.is_some())) {
            let url = link(&status::history_route(status, self.page));
            let _ = write!(html, "<a class=\"status-link\" href=\"{url}\">History</a>");
        }
        Some(html + "</div>")
    }

    /// Where the script depends on the cluster, the link of the picked one shows.
    fn script_links(&self, link: impl Fn(&str) -> String) -> String {
        let (plain, own) =
            (downloads::script_path(self.page, None), downloads::script_clusters(self.config, self.guide));
        let to =
            |cluster| download_link(&link(&downloads::script_path(self.page, cluster)), last_part(&plain), "Script");
        if own.is_empty() || self.standing.shown().count() < 2 {
            return to(None);
        }
        let of_cluster = |(place, cluster): (usize, &ClusterStanding)| {
            let name = own.iter().copied().find(|name| *name == cluster.name);
            format!("<span{}>{}</span>", selector(cluster, place), to(name))
        };
        self.standing.shown().enumerate().map(of_cluster).collect()
    }

    fn write_picker(&self, out: &mut String) {
        out.push_str("<label class=\"cluster-picker\">Cluster <select>");
        for cluster in self.standing.shown() {
            let note = match cluster.heading {
                _ if cluster.is_trial => " (trial run)".to_owned(),
                Heading::Failed
                | Heading::OutOfDate
                | Heading::Drifted
                | Heading::Unavailable
                | Heading::Unanswered => {
                    format!(" ({})", cluster.heading.label().to_lowercase())
                }
                _ => String::new(),
            };
            let _ = write!(out, "<option value=\"{0}\">{0}{note}</option>", escaped(cluster.name));
        }
        out.push_str("</select></label>");
    }

    /// `remark` is HTML.
    fn standing_line(&self, cluster: &ClusterStanding, selector: &str, remark: &str) -> String {
        let label = Label::of_page(cluster.heading);
        format!(
            "<div{selector}{}>{} on <strong>{}</strong>, {}<small>{remark}</small>{}</div>",
            label.attributes(self.config, Some(cluster.as_of)),
            label.html(),
            escaped(cluster.name),
            age(cluster.as_of),
            self.false_claims(cluster),
        )
    }

    fn proof_line(&self, proof: &Proof) -> String {
        let names = Vec::from_iter(proof.clusters.iter().map(|name| format!("<strong>{}</strong>", escaped(name))));
        let (place, remark) = match names.split_last() {
            Some((last, others @ [_, ..])) => {
                (format!("across {} and {last}", others.join(", ")), "Every step passed on at least one of them")
            }
            _ => (format!("on {}", names.concat()), "Every step passed there"),
        };
        let mut remarks = Vec::from_iter(how_much_ran(proof.heading, proof.blocks));
        remarks.push(remark.to_owned());
        remarks.extend(limits(&proof.passes));
        let label = Label::of_page(proof.heading);
        format!(
            "<div class=\"across\"{}>{} {place}, {}<small>{}</small></div>",
            label.attributes(self.config, Some(proof.as_of)),
            label.html(),
            age(proof.as_of),
            remarks.join(" · ")
        )
    }

    /// What went wrong with a step on a cluster that is not on show, and a link to the step there.
    fn objection(&self, cluster: &ClusterStanding) -> String {
        let failed = cluster.steps().find(|(_, step)| step.has_failed());
        let culprit = failed.or_else(|| cluster.steps().find(|(_, step)| step.has_drifted()));
        let Some((number, step)) = culprit.and_then(|(number, step)| Some((number, step.record?))) else {
            return String::new();
        };
        let why = step.cause().filter(|_| step.verdict == Verdict::Fail).or(step.reason.clone()).unwrap_or_default();
        let url = on_cluster(cluster.name, Some(&self.guide.step_id(number)));
        format!("{} · <a href=\"{url}\">Show the step</a>", with_code(&why))
    }

    /// They name only what holds. A page may have other claims, which are doubtful or could not be judged.
    fn remarks(&self, cluster: &ClusterStanding) -> Vec<String> {
        if self.guide.is_unreadable && matches!(cluster.heading, Heading::Failed | Heading::Stale) {
            let why = cluster.last_failure.map(|step| with_code(&step.explanation(None)));
            return why
                .into_iter()
                .chain(["A directive on this page has an error, so it cannot be run.".into()])
                .collect();
        }
        let held = cluster.claims.as_ref().and_then(Claims::what_holds);
        let mut remarks = Vec::from_iter(how_much_ran(cluster.heading, cluster.blocks));
        remarks.extend(cluster.run.iter().flat_map(|run| self.remarks_on_run(run)));
        match cluster.heading {
            Heading::Checked | Heading::Unverified => {
                remarks.splice(..0, held);
                let has_command = self.guide.steps.iter().any(|step| !step.has_block() && !step.only_reads());
                remarks.extend((!has_command).then(|| "no command was run".to_owned()));
            }
            Heading::Verified | Heading::PartlyVerified | Heading::Flaky => {
                remarks.extend(held.map(|held| format!("also checked: {held}")));
            }
            Heading::Stale | Heading::Unanswered if cluster.run.is_none() => {
                remarks.extend(cluster.claims.as_ref().map(why_not_checked));
            }
            _ => {}
        }
        remarks
    }

    /// It counts them all, and leads to the first.
    fn link_to_warnings(&self, guide: &Run) -> Option<String> {
        let counts = || {
            guide.steps.iter().map(|step| step.and_then(|step| step.record).map_or(0, |record| record.warnings().len()))
        };
        let (first, count) = (counts().position(|count| count > 0)?, counts().sum::<usize>());
        let (id, noun) = (escaped(&self.guide.step_id(first)), if count == 1 { "warning" } else { "warnings" });
        Some(format!("<a class=\"guide-warnings\" href=\"#{id}\">{count} {noun}</a>"))
    }

    fn remarks_on_run(&self, guide: &Run) -> Vec<String> {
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
        let (steps, run) = (&guide.standing.steps, &guide.record.run);
        let mut counts = Vec::new();
        for (state, words) in WORDS {
            let is_said_below = matches!(state, State::Current(Verdict::Pass | Verdict::Drift));
            let mut numbers = (0..guide.steps.len()).filter(|number| {
                guide.steps[*number].is_some_and(|step| step.state == state)
                    && (self.guide.steps[*number].has_block() || !is_said_below)
            });
            let Some(first) = numbers.next() else { continue };
            let count = 1 + numbers.count();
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
        counts.extend(self.remarks_on_stated(guide));
        let mut remarks = vec![counts.join(", ")];
        remarks.extend(self.link_to_warnings(guide));
        remarks.extend(limits(&Vec::from_iter(steps.iter().filter_map(|step| step.record))));
        if !run.nodes.is_empty() {
            let failed: Vec<&str> =
                run.nodes.iter().filter(|node| node.verdict == GuideVerdict::Fail).map(|node| &*node.node).collect();
            let failed =
                if failed.is_empty() { String::new() } else { format!(", failed on {}", escaped(&failed.join(", "))) };
            remarks.push(format!("tried on {} nodes{failed}", run.nodes.len()));
        }
        if guide.standing.state == GuideState::Stale && guide.standing.verdict == GuideVerdict::Fail {
            remarks.push("it <strong>failed</strong> before it was edited".to_owned());
        }
        if run.verdict == GuideVerdict::Unavailable {
            let why = with_code(run.reason.as_deref().unwrap_or("no reason was recorded"));
            let earlier = match guide.standing.verdict {
                GuideVerdict::Unavailable => String::new(),
                _ => format!("The last result, {}: ", age(guide.standing.time)),
            };
            remarks[0] = format!("Last tried {}, and not run: {why}<br>{earlier}{}", age(run.time), remarks[0]);
        }
        remarks
    }
}

fn assumption(start: &Start) -> String {
    let (copy, path) = (escaped(&start.copy), escaped(&start.path()));
    let is_a_page = start.copy.starts_with("https://");
    let copy = if is_a_page { format!("<a href=\"{copy}\">{copy}</a>") } else { format!("<code>{copy}</code>") };
    format!(
        "<small class=\"guide-start\">This page starts in your own copy of {copy}, in <code>~/{path}</code>.</small>"
    )
}

/// `None` if every block ran, or if the heading is not about passes.
fn how_much_ran(heading: Heading, blocks: BlockCount) -> Option<String> {
    let is_said = match heading {
        Heading::Verified | Heading::Flaky => blocks.ran < blocks.all,
        _ => heading == Heading::PartlyVerified,
    };
    is_said.then(|| blocks.to_string())
}

fn why_not_checked(claims: &Claims) -> String {
    let last = claims.what_holds().map(|held| format!("<br>The last result, {}: {held}", age(claims.time)));
    match claims.outage {
        Some(outage) => {
            format!("The cluster did not answer: {}{}", with_code(&outage.reason), last.unwrap_or_default())
        }
        None if claims.is_edited => "This page has been edited since it was checked.".to_owned(),
        None => "This page has not been checked since then.".to_owned(),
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
