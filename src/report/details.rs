//! Why steps did not pass: the place, the cause, and the output or the difference.

use super::style::{DIM, paint};
use crate::diagnostic::Diagnostic;
use crate::page::Source;
use crate::record::Verdict;
use crate::verify::{GuideRun, StepOutcome};

const LAST_LINES: usize = 20;

pub fn of_run(guide_run: &GuideRun, source: &Source) -> Vec<String> {
    let mut lines = Vec::new();
    for step in &guide_run.steps {
        let on = guide_run.node.as_ref().map(|node| format!("on {node}: ")).unwrap_or_default();
        let reason = format!("{on}{}", step.record.reason.as_deref().unwrap_or_default());
        let (heading, body) = match step.record.verdict {
            Verdict::Fail => (Diagnostic::error(reason), end_of_output(step)),
            Verdict::Unavailable => (Diagnostic::warning(format!("unavailable: {reason}")), end_of_output(step)),
            Verdict::Drift => {
                let is_offered = step.record.evidence.as_ref().is_some_and(|evidence| evidence.offered.is_some());
                let way = if is_offered { "merge the cluster's branch" } else { "run again with --update" };
                (Diagnostic::warning(reason).help(format!("if the new output is right, {way}")), coloured(&step.diff()))
            }
            _ => continue,
        };
        lines.push(format!("\n{}", heading.at(source.place(step.span.clone())).styled()));
        lines.extend(body);
    }
    lines.extend(guide_run.kept_homes.iter().map(|home| format!("  its scratch home is kept: {home}")));
    lines
}

/// Returns a line for each of a step's warnings, to print below its verdict. `path` is the guide's path.
pub fn warnings(path: &str, step: &StepOutcome) -> impl Iterator<Item = String> {
    let lead = format!("    {} {path}:{}:", paint("warning", "warning:"), step.record.line);
    step.record.warnings().iter().map(move |warning| format!("{lead} {warning}"))
}

pub fn end_of_output(step: &StepOutcome) -> Vec<String> {
    let output = step.output();
    let lines: Vec<&str> = output.lines().collect();
    lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("  {DIM}│{DIM:#} {line}")).collect()
}

fn coloured(diff: &[String]) -> Vec<String> {
    let colour = |line: &str| {
        if line.starts_with('-') {
            "fail"
        } else if line.starts_with('+') {
            "pass"
        } else {
            ""
        }
    };
    diff.iter().map(|line| format!("  {}", paint(colour(line), line))).collect()
}
