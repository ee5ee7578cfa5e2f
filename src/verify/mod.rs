//! Running guides: plan, run, compare, update.

mod access;
mod compare;
mod draft;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod in_job;
mod inside;
mod jobs;
mod judge;
mod keep;
mod ledger;
mod live;
mod outcome;
mod output;
mod part;
mod plan;
mod scratch;
mod sequencer;
pub mod signals;
mod spread;
mod steps;
mod update;

use std::time::Instant;

use jiff::Timestamp;

use crate::guide::Step;
use crate::record::Machine;
pub use access::Access;
pub use draft::Draft;
pub use outcome::{Outcome, StepOutcome, Trial};
pub use plan::{Plan, Request};
pub use spread::{Audience, Spread, run_all};

/// Hears of a run as it goes.
pub trait Progress {
    fn begin(&self, step: &Step);
    /// What the run is waiting for. Empty when it no longer is.
    fn note(&self, note: &str);
    fn end(&self, step: &StepOutcome);
    /// A try has failed, and the step is about to run again.
    fn retry(&self, failed: &StepOutcome);
    /// Says why a step failed, and keeps off the terminal while `visit` has it.
    fn make_way(&self, failed: &StepOutcome, visit: &mut dyn FnMut());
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
    fn interrupted() -> Self {
        Self::Unavailable("interrupted".to_owned())
    }

    /// What the guide's own step is told of a prerequisite's step that this stopped.
    fn of_prerequisite(&self, page: &str, line: usize) -> Self {
        let reason = format!("the prerequisite {page}:{line} did not pass: {}", self.clone().into_reason());
        if matches!(self, Self::Fail(_)) { Self::Fail(reason) } else { Self::Unavailable(reason) }
    }

    fn with_cause(mut self, cause: &str) -> Self {
        let (Self::Fail(reason) | Self::Unavailable(reason) | Self::Skip(reason) | Self::Blocked(reason)) = &mut self;
        *reason = format!("{reason}: {cause}");
        self
    }

    fn into_reason(self) -> String {
        let (Self::Fail(reason) | Self::Unavailable(reason) | Self::Skip(reason) | Self::Blocked(reason)) = self;
        reason
    }
}

/// Runs a guide, and changes nothing in the project.
pub fn run(access: &Access, plan: &Plan, progress: &dyn Progress) -> Trial {
    let (time, began) = (Timestamp::now(), Instant::now());
    let mut steps = steps::Steps::new(progress);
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
