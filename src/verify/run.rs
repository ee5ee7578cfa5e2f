//! Runs one guide, part by part.

use super::{Access, Plan, Progress, Trial, outcome, part, steps};
use crate::record::Machine;
use jiff::Timestamp;
use std::time::Instant;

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
