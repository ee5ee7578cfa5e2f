//! Writes what a guide's run showed: into the page if asked, and into its record.

use std::collections::BTreeMap;

use super::same_output::same_output;
use super::{Access, GuideRun, Outcome, Plan, StepOutcome, update};
use crate::config::Config;
use crate::guide::{Guide, Series};
use crate::page::Source;
use crate::record::{Evidence, GuideVerdict, NodeVerdict, Record, Store, Verdict};

/// `runs` holds one run of the guide, or under `--nodes` one for each node.
pub fn keep(access: &Access, plan: &Plan, runs: Vec<GuideRun>) -> Outcome {
    let mut outcome =
        Outcome { path: plan.guide.path.clone(), cluster: access.cluster.name.clone(), runs, ..Outcome::default() };
    outcome.error = outcome.runs.iter().find_map(|guide_run| guide_run.bad_settings.clone());
    let nodes: Vec<NodeVerdict> = outcome
        .runs
        .iter()
        .filter_map(|guide_run| Some(NodeVerdict { node: guide_run.node.clone()?, verdict: guide_run.verdict() }))
        .collect();
    let Some(worst) = outcome.runs.iter_mut().rev().max_by_key(|guide_run| guide_run.verdict()) else { return outcome };
    let judged = plan.request.offer.then(|| worst.steps.clone());
    if plan.request.update && worst.verdict() < GuideVerdict::Unavailable {
        match update::write(access.config, plan, worst) {
            Ok(changed) => outcome.updated = changed,
            Err(refusal) => outcome.refusal = Some(refusal),
        }
    }
    if !outcome.updated {
        update::follow(access.config, plan, worst);
    }
    if let Some(judged) = judged {
        keep_drift(access.config, plan, judged, worst);
    }
    if plan.request.until.is_none() {
        let setup = access.cluster.setup.as_ref().map(|setup| plan.redactor.clean(setup));
        let record = worst.record(&plan.guide.path, &access.cluster.name, setup, nodes);
        let prints_the_same = |hash: &str, stored: &Evidence, new: &Evidence| {
            let step = plan.guide.steps.iter().find(|step| step.hash == hash);
            step.is_some_and(|step| same_output(&record, step, stored, new))
        };
        match Store::new(&access.config.root).save(&record, metrics(plan, &record), prints_the_same) {
            Ok(None) => {}
            Ok(Some(previous)) => {
                outcome.previous = Some(GuideVerdict::of(previous.steps.iter().map(|step| step.verdict)));
                outcome.changes = record.changes_since(&previous);
            }
            Err(error) => outcome.error = Some(error),
        }
    }
    outcome
}

/// What the run measured, by the names that the history knows.
fn metrics(plan: &Plan, record: &Record) -> BTreeMap<String, f64> {
    let measured = |series: Series| {
        let evidence = record.steps.iter().find(|step| step.hash == series.step.hash)?.evidence.as_ref()?;
        Some((series.in_history, *evidence.metrics.get(&series.in_step)?))
    };
    plan.guide.series_on(plan.cluster).into_iter().filter_map(measured).collect()
}

/// In the nightly, new output goes into the page only as an offer, which nobody has read yet.
///
/// Gives back its drift to each step that the update has made pass, and notes the output that would end it.
/// `judged` are the run's steps as they were before the update.
fn keep_drift(config: &Config, plan: &Plan, judged: Vec<StepOutcome>, guide_run: &mut GuideRun) {
    let updated = Source::read(&config.root, &plan.source.path).and_then(|source| Guide::read(config, &source));
    for (step, before) in guide_run.steps.iter_mut().zip(judged) {
        if before.record.verdict == Verdict::Drift && step.record.verdict == Verdict::Pass {
            let shown = step.record.evidence.take().and_then(|evidence| evidence.shown);
            *step = before;
            if let (Some(evidence), Ok(updated)) = (&mut step.record.evidence, &updated) {
                evidence.offered = updated.shown_output(&step.record.hash);
                evidence.shown = shown;
            }
        }
    }
}
