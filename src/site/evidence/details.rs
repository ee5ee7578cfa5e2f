//! The foot of a step: why it did not pass, what it gave when it last did, and where and when it ran.

use std::fmt::Write;

use super::Panel;
use super::claim::Claim;
use super::markup::age;
use crate::guide::Step;
use crate::record::{Evidence, JobRecord, Record, State, StepRecord, Verdict};
use crate::render::escaped;

pub fn write(step: &Step, panel: &Panel, claim: Claim, out: &mut String) {
    let (Some(record), Some(run)) = (panel.standing.record, panel.record) else {
        let why = match (panel.standing.state, &step.options.clusters[..]) {
            (State::Stale, _) => "This step or one before it has changed since it last ran.".to_owned(),
            (_, []) => "This step has not been run.".to_owned(),
            (_, clusters) => format!("This step has not been run on {}.", escaped(&clusters.join(" or "))),
        };
        let _ =
            write!(out, "<div class=\"evidence\" data-search-exclude><p>{} <span>{why}</span></p></div>", claim.html());
        return;
    };
    write_trouble(run, record, out);
    write_warnings(record.warnings(), out);

    let mut line = format!("{} <span>on {}, {}", claim.html(), escaped(&run.cluster), age(record.time));
    if panel.standing.state == State::Stale {
        line += &format!(" · then: {}", record.verdict.name());
    }
    let caveat = record.evidence.as_ref().and_then(|evidence| evidence.extent.caveat());
    let reason = record.reason.as_deref().filter(|_| !matches!(record.verdict, Verdict::Fail | Verdict::Drift));
    line.extend(caveat.or(reason).map(|remark| format!(" · <strong>{}</strong>", escaped(remark))));
    let _ = match &record.evidence {
        Some(evidence) => write!(
            out,
            "<details class=\"evidence\" data-search-exclude><summary>{line}</span></summary><dl>{}</dl></details>",
            facts(step, run, evidence)
        ),
        None => write!(out, "<div class=\"evidence\" data-search-exclude><p>{line}</span></p></div>"),
    };
}

fn write_trouble(run: &Record, record: &StepRecord, out: &mut String) {
    if record.verdict == Verdict::Fail {
        let reason = escaped(record.reason.as_deref().unwrap_or("no reason was recorded"));
        let _ = write!(out, "<div class=\"step-notice\"><p><strong>Error:</strong> {reason}</p>");
        if let (Some(then), Some(_)) = (&record.last_pass, &record.evidence) {
            let changes: String =
                run.changes_since_pass(record).iter().map(|change| format!("<li>{}</li>", escaped(change))).collect();
            let _ = if changes.is_empty() {
                write!(
                    out,
                    "<p data-search-exclude>It last passed {}, with the same modules and system.</p>",
                    age(then.time)
                )
            } else {
                write!(
                    out,
                    "<p data-search-exclude>What changed since it last passed, {}:</p><ul>{changes}</ul>",
                    age(then.time)
                )
            };
        }
        out.push_str("</div>");
    }
    if let Some(then) =
        record.last_pass.as_ref().filter(|then| then.outputs.iter().any(|output| !output.trim().is_empty()))
    {
        write_output(
            " class=\"step-output\"",
            &format!("Last good output, {}", age(then.time)),
            &whole_output(then),
            out,
        );
    }
}

/// Outside every fold, since they limit what the verdict below them claims.
fn write_warnings(warnings: &[String], out: &mut String) {
    if !warnings.is_empty() {
        out.push_str("<div class=\"step-notice step-warnings\" data-search-exclude>");
        out.extend(warnings.iter().map(|warning| format!("<p><strong>Warning:</strong> {}</p>", escaped(warning))));
        out.push_str("</div>");
    }
}

pub fn whole_output(evidence: &Evidence) -> String {
    let outputs = evidence.outputs.iter().map(|output| output.trim_end()).filter(|output| !output.is_empty());
    outputs.collect::<Vec<_>>().join("\n")
}

pub fn write_output(attributes: &str, label: &str, output: &str, out: &mut String) {
    let output = escaped(output.trim_end());
    let _ = write!(out, "<div{attributes}><p data-search-exclude>{label}</p><pre><samp>{output}</samp></pre></div>");
}

fn facts(step: &Step, record: &Record, evidence: &Evidence) -> String {
    let machine = &evidence.machine;
    let jobs = evidence.job.iter().map(|id| format!("{id} (interactive)")).chain(evidence.jobs.iter().map(job));
    let metrics = evidence.metrics.iter().map(|(name, value)| {
        let unit = step.options.metrics.iter().find(|metric| metric.name == *name).map_or("", |metric| &metric.unit);
        format!("{name} {value} {unit}").trim_end().to_owned()
    });
    let facts = [
        ("Ran", evidence.time.strftime("%Y-%m-%d %H:%M UTC").to_string()),
        ("Took", duration(evidence.seconds)),
        ("Cluster", record.cluster.clone()),
        ("Node", evidence.node.clone()),
        ("Job", jobs.collect::<Vec<_>>().join("; ")),
        ("Modules", evidence.modules.join(", ")),
        ("GPU", gpus(&machine.gpus)),
        ("Driver", machine.driver.clone().unwrap_or_default()),
        ("System", machine.os.clone().unwrap_or_default()),
        ("Scheduler", machine.scheduler.clone().unwrap_or_default()),
        ("Measured", metrics.collect::<Vec<_>>().join(", ")),
        ("Filled in", evidence.filled.join(", ")),
        ("Set-up", record.run.setup.clone().unwrap_or_default()),
    ];
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    known.map(|(name, value)| format!("<dt>{name}</dt><dd>{}</dd>", escaped(&value))).collect()
}

fn job(job: &JobRecord) -> String {
    let nodes = if job.nodes.is_empty() { String::new() } else { format!(" on {}", job.nodes) };
    format!("{}, {}{nodes}", job.id, job.state)
}

/// Like ones are counted: `4 × NVIDIA H100`.
pub fn gpus(names: &[String]) -> String {
    let counted =
        |same: &[String]| if same.len() == 1 { same[0].clone() } else { format!("{} × {}", same.len(), same[0]) };
    names.chunk_by(|left, right| left == right).map(counted).collect::<Vec<_>>().join(", ")
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1.0 => format!("{:.0} ms", (seconds * 1000.0).max(1.0)),
        ..120.0 => format!("{seconds:.1} s"),
        _ => format!("{:.0} min", seconds / 60.0),
    }
}
