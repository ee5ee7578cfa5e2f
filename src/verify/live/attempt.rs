//! A step from its first command to its verdict, which may have to wait for its jobs.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Live;
use super::watch::Clock;
use crate::guide::{Action, Step};
use crate::record::{Evidence, JobRecord, Verdict};
use crate::scheduler::{State, expand_hosts};
use crate::verify::Stop;
use crate::verify::compare::{self, Rules};
use crate::verify::outcome::{self, Rewrite, StepOutcome};
use crate::verify::output::{Assertions, lines_of, shorten};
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
        let job = |job: &crate::scheduler::Job| JobRecord {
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

    fn is_compared(&self, step: &Step) -> bool {
        let is_primary =
            self.access.config.settings.primary.as_ref().is_none_or(|primary| *primary == self.access.cluster.name);
        !step.options.quiet && !step.options.dry && (is_primary || !step.options.clusters.is_empty())
    }

    /// What `--update` would write, and whether the page shows anything that is wrong.
    fn compare(&self, step: &Step, outputs: &[String]) -> (Vec<Rewrite>, bool) {
        let whole = outputs.concat();
        let blocks: Vec<(Option<usize>, Vec<&str>, &String)> = match (&step.output, &step.action) {
            (_, Action::File { .. }) => Vec::new(),
            (Some(fence), _) => vec![(None, fence.lines.iter().map(|line| line.text.as_str()).collect(), &whole)],
            (None, Action::Transcript(commands)) => commands
                .iter()
                .zip(outputs)
                .enumerate()
                .map(|(index, (command, output))| {
                    let shown = step.shown_below(command);
                    (
                        Some(index),
                        if index + 1 < commands.len() { without_remarks(shown, output) } else { shown },
                        output,
                    )
                })
                .collect(),
            (None, _) => vec![(None, Vec::new(), &whole)],
        };
        let shows_any = blocks.iter().any(|(_, shown, _)| shown.iter().any(|line| compare::matters(line)));
        if shows_any && step.options.sample {
            return (Vec::new(), false);
        }
        let is_verbatim = |(_, shown, output): &(_, Vec<&str>, &String)| output.lines().eq(shown.iter().copied());
        if blocks.iter().all(is_verbatim) {
            return (Vec::new(), false);
        }
        let (options, words) = (&step.options, self.changing_words());
        let rules = Rules {
            unordered: options.unordered,
            exact: options.exact && shows_any,
            volatile: &options.volatile,
            words: &words,
        };
        let differs = |(_, shown, output): &(_, Vec<&str>, &String)| {
            let live: Vec<_> = lines_of(output).collect();
            !compare::agrees(shown, &live.iter().map(AsRef::as_ref).collect::<Vec<_>>(), rules)
        };
        let rewrite = |(command, shown, output): (_, Vec<&str>, &String)| Rewrite {
            command,
            shown: shown.into_iter().map(str::to_owned).collect(),
            live: shorten(output, options.lines),
        };
        let rewrites: Vec<Rewrite> = blocks.into_iter().filter(differs).map(rewrite).collect();
        let is_drift = shows_any && !rewrites.is_empty();
        (rewrites, is_drift)
    }

    /// This run's hosts, user, job ids and date.
    fn changing_words(&self) -> Vec<String> {
        let mut words = self.names.clone();
        words.push(jiff::Timestamp::now().strftime("%F").to_string());
        for job in self.queue.jobs.own.iter().map(|own| &own.job) {
            words.extend([job.id.to_string(), job.id.number().to_owned(), job.own_number.clone(), job.nodes.clone()]);
            words.extend(expand_hosts(&job.nodes).unwrap_or_default());
        }
        words.extend(self.ids.on_page().map(str::to_owned));
        words.sort();
        words.dedup();
        words
    }
}

/// A comment above the next command is the author's, unless this one printed it.
fn without_remarks<'a>(mut shown: Vec<&'a str>, output: &str) -> Vec<&'a str> {
    let prints_comments = output.lines().any(|line| line.starts_with('#'));
    while !prints_comments && shown.last().is_some_and(|line| line.starts_with("# ") || line.trim().is_empty()) {
        shown.pop();
    }
    shown
}
