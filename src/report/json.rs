//! `verify --json`.

use serde_json::{Value, json};

use super::Run;
use crate::record::{FailedTry, GuideVerdict};
use crate::verify::{GuideRun, Outcome, StepOutcome};

const FORMAT: u32 = 1;

pub fn of(Run { outcomes, signal }: Run) -> String {
    let has_error = outcomes.iter().any(|outcome| outcome.runs.is_empty());
    let steps = outcomes.iter().flat_map(|outcome| &outcome.runs).flat_map(|guide_run| &guide_run.steps);
    let verdict = if has_error {
        GuideVerdict::Fail
    } else {
        GuideVerdict::of_steps(steps.map(|step| (step.record.verdict, step.only_writes)))
    };
    let verdict = if signal.is_some() { verdict.max(GuideVerdict::Unavailable) } else { verdict };
    let guides: Vec<Value> = outcomes.iter().flat_map(entries).collect();
    format!("{:#}\n", json!({"format": FORMAT, "verdict": verdict, "interrupted": signal.is_some(), "guides": guides}))
}

/// Returns an entry for each run of the guide, or a single entry if it could not start.
fn entries(outcome: &Outcome) -> Vec<Value> {
    let entry = |guide_run: Option<&GuideRun>| {
        json!({
            "path": outcome.path,
            "cluster": outcome.cluster,
            "owners": outcome.owners,
            "node": guide_run.and_then(|guide_run| guide_run.node.as_ref()),
            "verdict": guide_run.map_or(GuideVerdict::Fail, GuideRun::verdict),
            "error": outcome.error.as_ref().or(outcome.refusal.as_ref()).map(|error| &error.message),
            "flaky": guide_run.is_some_and(GuideRun::is_flaky),
            "updated": outcome.updated,
            "seconds": guide_run.map_or(0.0, |guide_run| guide_run.seconds),
            "steps": guide_run.iter().flat_map(|guide_run| &guide_run.steps).map(step).collect::<Vec<_>>(),
        })
    };
    if outcome.runs.is_empty() {
        vec![entry(None)]
    } else {
        outcome.runs.iter().map(|guide_run| entry(Some(guide_run))).collect()
    }
}

fn step(step: &StepOutcome) -> Value {
    let evidence = step.record.evidence.as_ref();
    json!({
        "line": step.record.line,
        "id": step.id,
        "verdict": step.record.verdict,
        "reason": step.record.reason,
        "flaky": step.record.is_flaky(),
        "failed_tries": step.record.failed_tries().iter().map(failed_try).collect::<Vec<_>>(),
        "warnings": step.record.warnings(),
        "output": step.output(),
        "node": evidence.map(|evidence| &evidence.node),
        "job": evidence.and_then(|evidence| evidence.job.as_ref()),
        "jobs": evidence.map_or(json!([]), |evidence| json!(evidence.jobs)),
        "metrics": evidence.map_or(json!({}), |evidence| json!(evidence.metrics)),
        "seconds": evidence.map_or(0.0, |evidence| evidence.seconds),
    })
}

fn failed_try(FailedTry { reason, evidence }: &FailedTry) -> Value {
    json!({
        "reason": reason,
        "output": evidence.output(),
        "node": evidence.node,
        "jobs": evidence.jobs,
        "seconds": evidence.seconds,
    })
}
