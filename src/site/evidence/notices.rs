//! What a step says above its verdict: why it did not simply pass, and how it went at other times and places.

use std::fmt::Write;

use super::label::Label;
use super::markup::{age, count, on_cluster, output_box, with_code};
use super::view::{PageView, Panel};
use crate::guide::Step;
use crate::record::{Evidence, Record, Standing, StepRecord, Verdict};
use crate::render::escaped;

const BOX: &str = " class=\"step-output\"";
/// A software list may differ in thousands of rows.
const MOST_DIFF_LINES: usize = 200;

pub(super) fn write(step: &Step, run: &Record, record: &StepRecord, out: &mut String) {
    if record.verdict == Verdict::Fail {
        write_failure(step, run, record, out);
    }
    if let Some(then) = record.last_pass.as_ref().filter(|_| step.has_block()) {
        out.push_str(&output_box(BOX, &format!("Last good output, {}", age(then.time)), &whole_output(then)));
    }
    if let Some(evidence) = record.evidence.as_ref().filter(|evidence| !evidence.diff.is_empty()) {
        write_diff(step, &evidence.diff, out);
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
    let line = record.telling_line().map(|line| format!(": <q>{}</q>", escaped(line))).unwrap_or_default();
    let _ = write!(out, "<div class=\"step-notice\"><p><strong>Error:</strong> {reason}{line}</p>");
    // A step of one command shows it right above.
    let command = step.failed_command(record).filter(|_| step.commands().len() != 1);
    out.extend(
        command.map(|text| format!("<p data-search-exclude>It failed at <code>{}</code></p>", escaped(text.trim()))),
    );
    if let (Some(then), Some(_)) = (&record.last_pass, &record.evidence) {
        let changes = run.changes_since_pass(record);
        let items: String = changes.iter().map(|change| format!("<li>{}</li>", with_code(change))).collect();
        let when = age(then.confirmed.unwrap_or(then.time));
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

fn write_diff(step: &Step, diff: &[String], out: &mut String) {
    let title = if step.has_block() {
        "As written (−) and as it ran (+)"
    } else {
        "On this page (−) and on the cluster (+)"
    };
    let _ = write!(out, "<div class=\"step-output step-diff\" data-search-exclude><p>{title}</p><pre>");
    for line in diff.iter().take(MOST_DIFF_LINES) {
        let tag = match line.as_bytes().first() {
            Some(b'-') => "del",
            Some(b'+') => "ins",
            _ => "span",
        };
        let _ = write!(out, "<{tag}>{}\n</{tag}>", escaped(line));
    }
    let more = diff.len().saturating_sub(MOST_DIFF_LINES);
    out.extend((more > 0).then(|| format!("<span>and {}</span>", count(more, "more line"))));
    out.push_str("</pre></div>");
}

pub(super) fn whole_output(evidence: &Evidence) -> String {
    let outputs = evidence.outputs.iter().map(|output| output.trim_end()).filter(|output| !output.is_empty());
    outputs.collect::<Vec<_>>().join("\n")
}

impl<'a> PageView<'a> {
    /// The step on each other cluster where it has gone wrong in this way.
    fn elsewhere(&self, number: usize, panel: &Panel, is_wrong: fn(Standing) -> bool) -> Vec<(&str, Standing<'a>)> {
        let others = self.standing.named().filter(|other| panel.record.is_none_or(|shown| shown.cluster != other.name));
        let steps = others.filter_map(|other| Some((other.name, other.step(number)?)));
        steps.filter(|(_, step)| is_wrong(*step)).collect()
    }

    /// What other clusters say of a step: the lines above its own verdict, and those below it. Changed output is a
    /// fault of the page, whichever cluster its reader uses, so it stands above any better verdict.
    pub(super) fn objections(&self, number: usize, panel: &Panel) -> [Vec<(&str, Standing<'a>)>; 2] {
        let drifts = self.elsewhere(number, panel, |step| step.has_drifted());
        let failures = self.elsewhere(number, panel, |step| step.has_failed());
        if panel.standing.has_failed() || panel.standing.has_drifted() {
            [Vec::new(), [failures, drifts].concat()]
        } else {
            [drifts, failures]
        }
    }

    pub(super) fn write_objections(&self, number: usize, objections: &[(&str, Standing)], out: &mut String) {
        for &(cluster, standing) in objections {
            let label = Label::of(&self.guide.steps[number], standing);
            let _ = write!(
                out,
                "<div class=\"evidence\"{} data-search-exclude><p>{} <span>on <a href=\"{}\">{}</a></span></p></div>",
                label.attributes(self.config, standing.record.map(|record| record.time)),
                label.html(),
                on_cluster(cluster, Some(&self.guide.step_id(number))),
                escaped(cluster),
            );
        }
    }
}
