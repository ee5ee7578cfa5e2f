//! Takes the steps of one part in order: what is skipped, what is blocked, and what still cleans up.

use super::live::{Attempt, Live};
use super::plan::{Item, Task};
use super::scratch::Scratch;
use super::steps::Steps;
use super::{Access, Plan, StepOutcome, Stop, signals};
use crate::guide::{Intent, Prompt, Step};
use crate::record::{Machine, Verdict};

/// What a part leaves behind, besides verdicts.
#[derive(Default)]
pub struct Left {
    pub machine: Machine,
    pub kept_home: Option<String>,
    pub warnings: Vec<String>,
}

pub fn run<'a>(
    access: &'a Access<'a>,
    plan: &'a Plan<'a>,
    (number, items): (usize, &[Item<'a>]),
    steps: &mut Steps,
) -> Left {
    let scratch = match signals::received() {
        Some(_) => Err(Stop::Blocked("interrupted".to_owned())),
        None => Scratch::make(
            access,
            &plan.guide.path,
            &format!("{number} {}", std::env::var("SLURMD_NODENAME").unwrap_or_default()),
        ),
    };
    let scratch = match scratch {
        Ok(scratch) => scratch,
        Err(stop) => {
            let mut stop = Some(stop);
            for task in items.iter().filter_map(Item::task).filter(|task| task.index.is_some()) {
                let stop = stop.take().unwrap_or_else(|| Stop::Blocked("the run could not start".to_owned()));
                steps.put(task, StepOutcome::new(task.step, Some(stop)));
            }
            return Left::default();
        }
    };
    let live = Live::new(access, plan, &scratch, steps.progress);
    let mut walk = Walk {
        access,
        live,
        steps,
        open: Vec::new(),
        halt: None,
        inherited: None,
        skipped: None,
        has_failed: false,
        warnings: Vec::new(),
    };
    for (position, item) in items.iter().enumerate() {
        match item {
            Item::Login => walk.log_out(),
            Item::Step(task) => {
                walk.take(*task, items[position + 1..].first().and_then(Item::task).map(|next| next.step))
            }
        }
    }
    walk.close_open();
    let last = items.iter().filter_map(Item::task).rfind(|task| task.index.is_some());
    if let Some(task) = last.filter(|_| walk.halt.is_none())
        && let Some(job) = walk.live.stray_job()
    {
        let stop =
            Stop::Unavailable(format!("job {job} appeared only after its step had ended, so its outcome is not known"));
        walk.steps.put(task, StepOutcome::new(task.step, Some(stop)));
    }
    let keep = walk.has_failed && scratch.home != scratch.real_home;
    walk.warnings.extend(walk.live.close(keep));
    walk.steps.clean(&walk.live.redactor.secrets_only());
    Left { machine: walk.live.machine, kept_home: keep.then(|| scratch.home.clone()), warnings: walk.warnings }
}

struct Walk<'w, 'a, 's> {
    access: &'a Access<'a>,
    live: Live<'a>,
    steps: &'w mut Steps<'s>,
    /// Steps whose jobs have not been waited for.
    open: Vec<Attempt<'a>>,
    /// Why the steps from here on are blocked.
    halt: Option<String>,
    /// A prerequisite's failure, for the first of the guide's own steps to bear.
    inherited: Option<Stop>,
    /// Inside shells whose opening was skipped: how many, and the line of the step that opens the first.
    skipped: Option<(usize, usize)>,
    has_failed: bool,
    warnings: Vec<String>,
}

impl<'a> Walk<'_, 'a, '_> {
    fn log_out(&mut self) {
        if self.halt.is_none() {
            self.skipped = None;
            self.live.log_out();
        }
    }

    fn take(&mut self, task: Task<'a>, next: Option<&'a Step>) {
        let step = task.step;
        let cleans_up_open = |id: &String| self.open.iter().any(|open| open.task.step.options.id.as_ref() == Some(id));
        if step.options.wait || step.options.cleanup.as_ref().is_some_and(cleans_up_open) && self.halt.is_some() {
            self.close_open();
        }
        if signals::received().is_some() {
            self.halt.get_or_insert_with(|| "interrupted".to_owned());
        }
        if let Some(stop) = self.hindrance(task) {
            return self.settle(task, StepOutcome::new(step, Some(stop)));
        }
        if task.index.is_some() {
            self.steps.progress.begin(step);
        }
        let attempt = self.live.attempt(task, next);
        if self.live.is_open(&attempt) {
            self.note_pass(task);
            self.open.push(attempt);
        } else {
            let outcome = self.live.conclude(attempt);
            self.settle(task, outcome);
        }
    }

    /// Why a step is not even tried.
    fn hindrance(&mut self, task: Task) -> Option<Stop> {
        if let Some(stop) = self.inherited.take_if(|_| task.index.is_some()) {
            return Some(stop);
        }
        let made_by = task
            .step
            .options
            .cleanup
            .as_ref()
            .map(|id| (id, self.steps.passed.get(&(task.page.to_owned(), id.clone()))));
        match (&self.halt, made_by) {
            (Some(_), Some((_, Some(Some(shell))))) if self.live.return_to(shell) => None,
            (Some(reason), _) => Some(Stop::Blocked(reason.clone())),
            (None, Some((id, None))) => Some(Stop::Skip(format!("cleans up after `{id}`, which did not run"))),
            (None, _) => self
                .skipped
                .map(|(_, line)| Stop::Skip(format!("belongs in the shell that line {line} would have opened"))),
        }
    }

    fn close_open(&mut self) {
        for mut attempt in std::mem::take(&mut self.open) {
            let task = attempt.task;
            if self.halt.is_some() {
                self.live.abandon(&mut attempt);
            } else {
                self.steps.progress.begin(task.step);
                self.live.finish(&mut attempt);
            }
            let outcome = self.live.conclude(attempt);
            self.report(task, outcome);
        }
    }

    /// The verdict of the step in hand.
    fn settle(&mut self, task: Task, mut outcome: StepOutcome) {
        match outcome.record.verdict {
            Verdict::Skip if self.steps.plan.request.no_skip => {
                outcome.record.verdict = Verdict::Fail;
                outcome.record.reason =
                    outcome.record.reason.map(|reason| format!("it {reason}, and --no-skip was given"));
            }
            Verdict::Skip => self.pass_over(task.step),
            Verdict::Pass | Verdict::Drift => self.note_pass(task),
            _ => {}
        }
        self.report(task, outcome);
    }

    fn report(&mut self, task: Task, outcome: StepOutcome) {
        let (line, verdict) = (task.step.line, outcome.record.verdict);
        if let (None, Verdict::Skip, Some(reason)) = (task.index, verdict, &outcome.record.reason) {
            self.warnings.push(format!("the prerequisite {}:{line} was skipped: it {reason}", task.page));
        }
        if matches!(verdict, Verdict::Fail | Verdict::Unavailable) {
            self.has_failed |= verdict == Verdict::Fail;
            if task.index.is_none() && self.halt.is_none() {
                let reason = format!(
                    "the prerequisite {}:{line} did not pass: {}",
                    task.page,
                    outcome.record.reason.as_deref().unwrap_or_default()
                );
                self.inherited =
                    Some(if verdict == Verdict::Fail { Stop::Fail(reason) } else { Stop::Unavailable(reason) });
            }
            self.halt.get_or_insert_with(|| {
                if verdict == Verdict::Fail { "an earlier step failed" } else { "an earlier step could not run" }
                    .to_owned()
            });
        }
        self.steps.put(task, outcome);
    }

    fn note_pass(&mut self, task: Task) {
        if let Some(id) = &task.step.options.id {
            self.steps.passed.insert((task.page.to_owned(), id.clone()), self.live.shell());
        }
    }

    /// Keeps the steps after a skipped one in the shell that the page means them for.
    fn pass_over(&mut self, step: &Step) {
        let (mut depth, line) = self.skipped.unwrap_or((0, step.line));
        for command in step.commands().iter().filter(|command| !matches!(command.prompt, Prompt::Program(_))) {
            let text = self.steps.plan.fill(step, &command.text);
            match depth.checked_add_signed(Intent::of(&text, &self.access.config.settings.shells).depth_change()) {
                Some(deeper) => depth = deeper,
                None => self.live.leave(1),
            }
        }
        self.skipped = (depth > 0).then_some((depth, line));
    }
}
