//! `verify --json`.

use serde_json::{Value, json};

use super::Run;
use crate::record::{FailedTry, GuideVerdict};
use crate::verify::{Outcome, StepOutcome, Trial};

const FORMAT: u32 = 1;

pub fn of(Run { outcomes, signal }: Run) -> String {
    let has_error = outcomes.iter().any(|outcome| outcome.trials.is_empty());
    let steps = outcomes.iter().flat_map(|outcome| &outcome.trials).flat_map(|trial| &trial.steps);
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
    let entry = |trial: Option<&Trial>| {
        json!({
            "path": outcome.path,
            "cluster": outcome.cluster,
            "owners": outcome.owners,
            "node": trial.and_then(|trial| trial.node.as_ref()),
            "verdict": trial.map_or(GuideVerdict::Fail, Trial::verdict),
            "error": outcome.error.as_ref().or(outcome.refusal.as_ref()).map(|error| &error.message),
            "flaky": trial.is_some_and(Trial::is_flaky),
            "updated": outcome.updated,
            "seconds": trial.map_or(0.0, |trial| trial.seconds),
            "steps": trial.iter().flat_map(|trial| &trial.steps).map(step).collect::<Vec<_>>(),
        })
    };
    if outcome.trials.is_empty() {
        vec![entry(None)]
    } else {
        outcome.trials.iter().map(|trial| entry(Some(trial))).collect()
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
