//! Runs many guides at once, part by part, here or as batch jobs.

mod company;
mod line;
mod pieces;
mod spread;

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::in_job::run_in_job;
use super::keep::keep;
use super::run::{Ran, join, run_parts};
use super::slots::Slots;
use super::{Access, Outcome, Plan, Progress, signals};
use crate::page::Source;
pub use company::{Company, Parts};
use line::{Line, Next};
use pieces::Piece;
pub use spread::Spread;

/// Receives the progress and the outcome of every guide. Each piece of a guide, and then its outcome, has a place in the
/// log. The places are numbered from 0, in the order of the guides.
pub trait Audience: Sync {
    fn expect(&self, pieces: usize);
    /// The first piece of a guide has a `heading`: the guide's cluster, or its node.
    fn piece(&self, place: usize, path: &str, heading: Option<&str>) -> impl Progress;
    fn conclude(&self, place: usize, outcome: &Outcome, source: &Source);
}

/// Runs the guides, and records each as soon as it has ended. After a signal no other guide begins, but each still gets
/// an outcome.
pub fn run_all(access: &Access, plans: &[Plan], spread: &Spread, audience: &impl Audience) -> Vec<Outcome> {
    let pieces = pieces::of(access, plans, spread);
    let workers = spread.at_once.min(pieces.len());
    let mut order = Vec::from_iter(0..pieces.len());
    if workers > 1 {
        order.sort_by(|one, other| pieces[*other].seconds.total_cmp(&pieces[*one].seconds));
        access.listings.expect_company();
    }
    audience.expect(pieces.len());
    let line = Line::new(order.into_iter().map(|number| (number, pieces[number].shares.clone())));
    let state = Mutex::new(State { line, ran: pieces.iter().map(|_| None).collect(), outcomes: Vec::new() });
    let (slots, changed, has_company) = (Slots::new(spread.busy), Condvar::new(), workers > 1);
    let pool = Pool { access, plans, pieces: &pieces, in_job: spread.in_job, has_company, slots, state, changed };
    std::thread::scope(|scope| {
        // If the account may start no more threads, those that it has do the work.
        let start = |_| std::thread::Builder::new().spawn_scoped(scope, || pool.work(audience)).ok();
        (1..workers).map_while(start).for_each(drop);
        pool.work(audience);
    });
    pool.state.into_inner().unwrap_or_else(PoisonError::into_inner).outcomes
}

struct Pool<'a> {
    access: &'a Access<'a>,
    plans: &'a [Plan<'a>],
    pieces: &'a [Piece<'a>],
    in_job: bool,
    has_company: bool,
    slots: Slots,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    line: Line,
    /// For each piece that has ended, until its guide has.
    ran: Vec<Option<Ran>>,
    outcomes: Vec<Outcome>,
}

impl Pool<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until `decide` returns something.
    fn wait_for<T>(&self, mut decide: impl FnMut(&mut Line) -> Option<T>) -> T {
        let mut state = self.state();
        self.changed.notify_all();
        loop {
            match decide(&mut state.line) {
                Some(decided) => return decided,
                None => state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    fn work(&self, audience: &impl Audience) {
        while let Next::Start(number) = self.wait_for(|line| Some(line.next()).filter(|next| *next != Next::Wait)) {
            let (guide, ran) = (self.pieces[number].guide, self.run(number, audience));
            let [first, end] = [guide, guide + 1].map(|guide| self.pieces.partition_point(|piece| piece.guide < guide));
            let mut state = self.state();
            state.line.end(number);
            state.ran[number] = Some(ran);
            self.changed.notify_all();
            if state.ran[first..end].iter().all(Option::is_some) {
                let all = Vec::from_iter(state.ran[first..end].iter_mut().filter_map(Option::take));
                drop(state);
                let outcome = self.outcome_of(&self.plans[guide], all);
                audience.conclude(end + guide, &outcome, &self.plans[guide].source);
                self.state().outcomes.push(outcome);
            }
        }
    }

    fn run(&self, number: usize, audience: &impl Audience) -> Ran {
        let (Piece { guide, parts, node, .. }, slot) = (&self.pieces[number], self.slots.slot());
        let plan = &self.plans[*guide];
        if !self.in_job {
            slot.hold();
        }
        let heading = (parts.start == 0).then(|| node.unwrap_or(plan.cluster));
        let (progress, has_begun) =
            (audience.piece(number + guide, &plan.guide.path, heading), signals::received().is_none());
        if self.in_job {
            return Ran { guide_run: run_in_job(self.access, plan, *node, &progress), secrets: Vec::new(), has_begun };
        }
        let run = || Ran { has_begun, ..run_parts(self.access, plan, parts.clone(), &slot, &progress) };
        let ran = run();
        // The jobs of other parts may have taken the account's places in the queue.
        match ran.guide_run.culprit().filter(|step| self.has_company && step.met_job_limit()) {
            Some(refused) => {
                slot.release();
                progress.note("it will run again alone, because the account may have few jobs");
                self.wait_for(|line| line.is_alone(number).then_some(()));
                progress.retry(refused);
                run()
            }
            None => ran,
        }
    }

    fn outcome_of(&self, plan: &Plan, all: Vec<Ran>) -> Outcome {
        let has_begun = all.iter().any(|ran| ran.has_begun);
        let runs = if self.in_job { all.into_iter().map(|ran| ran.guide_run).collect() } else { vec![join(plan, all)] };
        if has_begun {
            return keep(self.access, plan, runs);
        }
        // The record and the history stay as they are.
        Outcome { path: plan.guide.path.clone(), cluster: plan.cluster.to_owned(), runs, ..Outcome::default() }
    }
}
