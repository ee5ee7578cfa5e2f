//! Passes an attempt to the judge, and puts its verdict and evidence together.

use super::Live;
use super::attempt::{Attempt, Stage};
use crate::guide::Step;
use crate::record::{Evidence, JobRecord, Verdict};
use crate::scheduler::{Job, State};
use crate::verify::judge::{self};
use crate::verify::outcome::{self, Rewrite, StepOutcome};
use std::ops::Range;

impl<'a> Live<'a> {
    /// The verdict of an attempt whose jobs have ended, or been given up on.
    pub fn conclude(&self, attempt: &mut Attempt, stage: Stage) -> StepOutcome {
        let step = attempt.task.step;
        self.observe(attempt, stage);
        let (metrics, mut objection) = attempt.assertions.judge();
        if !step.targets.is_empty() && !step.only_reads() && self.is_shown_cluster(step) {
            match self.fill_targets(attempt, &self.published(attempt)) {
                Ok(rewrites) => attempt.stated = rewrites,
                Err(cause) => objection = objection.or(Some(cause)),
            }
        }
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
            let reason = match outcome.rewrites.iter().find_map(Rewrite::removal) {
                Some(rows) => format!("the page differs from the cluster, and would lose {rows}"),
                None if step.has_block() => "the page shows other output".to_owned(),
                None => "the page differs from the cluster".to_owned(),
            };
            (outcome.record.verdict, outcome.record.reason) = (Verdict::Drift, Some(reason));
        }
        let job = |job: &Job| JobRecord {
            id: job.id.to_string(),
            state: job.state.name().to_owned(),
            exit: if let State::Ended { exit, .. } = job.state { exit } else { None },
            nodes: job.nodes.clone(),
        };
        let clean = |texts: &[String]| texts.iter().map(|text| self.redactor.clean(text)).collect();
        let mut warnings: Vec<String> =
            clean(&[judge::warnings(&attempt.asked, &attempt.seen), evidence.warnings.clone()].concat());
        warnings.retain(|warning| !outcome.record.reason.as_ref().is_some_and(|reason| reason.starts_with(warning)));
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
            warnings,
            metrics,
            failed_tries: attempt.failed_tries.clone(),
            variables: self.supplied(attempt),
            shown: step.shown.clone(),
            filled: self.plan.filled_in(step),
            ..evidence
        });
        outcome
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
