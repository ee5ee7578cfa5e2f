//! Runs many guides, some at once, here or as batch jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::in_job::run_in_job;
use super::keep::keep;
use super::{Access, Outcome, Plan, Progress, Trial, run, signals};
use crate::markdown::Source;

pub struct Spread {
    pub at_once: usize,
    pub in_job: bool,
    /// If there are any, each guide runs once on each.
    pub nodes: Vec<String>,
}

impl Spread {
    /// Whether the steps of several runs would be heard of together.
    pub fn is_crowded(&self, guides: usize) -> bool {
        self.at_once > 1 && guides * self.nodes.len().max(1) > 1
    }
}

/// Hears of every guide.
pub trait Audience: Sync {
    /// `place` is the guide's cluster, or its node.
    fn guide(&self, path: &str, place: &str) -> impl Progress;
    fn conclude(&self, outcome: &Outcome, source: &Source);
}

/// Each guide is kept as soon as it has ended. After a signal, no other begins.
pub fn run_all(access: &Access, plans: &[Plan], spread: &Spread, audience: &impl Audience) -> Vec<Outcome> {
    let runs_each = spread.nodes.len().max(1);
    let next = AtomicUsize::new(0);
    let trials: Mutex<Vec<Vec<Trial>>> = Mutex::new(vec![Vec::new(); plans.len()]);
    let work = || {
        let mut outcomes = Vec::new();
        while signals::received().is_none() {
            let number = next.fetch_add(1, Ordering::SeqCst);
            let Some(plan) = plans.get(number / runs_each) else { break };
            let node = spread.nodes.get(number % runs_each);
            let progress = audience.guide(&plan.guide.path, node.unwrap_or(&access.cluster.name));
            let trial = if spread.in_job {
                run_in_job(access, plan, node.map(String::as_str), &progress)
            } else {
                run(access, plan, &progress)
            };
            drop(progress);
            let mut all = trials.lock().unwrap_or_else(PoisonError::into_inner);
            all[number / runs_each].push(trial);
            if all[number / runs_each].len() == runs_each {
                let mut own = std::mem::take(&mut all[number / runs_each]);
                drop(all);
                own.sort_by_key(|trial| spread.nodes.iter().position(|node| Some(node) == trial.node.as_ref()));
                audience.conclude(outcomes.push_mut(keep(access, plan, own)), &plan.source);
            }
        }
        outcomes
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
