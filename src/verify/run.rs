//! Runs parts of one guide in turn, and joins what the parts of a guide have found.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use jiff::Timestamp;

use super::slots::{Slot, Slots};
use super::{Access, GuideRun, Plan, Progress, StepOutcome, outcome, part, steps};
use crate::output::Redactor;
use crate::record::{Machine, Verdict};

/// What some parts of a guide have found.
pub(super) struct Ran {
    pub guide_run: GuideRun,
    /// Each part's. One part may print a secret that only another knows to be one.
    pub secrets: Vec<Redactor>,
    /// False if a signal came first.
    pub has_begun: bool,
}

/// Runs a whole guide, and changes nothing in the project.
pub fn run(access: &Access, plan: &Plan, progress: &dyn Progress) -> GuideRun {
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
    let mut guide_run = GuideRun { time, ..GuideRun::default() };
    for (number, items) in plan.parts().iter().enumerate().filter(|(number, _)| parts.contains(number)) {
        let _part = tracing::debug_span!("part", guide = %plan.guide.path, number).entered();
        let left = part::run(access, plan, (number, items), slot, &mut steps);
        guide_run.kept_homes.extend(left.kept_home);
        guide_run.warnings.extend(left.warnings);
        secrets.extend(left.secrets);
        if guide_run.machine == Machine::default() {
            guide_run.machine = left.machine;
        }
    }
    (guide_run.steps, guide_run.seconds) = (steps.finish(), began.elapsed().as_secs_f64());
    Ran { guide_run, secrets, has_begun: true }
}

/// `all` are in the order of the page.
pub(super) fn join(plan: &Plan, all: Vec<Ran>) -> GuideRun {
    let time = all.iter().map(|ran| ran.guide_run.time).min().unwrap_or_default();
    let mut whole = GuideRun { time, page: plan.digest(), ..GuideRun::default() };
    let (mut outcomes, mut all_secrets) = (HashMap::<String, StepOutcome>::new(), Vec::new());
    for Ran { guide_run, secrets, .. } in all {
        let end = guide_run.time.duration_since(time).as_secs_f64() + guide_run.seconds;
        whole.seconds = whole.seconds.max(outcome::seconds(std::time::Duration::from_secs_f64(end)));
        whole.kept_homes.extend(guide_run.kept_homes);
        whole.warnings.extend(guide_run.warnings);
        all_secrets.extend(secrets);
        if whole.machine == Machine::default() {
            whole.machine = guide_run.machine;
        }
        // An `early` file is written in several parts. If it fails in any of them, the step has failed.
        for step in guide_run.steps {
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
