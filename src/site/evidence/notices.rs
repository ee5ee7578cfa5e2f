//! What a step says above its verdict: why it did not simply pass, and how it went at other times and places.

use std::fmt::Write;

use super::claim::Claim;
use super::markup::{age, on_cluster, output_box, with_code};
use super::view::{GuideView, Panel};
use crate::guide::Step;
use crate::record::{Evidence, Record, StepRecord, Verdict};
use crate::render::escaped;

const BOX: &str = " class=\"step-output\"";

pub(super) fn write(step: &Step, run: &Record, record: &StepRecord, out: &mut String) {
    if record.verdict == Verdict::Fail {
        write_failure(step, run, record, out);
    }
    if let Some(then) = &record.last_pass {
        out.push_str(&output_box(BOX, &format!("Last good output, {}", age(then.time)), &whole_output(then)));
    }
    if let Some(evidence) = record.evidence.as_ref().filter(|evidence| !evidence.diff.is_empty()) {
        write_diff(&evidence.diff, out);
    }
    // These stand outside every fold, since they limit what the verdict below them claims.
    let tries = (1..).zip(record.failed_tries()).map(|(number, tried)| (format!("Try {number} failed"), &tried.reason));
    let warnings = record.warnings().iter().map(|warning| ("Warning".to_owned(), warning));
    let lines: String = tries
        .chain(warnings)
        .map(|(lead, text)| format!("<p><strong>{lead}:</strong> {}</p>", escaped(text)))
        .collect();
    if !lines.is_empty() {
        let _ = write!(out, "<div class=\"step-notice step-warnings\" data-search-exclude>{lines}</div>");
    }
}

fn write_failure(step: &Step, run: &Record, record: &StepRecord, out: &mut String) {
    let reason = escaped(record.reason.as_deref().unwrap_or("no reason was recorded"));
    let _ = write!(out, "<div class=\"step-notice\"><p><strong>Error:</strong> {reason}</p>");
    let failed_at = record.evidence.as_ref().and_then(|evidence| evidence.failed_at);
    let command = failed_at.and_then(|index| match step.commands() {
        [] => Some(step.fence.lines.get(index)?.text.as_str()),
        [_] => None,
        commands => commands.get(index)?.text.lines().next(),
    });
    out.extend(
        command.map(|text| format!("<p data-search-exclude>It failed at <code>{}</code></p>", escaped(text.trim()))),
    );
    if let (Some(then), Some(_)) = (&record.last_pass, &record.evidence) {
        let changes = run.changes_since_pass(record);
        let items: String = changes.iter().map(|change| format!("<li>{}</li>", with_code(change))).collect();
        let when = age(then.time);
        let _ = if changes.is_empty() {
            write!(
                out,
                "<p data-search-exclude>It last passed {when}. No change was seen in the shell's modules or the system.</p>"
            )
        } else {
            write!(out, "<p data-search-exclude>What changed since it last passed, {when}:</p><ul>{items}</ul>")
        };
    }
    out.push_str("</div>");
}

fn write_diff(diff: &[String], out: &mut String) {
    out.push_str(
        "<div class=\"step-output step-diff\" data-search-exclude><p>As written (−) and as it ran (+)</p><pre>",
    );
    for line in diff {
        let tag = match line.as_bytes().first() {
            Some(b'-') => "del",
            Some(b'+') => "ins",
            _ => "span",
        };
        let _ = write!(out, "<{tag}>{}\n</{tag}>", escaped(line));
    }
    out.push_str("</pre></div>");
}

pub(super) fn whole_output(evidence: &Evidence) -> String {
    let outputs = evidence.outputs.iter().map(|output| output.trim_end()).filter(|output| !output.is_empty());
    outputs.collect::<Vec<_>>().join("\n")
}

impl GuideView<'_> {
    /// Names each other cluster on which the step failed.
    pub(super) fn write_failures_elsewhere(&self, number: usize, panel: &Panel, out: &mut String) {
        for view in self.failing().filter(|view| panel.record.is_none_or(|shown| shown.cluster != view.record.cluster))
        {
            let Some(standing) = view.steps[number].filter(|step| step.has_failed()) else { continue };
            let (claim, cluster) = (Claim::of_step(standing), &view.record.cluster);
            let _ = write!(
                out,
                "<div class=\"evidence\"{} data-search-exclude><p>{} <span>on <a href=\"{}\">{}</a></span></p></div>",
                claim.attributes(self.config, None),
                claim.html(),
                on_cluster(cluster, Some(&self.guide.step_id(number))),
                escaped(cluster),
            );
        }
    }
}
