//! Running guides: plan, run, compare, update.

mod access;
mod compare;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod in_job;
mod jobs;
mod ledger;
mod live;
mod outcome;
mod output;
mod part;
mod plan;
mod scratch;
pub mod signals;
mod spread;
mod update;

use std::time::Instant;

use jiff::Timestamp;

use crate::diagnostic::Diagnostic;
use crate::guide::Step;
use crate::record::{GuideVerdict, Machine, NodeVerdict, Record, Store, Verdict};
pub use access::Access;
pub use outcome::{Outcome, StepOutcome, Trial};
pub use plan::{Plan, Request};
pub use spread::{Audience, Spread, run_all};

/// Hears of a run as it goes.
pub trait Progress {
    fn begin(&self, step: &Step);
    /// What the run is waiting for. Empty when it no longer is.
    fn note(&self, note: &str);
    fn end(&self, step: &StepOutcome);
}

/// Why a step did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Stop {
    Fail(String),
    /// The cluster, not the guide.
    Unavailable(String),
    Skip(String),
    Blocked(String),
}

impl Stop {
    fn into_reason(self) -> String {
        let (Self::Fail(reason) | Self::Unavailable(reason) | Self::Skip(reason) | Self::Blocked(reason)) = self;
        reason
    }
}

/// Runs a guide, and changes nothing in the project.
pub fn run(access: &Access, plan: &Plan, progress: &dyn Progress) -> Trial {
    let (time, began) = (Timestamp::now(), Instant::now());
    let mut steps = part::Steps::new(plan, progress);
    let mut trial = Trial { time, page: plan.digest(), ..Trial::default() };
    for (number, items) in plan.parts().iter().enumerate() {
        let left = part::run(access, plan, (number, items), &mut steps);
        trial.kept_homes.extend(left.kept_home);
        trial.warnings.extend(left.warnings);
        if trial.machine == Machine::default() {
            trial.machine = left.machine;
        }
    }
    trial.steps = steps.finish();
    let on_a_gpu = trial
        .steps
        .iter()
        .filter_map(|step| step.record.evidence.as_ref())
        .find(|evidence| !evidence.machine.gpus.is_empty());
    if let Some(machine) = on_a_gpu.map(|evidence| evidence.machine.clone()) {
        (trial.machine.gpus, trial.machine.driver) = (machine.gpus, machine.driver);
    }
    trial.seconds = outcome::seconds(began.elapsed());
    trial
}

/// Writes what the trials of one guide showed: into the page if asked, and into its record.
/// There is one trial, or one for each node.
fn keep(access: &Access, plan: &Plan, trials: Vec<Trial>) -> Outcome {
    let mut outcome =
        Outcome { path: plan.guide.path.clone(), cluster: access.cluster.name.clone(), trials, ..Outcome::default() };
    let nodes: Vec<NodeVerdict> = outcome
        .trials
        .iter()
        .filter_map(|trial| Some(NodeVerdict { node: trial.node.clone()?, verdict: trial.verdict() }))
        .collect();
    let Some(worst) = outcome.trials.iter_mut().rev().max_by_key(|trial| trial.verdict()) else { return outcome };
    if plan.request.update && worst.verdict() < GuideVerdict::Unavailable {
        match update::write(access.config, plan, worst) {
            Ok(changed) => outcome.updated = changed,
            Err(refusal) => outcome.refusal = Some(refusal),
        }
    }
    if outcome.updated {
        for step in worst.steps.iter_mut().filter(|step| step.record.verdict == Verdict::Drift) {
            (step.record.verdict, step.record.reason) = (Verdict::Pass, None);
        }
    }
    if plan.request.until.is_none() {
        let setup = access.cluster.setup.as_ref().map(|setup| plan.redactor.clean(setup));
        let record = worst.record(&plan.guide.path, &access.cluster.name, setup, nodes);
        outcome.note_saved(&record, Store::new(&access.config.root).save(&record));
    }
    outcome
}

impl Outcome {
    fn note_saved(&mut self, record: &Record, saved: Result<Option<Record>, Diagnostic>) {
        match saved {
            Ok(None) => {}
            Ok(Some(previous)) => {
                self.previous = Some(GuideVerdict::of(previous.steps.iter().map(|step| step.verdict)));
                self.changes = record.changes_since(&previous);
            }
            Err(error) => self.error = Some(error),
        }
    }
}
