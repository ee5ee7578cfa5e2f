//! A step from its first command to its verdict, which may have to wait for its jobs.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::Live;
use super::watch::Clock;
use crate::guide::{Action, Status, Step};
use crate::record::{Evidence, FailedTry, JobRecord, Verdict};
use crate::scheduler::{Job, JobId, State};
use crate::verify::inside::Code;
use crate::verify::jobs::Span;
use crate::verify::judge::{self, Asked, JobOutput, Observation};
use crate::verify::outcome::{self, Rewrite, StepOutcome};
use crate::verify::output::{Assertions, shorten};
use crate::verify::plan::Task;

pub struct Attempt<'a> {
    pub task: Task<'a>,
    pub(super) number: usize,
    pub(super) asked: Asked,
    pub(super) seen: Observation,
    /// One for each of the commands in `seen`.
    pub(super) sent: Vec<Sent>,
    /// Of the jobs that have been read.
    pub(super) job_outputs: HashMap<JobId, JobOutput>,
    pub(super) clock: Clock<'a>,
    pub(super) assertions: Assertions<'a>,
    /// One for each command so far.
    pub(super) outputs: Vec<String>,
    /// `None` until something runs.
    pub(super) evidence: Option<Evidence>,
    /// How the output compares with the page, unless it has grown since.
    pub(super) compared: Option<Compared>,
    /// The command in hand, or the directive.
    pub(super) span: Range<usize>,
    pub(super) took: Duration,
    /// The step's earlier attempts, under `retries=`.
    pub(super) failed_tries: Vec<FailedTry>,
}

/// What it takes to bring a command's observation up to date.
pub(super) struct Sent {
    pub label: usize,
    pub code: Code,
    /// `None` where there is no scheduler.
    pub span: Option<Span>,
    /// How many notes its observation was made from.
    pub notes: usize,
}

#[derive(Clone)]
pub(super) struct Compared {
    outputs: Vec<String>,
    rewrites: Vec<Rewrite>,
    is_drift: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// As if the listing that is still to come showed no new job. A pass is then only for the terminal.
    Forecast,
    Final,
}

impl<'a> Live<'a> {
    /// Runs a step. `next` is the one after it, whose first prompt may be that of a program started here.
    pub(super) fn attempt(&mut self, task: Task<'a>, next: Option<&'a Step>) -> Attempt<'a> {
        let (began, options) = (Instant::now(), &task.step.options);
        self.attempts += 1;
        let mut attempt = Attempt {
            task,
            number: self.attempts,
            asked: self.asked_by(task.step),
            seen: Observation::default(),
            sent: Vec::new(),
            job_outputs: HashMap::new(),
            clock: Clock::new(options),
            assertions: Assertions::new(options),
            outputs: Vec::new(),
            evidence: None,
            compared: None,
            span: task.step.span.clone(),
            took: Duration::ZERO,
            failed_tries: Vec::new(),
        };
        attempt.seen.halted = self.run_step(&mut attempt, next).err();
        // A signal for a whole job or session also kills the command, and that is not the guide's fault.
        if let (Some(_), Err(interrupted)) = (&attempt.seen.halted, attempt.clock.check_signals()) {
            attempt.seen.commands.last_mut().into_iter().for_each(|last| last.halted = Some(interrupted.clone()));
            attempt.seen.halted = Some(interrupted);
        }
        attempt.took = began.elapsed();
        attempt
    }

    fn asked_by(&self, step: &Step) -> Asked {
        let (options, is_submit) = (&step.options, step.action == Action::Submit);
        let is_file = matches!(step.action, Action::File { .. });
        let is_typed = matches!(step.action, Action::Transcript(_) | Action::Commands(_));
        Asked {
            commands: if is_typed { step.commands().len() } else { usize::from(!is_file) },
            files: usize::from(is_file),
            is_trial: is_submit && options.dry,
            // `exit=` is about the script of a `submit` step. In a `run` step it is about the command.
            job_exit: if is_submit { options.exit } else { Status::Exactly(0) },
            is_meant_to_succeed: options.exit == Status::Exactly(0),
            needs_job_output: is_submit || options.has_assertions(),
            expected: options.expect.clone(),
            is_strict: self.access.config.settings.strict && !options.lenient,
            max_nodes: self.access.cluster.max_nodes,
        }
    }

    /// The verdict of an attempt whose jobs have ended, or been given up on.
    pub fn conclude(&self, attempt: &mut Attempt, stage: Stage) -> StepOutcome {
        let step = attempt.task.step;
        self.observe(attempt, stage);
        let (metrics, objection) = attempt.assertions.judge();
        attempt.seen.assertions = Some(objection.map_or(Ok(()), Err));
        let mut outcome = StepOutcome::judged(step, judge::judge(&attempt.asked, &attempt.seen));
        outcome.record.reason = outcome.record.reason.map(|reason| self.redactor.clean(&reason));
        if attempt.seen.halted.is_some() {
            outcome.span = attempt.line_at_fault().unwrap_or(attempt.span.clone());
        }
        // A retry that could not begin must still show the tries before it.
        let of_tries =
            || (!attempt.failed_tries.is_empty()).then(|| Evidence { time: outcome::now(), ..Evidence::default() });
        let Some(evidence) = attempt.evidence.clone().or_else(of_tries) else { return outcome };

        let passed = outcome.record.verdict == Verdict::Pass;
        let compared = attempt.compared.take().filter(|_| passed).unwrap_or_else(|| self.compared(attempt, passed));
        attempt.compared = Some(compared.clone());
        outcome.rewrites = compared.rewrites;
        if compared.is_drift {
            (outcome.record.verdict, outcome.record.reason) =
                (Verdict::Drift, Some("the page shows other output".to_owned()));
        }
        let job = |job: &Job| JobRecord {
            id: job.id.to_string(),
            state: job.state.name().to_owned(),
            exit: if let State::Ended { exit, .. } = job.state { exit } else { None },
            nodes: job.nodes.clone(),
        };
        let clean = |texts: &[String]| texts.iter().map(|text| self.redactor.clean(text)).collect();
        let is_its_job =
            |job: &Job| evidence.job.as_ref().is_some_and(|id| *id == job.id.to_string() || id == job.id.number());
        outcome.record.time = evidence.time;
        outcome.record.evidence = Some(Evidence {
            seconds: outcome::seconds(attempt.took),
            outputs: compared.outputs,
            jobs: self.queue.jobs.of(attempt.number).map(|own| job(&own.job)).collect(),
            interactive: self.queue.jobs.own.iter().any(|own| !own.job.is_batch && is_its_job(&own.job)),
            failed_at: failed_at(step, &outcome.span).filter(|_| outcome.record.verdict == Verdict::Fail),
            modules: clean(&evidence.modules),
            warnings: clean(&judge::warnings(&attempt.asked, &attempt.seen)),
            metrics,
            failed_tries: attempt.failed_tries.clone(),
            filled: self.plan.filled_in(step),
            ..evidence
        });
        outcome
    }

    fn compared(&self, attempt: &Attempt, passed: bool) -> Compared {
        let step = attempt.task.step;
        let typed = |index: usize| step.commands().get(index).map_or("", |command| command.text.as_str());
        let outputs = attempt.outputs.iter().enumerate().map(|(index, output)| self.ids.to_page(output, typed(index)));
        let outputs: Vec<String> = outputs.collect();
        let (rewrites, is_drift) =
            if passed && self.is_compared(step) { self.compare(step, &outputs) } else { (Vec::new(), false) };
        // A failure is shown with enough of its output to tell why, whatever a pass would show.
        let lines = if passed { step.options.lines } else { step.options.lines.max(60) };
        let shown = outputs.iter().filter(|_| !passed || !step.options.quiet);
        Compared { outputs: shown.map(|output| shorten(output, lines).join("\n")).collect(), rewrites, is_drift }
    }
}

/// The index of the step's command that starts at `span`, or of the line of its script.
fn failed_at(step: &Step, span: &Range<usize>) -> Option<usize> {
    let line = step.fence.lines.iter().position(|line| line.span == *span);
    match step.commands() {
        [] => line,
        [_] => Some(0),
        commands => commands.iter().position(|command| Some(command.lines.start) == line),
    }
}

impl Attempt<'_> {
    /// The line of the step's own script that failed it.
    fn line_at_fault(&self) -> Option<Range<usize>> {
        let step = self.task.step;
        let reason =
            self.seen.halted.clone().filter(|_| matches!(step.action, Action::Script | Action::Submit))?.into_reason();
        let insides = self
            .seen
            .commands
            .iter()
            .map(|command| &command.inside)
            .chain(self.seen.jobs.iter().map(|job| &job.inside));
        let mut slips = insides.flat_map(|inside| &inside.slips).filter(|slip| slip.script.is_empty());
        let line = slips.find(|slip| reason.contains(&slip.to_string()))?.line?;
        Some(step.fence.lines.get(line.checked_sub(1)?)?.span.clone())
    }
}
