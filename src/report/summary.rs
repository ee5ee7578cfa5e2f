//! `verify --summary`: what is new since the last run, in Markdown, for a pull request or a CI page.

use std::fmt::Write;

use regex::Regex;

use super::Run;
use super::style::{count, interruption};
use crate::record::{GuideVerdict, Verdict};
use crate::verify::{GuideRun, Outcome, StepOutcome};

/// GitHub cuts the text of a pull request at 65,536 characters.
const LONGEST: usize = 60_000;

const HEADING: &str = "## Guides on";

const SECTIONS: [&str; 9] = [
    "Newly failed",
    "Could not start",
    "Drifted",
    "Flaky",
    "Updated",
    "Recovered",
    "Still failing",
    "Cluster unavailable",
    "Interrupted",
];

pub fn of(Run { outcomes, signal }: Run) -> String {
    let cluster = outcomes.first().map_or("", |outcome| &outcome.cluster);
    let passed = outcomes
        .iter()
        .filter(|outcome| matches!(outcome.verdict(), Some(GuideVerdict::Pass | GuideVerdict::Partial)))
        .count();
    let mut text = format!("{HEADING} {cluster}\n\n{passed} of {} passed.\n", count(outcomes.len(), "guide"));
    text.extend(signal.map(|signal| format!("\n**The run was {}.**\n", interruption(signal))));
    let mut changes: Vec<&String> = outcomes.iter().flat_map(|outcome| &outcome.changes).collect();
    changes.sort();
    changes.dedup();
    if !changes.is_empty() {
        text.push_str("\n### What changed on the cluster\n\n");
        text.extend(changes.iter().map(|change| format!("- {}\n", plain(change))));
    }
    for section in SECTIONS {
        let entries: String =
            outcomes.iter().filter(|outcome| section_of(outcome) == Some(section)).map(entry).collect();
        if !entries.is_empty() {
            let _ = write!(text, "\n### {section}\n\n{entries}");
        }
    }
    let warnings: String = outcomes.iter().map(warnings).collect();
    if !warnings.is_empty() {
        let _ = write!(text, "\n### Warnings\n\n{warnings}");
    }
    if text.len() > LONGEST {
        text.truncate(text[..text.floor_char_boundary(LONGEST)].rfind("\n- ").unwrap_or_default());
        text.push_str("\n\nThe rest is in the run's log.\n");
    }
    text
}

/// Whether `text` starts as a summary does.
pub(super) fn opens(text: &str) -> bool {
    Regex::new(&format!(r"\A{HEADING} .*\n\n\d+ of \d+ guides? passed\.\n")).is_ok_and(|start| start.is_match(text))
}

fn section_of(outcome: &Outcome) -> Option<&'static str> {
    let had_failed = outcome.previous == Some(GuideVerdict::Fail);
    let mut culprits = outcome.runs.iter().filter_map(GuideRun::culprit);
    let is_interrupted = |step: &StepOutcome| step.record.reason.as_deref() == Some("interrupted");
    Some(match outcome.verdict() {
        None => "Could not start",
        Some(GuideVerdict::Fail) if had_failed => "Still failing",
        Some(GuideVerdict::Fail) => "Newly failed",
        Some(GuideVerdict::Unavailable) if culprits.all(is_interrupted) => "Interrupted",
        Some(GuideVerdict::Unavailable) => "Cluster unavailable",
        Some(GuideVerdict::Drift) => "Drifted",
        Some(_) if outcome.runs.iter().any(GuideRun::is_flaky) => "Flaky",
        Some(GuideVerdict::Pass | GuideVerdict::Partial) if had_failed => "Recovered",
        Some(_) if outcome.updated => "Updated",
        Some(_) => return None,
    })
}

fn entry(outcome: &Outcome) -> String {
    let mut text = format!("- **{}**", plain(&outcome.path));
    if !outcome.owners.is_empty() {
        let _ = write!(text, " (owner: {})", plain(&outcome.owners.join(", ")));
    }
    for error in outcome.error.iter().chain(&outcome.refusal) {
        let _ = write!(text, ": {}", plain(&error.message));
    }
    text.push('\n');
    for guide_run in &outcome.runs {
        let on = guide_run.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
        if let Some(step) = guide_run.culprit() {
            let _ = writeln!(
                text,
                "  - line {}{on}: {}",
                step.record.line,
                plain(step.record.reason.as_deref().unwrap_or_default())
            );
        }
        for step in guide_run.steps.iter().filter(|step| step.record.is_flaky()) {
            for (number, failed) in (1..).zip(step.record.failed_tries()) {
                let _ =
                    writeln!(text, "  - line {}{on}: try {number} failed: {}", step.record.line, plain(&failed.reason));
            }
        }
        let is_news = |verdict| verdict == Verdict::Drift || outcome.updated;
        for step in guide_run.steps.iter().filter(|step| !step.rewrites.is_empty() && is_news(step.record.verdict)) {
            let diff: String = step.diff().iter().map(|line| format!("    {line}\n")).collect();
            let fence = "`".repeat(diff.split(|c| c != '`').map(str::len).max().unwrap_or_default().max(2) + 1);
            let _ = write!(text, "  - line {}{on}:\n    {fence}diff\n{diff}    {fence}\n", step.record.line);
        }
    }
    text
}

/// Lists a guide's warnings. The text is empty if it has none.
fn warnings(outcome: &Outcome) -> String {
    let mut text = String::new();
    for guide_run in &outcome.runs {
        let on = guide_run.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
        for step in &guide_run.steps {
            for warning in step.record.warnings() {
                let _ = writeln!(text, "  - the step at line {}{on}: {}", step.record.line, plain(warning));
            }
        }
    }
    if text.is_empty() { text } else { format!("- **{}**\n{text}", plain(&outcome.path)) }
}

/// Escapes text from the cluster, so that it cannot become markup or an @-mention.
pub fn plain(text: &str) -> String {
    let escape = |c: char| match c {
        '\n' => " ".to_owned(),
        '@' => "@&#8203;".to_owned(),
        c if "\\`*_[]<>&#|~".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}
