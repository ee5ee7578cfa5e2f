//! Runs many guides, some at once, here or as batch jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use super::in_job::run_in_job;
use super::keep::keep;
use super::{Access, Outcome, Plan, Progress, StepOutcome, Stop, Trial, run, signals};
use crate::page::Source;

pub struct Spread {
    pub at_once: usize,
    pub in_job: bool,
    /// If this names any nodes, each guide runs once on each of them.
    pub nodes: Vec<String>,
}

impl Spread {
    /// Whether several guides would report their steps at the same time.
    pub fn is_crowded(&self, guides: usize) -> bool {
        self.at_once > 1 && guides * self.nodes.len().max(1) > 1
    }
}

/// Receives the progress and the outcome of every guide.
pub trait Audience: Sync {
    /// `place` is the guide's cluster, or its node.
    fn guide(&self, path: &str, place: &str) -> impl Progress;
    fn conclude(&self, outcome: &Outcome, source: &Source);
    /// Called for a guide that did not begin, because a signal came first.
    fn pass_over(&self, outcome: &Outcome);
}

/// Runs the guides, and records each as soon as it has ended. After a signal no other guide begins, but each still gets
/// an outcome.
pub fn run_all(access: &Access, plans: &[Plan], spread: &Spread, audience: &impl Audience) -> Vec<Outcome> {
    let runs_each = spread.nodes.len().max(1);
    let next = AtomicUsize::new(0);
    let runs: Mutex<Vec<Runs>> = Mutex::new(plans.iter().map(|_| Runs::default()).collect());
    let work = || {
        let mut outcomes = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::SeqCst);
            let Some(plan) = plans.get(number / runs_each) else { break outcomes };
            let node = spread.nodes.get(number % runs_each);
            let begins = signals::received().is_none();
            let progress = || audience.guide(&plan.guide.path, node.unwrap_or(&access.cluster.name));
            let trial = match (begins, spread.in_job) {
                (false, _) => interrupted(plan, node),
                (true, true) => run_in_job(access, plan, node.map(String::as_str), &progress()),
                (true, false) => run(access, plan, &progress()),
            };
            let mut all = runs.lock().unwrap_or_else(PoisonError::into_inner);
            let own = &mut all[number / runs_each];
            own.trials.push(trial);
            own.has_begun |= begins;
            if own.trials.len() < runs_each {
                continue;
            }
            let Runs { mut trials, has_begun } = std::mem::take(own);
            drop(all);
            trials.sort_by_key(|trial| spread.nodes.iter().position(|node| Some(node) == trial.node.as_ref()));
            if has_begun {
                audience.conclude(outcomes.push_mut(keep(access, plan, trials)), &plan.source);
            } else {
                // Nothing was tried, so the record and the history stay as they are.
                let (path, cluster) = (plan.guide.path.clone(), access.cluster.name.clone());
                audience.pass_over(outcomes.push_mut(Outcome { path, cluster, trials, ..Outcome::default() }));
            }
        }
    };
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..spread.at_once.min(plans.len() * runs_each)).map(|_| scope.spawn(work)).collect();
        let own = work();
        others
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain(own)
            .collect()
    })
}

/// The runs of one guide so far.
#[derive(Default)]
struct Runs {
    trials: Vec<Trial>,
    has_begun: bool,
}

/// Makes the result of a run that did not begin, because a signal came first.
fn interrupted(plan: &Plan, node: Option<&String>) -> Trial {
    let outcome = |(index, step)| {
        let stop = if index == 0 { Stop::Unavailable } else { Stop::Blocked };
        StepOutcome::stopped(step, stop("interrupted".to_owned()))
    };
    let steps = plan.guide.steps_on(plan.cluster).enumerate().map(outcome).collect();
    Trial { time: Timestamp::now(), node: node.cloned(), steps, ..Trial::default() }
}
