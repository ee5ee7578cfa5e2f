//! A step from its first command to its verdict, which may have to wait for its jobs.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Live;
use super::watch::Clock;
use crate::record::{Evidence, JobRecord, Verdict};
use crate::scheduler::{Job, State};
use crate::verify::Stop;
use crate::verify::outcome::{self, StepOutcome};
use crate::verify::output::{Assertions, shorten};
use crate::verify::plan::Task;

pub struct Attempt<'a> {
    pub task: Task<'a>,
    pub stop: Option<Stop>,
    pub(super) number: usize,
    pub(super) clock: Clock<'a>,
    pub(super) assertions: Assertions<'a>,
    /// One for each command so far.
    pub(super) outputs: Vec<String>,
    /// `None` until something runs.
    pub(super) evidence: Option<Evidence>,
    /// The command in hand, or the directive.
    pub(super) span: Range<usize>,
    pub(super) began: Instant,
    pub(super) took: Duration,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(task: Task<'a>, number: usize) -> Self {
        let options = &task.step.options;
        Self {
            task,
            stop: None,
            number,
            clock: Clock::new(options),
            assertions: Assertions::new(options),
            outputs: Vec::new(),
            evidence: None,
            span: task.step.span.clone(),
            began: Instant::now(),
            took: Duration::ZERO,
        }
    }
}

impl Live<'_> {
    /// The verdict of an attempt whose jobs have ended, or been given up on.
    pub fn conclude(&self, attempt: Attempt) -> StepOutcome {
        let Attempt { task: Task { step, .. }, number, assertions, outputs, evidence, span, took, mut stop, .. } =
            attempt;
        let (metrics, objection) = assertions.judge();
        let span = if stop.is_some() { span } else { step.span.clone() };
        stop = stop.or(objection.map(Stop::Fail));
        let mut outcome = StepOutcome { span, ..StepOutcome::new(step, stop) };
        outcome.record.reason = outcome.record.reason.map(|reason| self.redactor.clean(&reason));
        let Some(evidence) = evidence else { return outcome };

        let typed = |index: usize| step.commands().get(index).map_or("", |command| command.text.as_str());
        let outputs: Vec<String> =
            outputs.iter().enumerate().map(|(index, output)| self.ids.to_page(output, typed(index))).collect();
        let passed = outcome.record.verdict == Verdict::Pass;
        if passed && self.is_compared(step) {
            let is_drift;
            (outcome.rewrites, is_drift) = self.compare(step, &outputs);
            if is_drift {
                (outcome.record.verdict, outcome.record.reason) =
                    (Verdict::Drift, Some("the page shows other output".to_owned()));
            }
        }
        let job = |job: &Job| JobRecord {
            id: job.id.to_string(),
            state: job.state.name().to_owned(),
            exit: if let State::Ended { exit, .. } = job.state { exit } else { None },
            nodes: job.nodes.clone(),
        };
        // A failure is shown with enough of its output to tell why, whatever a pass would show.
        let lines = if passed { step.options.lines } else { step.options.lines.max(60) };
        outcome.record.evidence = Some(Evidence {
            seconds: outcome::seconds(took),
            outputs: if passed && step.options.quiet {
                Vec::new()
            } else {
                outputs.iter().map(|output| shorten(output, lines).join("\n")).collect()
            },
            jobs: self.queue.jobs.of(number).map(|own| job(&own.job)).collect(),
            modules: evidence.modules.iter().map(|module| self.redactor.clean(module)).collect(),
            metrics,
            filled: self.plan.filled_in(step),
            ..evidence
        });
        outcome
    }
}
