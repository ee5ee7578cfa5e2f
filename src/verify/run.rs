//! Runs parts of one guide in turn, and joins what the parts of a guide have found.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use jiff::Timestamp;

use super::slots::{Slot, Slots};
use super::{Access, Plan, Progress, Redactor, StepOutcome, Trial, outcome, part, steps};
use crate::record::{Machine, Verdict};

/// What some parts of a guide have found.
pub(super) struct Ran {
    pub trial: Trial,
    /// Each part's. One part may print a secret that only another knows to be one.
    pub secrets: Vec<Redactor>,
    /// False if a signal came first.
    pub has_begun: bool,
}

/// Runs a whole guide, and changes nothing in the project.
pub fn run(access: &Access, plan: &Plan, progress: &dyn Progress) -> Trial {
    join(plan, vec![run_parts(access, plan, 0..usize::MAX, &Slots::new(1).slot(), progress)])
}

pub(super) fn run_parts(
    access: &Access,
    plan: &Plan,
    parts: Range<usize>,
    slot: &Slot,
    progress: &dyn Progress,
) -> Ran {
    let (time, began) = (Timestamp::now(), Instant::now());
    let (mut steps, mut secrets) = (steps::Steps::new(progress), Vec::new());
    let mut trial = Trial { time, ..Trial::default() };
    for (number, items) in plan.parts().iter().enumerate().filter(|(number, _)| parts.contains(number)) {
        let _part = tracing::debug_span!("part", guide = %plan.guide.path, number).entered();
        let left = part::run(access, plan, (number, items), slot, &mut steps);
        trial.kept_homes.extend(left.kept_home);
        trial.warnings.extend(left.warnings);
        secrets.extend(left.secrets);
        if trial.machine == Machine::default() {
            trial.machine = left.machine;
        }
    }
    (trial.steps, trial.seconds) = (steps.finish(), began.elapsed().as_secs_f64());
    Ran { trial, secrets, has_begun: true }
}

/// `all` are in the order of the page.
pub(super) fn join(plan: &Plan, all: Vec<Ran>) -> Trial {
    let time = all.iter().map(|ran| ran.trial.time).min().unwrap_or_default();
    let mut whole = Trial { time, page: plan.digest(), ..Trial::default() };
    let (mut outcomes, mut all_secrets) = (HashMap::<String, StepOutcome>::new(), Vec::new());
    for Ran { trial, secrets, .. } in all {
        let end = trial.time.duration_since(time).as_secs_f64() + trial.seconds;
        whole.seconds = whole.seconds.max(outcome::seconds(std::time::Duration::from_secs_f64(end)));
        whole.kept_homes.extend(trial.kept_homes);
        whole.warnings.extend(trial.warnings);
        all_secrets.extend(secrets);
        if whole.machine == Machine::default() {
            whole.machine = trial.machine;
        }
        // An `early` file is written in several parts. If it fails in any of them, the step has failed.
        for step in trial.steps {
            if outcomes.get(&step.record.hash).is_none_or(|old| old.record.verdict != Verdict::Fail) {
                outcomes.insert(step.record.hash.clone(), step);
            }
        }
    }
    whole.steps = plan.guide.steps.iter().filter_map(|step| outcomes.remove(&step.hash)).collect();
    all_secrets.iter().for_each(|secrets| whole.steps.iter_mut().for_each(|step| steps::clean(step, secrets)));
    // Only now are all secrets known that the output may hold.
    for step in &whole.steps {
        let (record, reason) = (&step.record, step.record.reason.as_deref().unwrap_or_default());
        tracing::debug!("{}:{} is {} {reason}\n{}", plan.guide.path, record.line, record.verdict.name(), step.output());
    }
    let machines = whole.steps.iter().filter_map(|step| Some(&step.record.evidence.as_ref()?.machine));
    if let Some(machine) = machines.into_iter().find(|machine| !machine.gpus.is_empty()).cloned() {
        (whole.machine.gpus, whole.machine.driver) = (machine.gpus, machine.driver);
    }
    whole
}
