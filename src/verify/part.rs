//! Runs one part of a guide: it passes the sequencer's orders to the live shell, and the verdicts back.

use std::collections::BTreeMap;

use super::plan::{Item, Task};
use super::runner::{Attempt, PartRun, Stage};
use super::scratch::Scratch;
use super::sequencer::{Order, PlannedStep, Sequencer};
use super::shells::Bookmark;
use super::slots::Slot;
use super::steps::Steps;
use super::stop::prerequisite;
use super::{Access, Plan, StepOutcome, Stop, signals};
use crate::guide::Action;
use crate::output::Redactor;
use crate::record::Machine;
use crate::scheduler::WORDS;

/// What a part leaves behind, besides verdicts.
#[derive(Default)]
pub struct Left {
    pub machine: Machine,
    pub kept_home: Option<String>,
    pub warnings: Vec<String>,
    pub secrets: Option<Redactor>,
}

/// How a list of steps is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunMode {
    /// Every step gets a verdict. After a failure, the `cleanup` steps still run.
    Whole,
    /// The run ends at the first failure, and leaves the shell as it is then.
    Draft,
    /// The steps are `cleanup` steps, and run as they do after a failure.
    CleanUp,
}

#[derive(Default)]
pub struct Walked {
    pub has_failed: bool,
    /// The index of the first step that failed, was unavailable or was blocked.
    pub first_stopped: Option<usize>,
    /// True if such a step has blocked the rest.
    has_halted: bool,
    /// Under `--watch`, where the shell was before each step, by the step's index.
    pub bookmarks: BTreeMap<usize, Bookmark>,
    pub warnings: Vec<String>,
}

pub fn run<'a>(
    access: &'a Access<'a>,
    plan: &'a Plan<'a>,
    (number, items): (usize, &[Item<'a>]),
    slot: &Slot,
    steps: &mut Steps,
) -> Left {
    let Some(scratch) = make_scratch(access, plan, (number, items), steps) else { return Left::default() };
    let mut runner = PartRun::new(access, plan, &scratch, slot, steps.progress);
    let Walked { has_failed, mut warnings, .. } = walk(&mut runner, plan, items, RunMode::Whole, steps);
    let has_run = items.iter().filter_map(Item::task).any(|task| !task.step.only_reads());
    let keep = has_failed && has_run && !plan.request.is_adopting && scratch.home != scratch.real_home;
    warnings.extend(runner.close(keep));
    let secrets = Some(runner.publisher.redactor.secrets_only());
    Left { machine: runner.shells.machine, kept_home: keep.then(|| scratch.home.clone()), warnings, secrets }
}

/// Makes the scratch home. If that fails, it gives the steps their verdicts and returns `None`.
pub fn make_scratch(
    access: &Access,
    plan: &Plan,
    (number, items): (usize, &[Item]),
    steps: &mut Steps,
) -> Option<Scratch> {
    let node: String = WORDS.iter().filter_map(|words| std::env::var(words.node_variable?).ok()).collect();
    let scratch = match signals::received() {
        Some(_) => Err(Stop::interrupted()),
        None => Scratch::make(access, &plan.guide.path, &format!("{number} {node}")),
    };
    let mut stop = match scratch {
        Ok(scratch) => return Some(scratch),
        Err(stop) => Some(stop),
    };
    for task in items.iter().filter_map(Item::task).filter(|task| task.index.is_some()) {
        let stop = stop.take().unwrap_or_else(|| Stop::Blocked("the run could not start".to_owned()));
        steps.put(task, StepOutcome::stopped(task.step, stop));
    }
    None
}

pub fn walk<'a>(
    runner: &mut PartRun<'a>,
    plan: &'a Plan<'a>,
    items: &[Item<'a>],
    mode: RunMode,
    steps: &mut Steps,
) -> Walked {
    let mut walk = Walk { plan, items, mode, runner, steps, attempts: BTreeMap::new(), walked: Walked::default() };
    walk.follow_orders();
    walk.prove();
    walk.walked
}

struct Walk<'w, 'a, 's> {
    plan: &'a Plan<'a>,
    items: &'w [Item<'a>],
    mode: RunMode,
    runner: &'w mut PartRun<'a>,
    steps: &'w mut Steps<'s>,
    /// The steps that have run and still wait for their final verdict, by their index in the part.
    attempts: BTreeMap<usize, Attempt<'a>>,
    walked: Walked,
}

impl<'a> Walk<'_, 'a, '_> {
    fn follow_orders(&mut self) {
        let mut passed = std::mem::take(&mut self.steps.passed);
        let planned_steps = self.items.iter().map(|item| item.task().map(|task| self.planned(task))).collect();
        let mut sequencer = Sequencer::new(planned_steps, &mut passed);
        if self.mode == RunMode::CleanUp {
            sequencer.only_clean_up();
        }
        while !(self.mode == RunMode::Draft && self.walked.first_stopped.is_some()) {
            let Some(order) = sequencer.next(&self.runner.shells.names(), signals::received().is_some()) else {
                if sequencer.is_in_step_with_the_page() {
                    self.bookmark(self.items.len());
                }
                break;
            };
            tracing::debug!("next: {order:?}");
            match order {
                Order::LogOut => self.runner.log_out(),
                Order::LeaveTo(depth) => self.runner.leave_to(depth),
                Order::Decline(place, stop) => {
                    let outcome = StepOutcome::stopped(self.task(place).step, stop);
                    sequencer.ended(place, self.settle(place, outcome).as_ref(), &self.runner.shells.names());
                }
                Order::Run(place) => {
                    self.steps.begin(self.task(place));
                    self.bookmark(place);
                    let next = self.items.get(place + 1).and_then(Item::task).map(|next| next.step);
                    let attempt = self.runner.attempt_with_retries(self.task(place), next);
                    if self.runner.is_open(&attempt) {
                        self.attempts.insert(place, attempt);
                        sequencer.left_open(place, &self.runner.shells.names());
                    } else {
                        sequencer.ended(place, self.forecast(place, attempt).as_ref(), &self.runner.shells.names());
                    }
                }
                Order::Finish(place) | Order::Abandon(place) => {
                    let Some(mut attempt) = self.attempts.remove(&place) else { continue };
                    self.steps.begin(attempt.task);
                    self.runner.finish(&mut attempt, order == Order::Finish(place));
                    sequencer.ended(place, self.forecast(place, attempt).as_ref(), &self.runner.shells.names());
                }
            }
        }
        self.steps.passed = passed;
    }

    fn bookmark(&mut self, place: usize) {
        if self.mode == RunMode::Draft {
            self.walked.bookmarks.insert(place, self.runner.shells.bookmark());
        }
    }

    /// Shows a step's verdict before the last listing, which may still change it. Returns why the step did not pass.
    fn forecast(&mut self, place: usize, mut attempt: Attempt<'a>) -> Option<Stop> {
        let mut outcome = self.runner.conclude(&mut attempt, Stage::Forecast);
        if !outcome.rewrites.is_empty() && self.runner.learn_all_nodes(&mut attempt) {
            outcome = self.runner.conclude(&mut attempt, Stage::Forecast);
        }
        if outcome.stop().is_some() {
            if self.plan.request.is_adopting {
                self.runner.cancel_jobs(Some(&attempt));
            }
            return self.settle(place, outcome);
        }
        self.steps.forecast(attempt.task, &outcome);
        self.attempts.insert(place, attempt);
        None
    }

    /// Has the scheduler list the run's jobs, and then gives the final verdict to every step that has gone well so far.
    fn prove(&mut self) {
        self.runner.list_at_the_end();
        let mut inherited = None;
        for (place, mut attempt) in std::mem::take(&mut self.attempts) {
            if self.runner.is_open(&attempt) {
                self.runner.finish(&mut attempt, !(self.walked.has_failed && self.walked.has_halted));
            }
            if self.walked.has_halted {
                attempt.excuse_interactive_jobs();
            }
            let mut outcome = self.runner.conclude(&mut attempt, Stage::Final);
            let Task { step, page, index, .. } = attempt.task;
            match index {
                None => {
                    inherited = inherited.or(outcome.explained_stop().map(|stop| stop.of_prerequisite(page, step.line)))
                }
                Some(_) => outcome = inherited.take().map_or(outcome, |stop| StepOutcome::stopped(step, stop)),
            }
            self.settle(place, outcome);
        }
    }

    /// Keeps a step's verdict, and returns what stopped it.
    fn settle(&mut self, place: usize, mut outcome: StepOutcome) -> Option<Stop> {
        let task = self.task(place);
        if let Some(Stop::Skip(reason)) = outcome.stop().filter(|_| self.plan.request.no_skip) {
            outcome = StepOutcome::stopped(task.step, Stop::Fail(format!("it {reason}, and --no-skip was given")));
        }
        if task.index.is_none() {
            let (name, warnings) = (prerequisite(task.page, task.step.line), &mut self.walked.warnings);
            if let Some(Stop::Skip(reason)) = outcome.stop() {
                warnings.push(format!("{name} was skipped: it {reason}"));
            }
            let own = outcome.record.evidence.iter().flat_map(|evidence| &evidence.warnings);
            warnings.extend(own.map(|warning| format!("in {name}, {warning}")));
            warnings.extend(outcome.record.is_flaky().then(|| format!("{name} passed only on a retry")));
        }
        let stop = if task.index.is_some() { outcome.stop() } else { outcome.explained_stop() };
        let is_first_failure = matches!(stop, Some(Stop::Fail(_))) && !self.walked.has_failed;
        self.walked.has_failed |= is_first_failure;
        if !matches!(stop, None | Some(Stop::Skip(_))) {
            self.walked.first_stopped = Some(self.walked.first_stopped.map_or(place, |first| first.min(place)));
            self.walked.has_halted |= !self.stands_alone(task);
        }
        let visited = (is_first_failure && self.plan.request.shell).then(|| outcome.clone());
        self.steps.put(task, outcome);
        if let Some(failed) =
            visited.filter(|_| !self.runner.shells.names().is_empty() && signals::received().is_none())
        {
            self.steps.progress.make_way(&failed, &mut || self.runner.hand_over());
        }
        stop
    }

    /// Whether the later steps need nothing of this one.
    fn stands_alone(&self, Task { step, index, .. }: Task) -> bool {
        step.only_reads()
            || step.options.dry && step.action == Action::Submit
            || self.plan.request.is_adopting && index.is_some() && self.plan.moves(step).is_empty()
    }

    fn task(&self, place: usize) -> Task<'a> {
        self.items[place].task().expect("orders are about steps only")
    }

    fn planned(&self, task @ Task { step, page, index, left_out }: Task) -> PlannedStep {
        PlannedStep {
            page: page.to_owned(),
            line: step.line,
            is_own: index.is_some(),
            id: step.options.id.clone(),
            cleanup: step.options.cleanup.clone(),
            waits: step.options.wait,
            stands_alone: self.stands_alone(task),
            moves: self.plan.moves(step),
            left_out,
        }
    }
}
