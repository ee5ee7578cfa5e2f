//! A step's verdict, and below it where and when the step ran.

use std::fmt::Write;

use jiff::Timestamp;

use super::label::Label;
use super::markup::{age, output_box, with_code};
use super::notices;
use super::view::{Panel, fact_words};
use crate::guide::{Action, Step};
use crate::record::{Evidence, JobRecord, Record, State, Verdict};
use crate::render::escaped;

pub(super) fn write(step: &Step, panel: &Panel, label: Label, out: &mut String) {
    let (Some(record), Some(run)) = (panel.standing.record, panel.record) else {
        let why = match (panel.standing.state, &step.options.clusters[..]) {
            (State::Stale, _) if step.only_reads() => "This has been edited since it was checked.".to_owned(),
            _ if step.only_reads() => "This has not been checked.".to_owned(),
            (State::Stale, _) => "This step or one before it has changed since it last ran.".to_owned(),
            (_, []) => "This step has not been run.".to_owned(),
            (_, clusters) => format!("This step has not been run on {}.", escaped(&clusters.join(" or "))),
        };
        let _ =
            write!(out, "<div class=\"evidence\" data-search-exclude><p>{} <span>{why}</span></p></div>", label.html());
        return;
    };
    notices::write(step, run, record, out);

    let mut line = format!("{} <span>on {}, {}", label.html(), escaped(&run.cluster), age(record.time));
    line.extend(fact_words(step).map(|words| format!(" · <q>{}</q>", escaped(&words))));
    if panel.standing.state == State::Stale {
        line += &format!(" · then: {}", record.verdict.name());
    }
    if record.is_flaky() {
        line += &format!(" · <strong>passed at try {}</strong>", record.failed_tries().len() + 1);
    }
    let caveat = record.evidence.as_ref().and_then(|evidence| evidence.extent.caveat()).filter(|_| step.has_block());
    let reason = record.reason.as_deref().filter(|_| !matches!(record.verdict, Verdict::Fail | Verdict::Drift));
    line.extend(caveat.or(reason).map(|remark| format!(" · <strong>{}</strong>", with_code(remark))));
    let _ = match &record.evidence {
        Some(evidence) => write!(
            out,
            "<details class=\"evidence\" data-search-exclude><summary>{line}</span></summary><dl>{}</dl>{}</details>",
            facts(step, run, evidence),
            if panel.shows_output(step) { String::new() } else { raw_output(step, evidence) },
        ),
        None => write!(out, "<div class=\"evidence\" data-search-exclude><p>{line}</span></p></div>"),
    };
}

fn raw_output(step: &Step, evidence: &Evidence) -> String {
    let title = if step.only_reads() { "As the cluster reports it" } else { "Output" };
    output_box(" class=\"step-output\"", title, &notices::whole_output(evidence))
}

/// Where a step with no code block has its values from.
fn source(step: &Step) -> (&'static str, String) {
    match &step.action {
        Action::Table(_) if step.software().is_some() => ("Source", "the module system".to_owned()),
        Action::Table(choice) => ("Source", format!("the scheduler: {}", choice.topic.name())),
        Action::Fact(path) => ("Source", format!("the scheduler: {path}")),
        _ => ("Command", if step.has_block() { String::new() } else { step.code() }),
    }
}

fn facts(step: &Step, record: &Record, evidence: &Evidence) -> String {
    let machine = &evidence.machine;
    let metrics = step.options.metrics.iter().zip(step.options.metric_keys()).filter_map(|(metric, key)| {
        Some(format!("{} {} {}", metric.name, evidence.metrics.get(&key)?, metric.unit).trim_end().to_owned())
    });
    let minute = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M UTC").to_string();
    let facts = [
        source(step),
        (if step.only_reads() { "Read" } else { "Ran" }, minute(evidence.time)),
        ("Took", duration(evidence.seconds)),
        ("Cluster", record.cluster.clone()),
        ("Node", evidence.node.clone()),
        ("Job", jobs(evidence).join("; ")),
        ("Job options from", evidence.variables.join(", ")),
        ("Modules", evidence.modules.join(", ")),
        ("GPU", gpus(&machine.gpus)),
        ("Driver", machine.driver.clone().unwrap_or_default()),
        ("System", machine.os.clone().unwrap_or_default()),
        ("Scheduler", machine.scheduler.clone().unwrap_or_default()),
        ("Measured", metrics.collect::<Vec<_>>().join(", ")),
        ("Filled in", evidence.filled.join(", ")),
        ("Set-up", record.setup_of(evidence).to_owned()),
        (
            if step.only_reads() { "Read again" } else { "Ran again" },
            evidence.confirmed.map(|time| minute(time) + ", with the same results").unwrap_or_default(),
        ),
    ];
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    known.map(|(name, value)| format!("<dt>{name}</dt><dd>{}</dd>", escaped(&value))).collect()
}

/// The job that the step ran in and those that it submitted, each once.
fn jobs(evidence: &Evidence) -> Vec<String> {
    let kind =
        |id: &String| if evidence.interactive && evidence.job.as_ref() == Some(id) { " (interactive)" } else { "" };
    let submitted = |job: &JobRecord| {
        let nodes = if job.nodes.is_empty() { String::new() } else { format!(" on {}", job.nodes) };
        format!("{}{}, {}{nodes}", job.id, kind(&job.id), job.state)
    };
    let around = evidence.job.iter().filter(|id| evidence.jobs.iter().all(|job| job.id != **id));
    around.map(|id| format!("{id}{}", kind(id))).chain(evidence.jobs.iter().map(submitted)).collect()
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
