//! Passes an attempt to the judge, and puts its verdict and evidence together.

use std::ops::Range;

use super::PartRun;
use super::attempt::{Attempt, Compared, Stage};
use crate::guide::Step;
use crate::output::shorten;
use crate::record::{Evidence, JobRecord, Verdict};
use crate::scheduler::{Job, State};
use crate::verify::judge::{self, Drift, Output, judge_drift};
use crate::verify::outcome::{self, StepOutcome};

impl<'a> PartRun<'a> {
    /// The verdict of an attempt whose jobs have ended, or been given up on.
    pub fn conclude(&self, attempt: &mut Attempt, stage: Stage) -> StepOutcome {
        let step = attempt.task.step;
        self.observe(attempt, stage);
        let found = attempt.seen.found.insert(attempt.assertions.found());
        let (metrics, is_shown) = (found.values().collect(), self.is_shown_cluster(step));
        if !step.targets.is_empty() && !step.only_reads() && is_shown {
            match self.fill_targets(attempt) {
                Ok(rewrites) => (attempt.stated, attempt.seen.unfit_output) = (rewrites, None),
                Err(cause) => attempt.seen.unfit_output = Some(cause),
            }
        }
        let mut outcome = StepOutcome::judged(step, judge::judge(&attempt.asked, &attempt.seen));
        if let (Some(reason), Some(diagnosis), Verdict::Fail) =
            (&mut outcome.record.reason, &attempt.diagnosis, outcome.record.verdict)
        {
            *reason += &format!("; {diagnosis}");
        }
        outcome.record.reason = outcome.record.reason.map(|reason| self.publisher.redactor.clean(&reason));
        if attempt.seen.halted.is_some() {
            outcome.span = attempt.line_at_fault().unwrap_or(attempt.span.clone());
        }
        // A retry that could not begin must still show the tries before it.
        let of_tries =
            || (!attempt.failed_tries.is_empty()).then(|| Evidence { time: outcome::now(), ..Evidence::default() });
        let Some(mut evidence) = attempt.evidence.clone().or_else(of_tries) else { return outcome };

        let passed = outcome.record.verdict == Verdict::Pass;
        // A forecast pass is not recorded, so it need not wait for the GPUs' names.
        if let Some(probe) = attempt.gpus.as_ref().filter(|_| stage == Stage::Final || !passed) {
            (evidence.machine.gpus, evidence.machine.driver) = probe.wait().clone();
        }
        let compared = attempt.compared.take().filter(|_| passed).unwrap_or_else(|| self.compared(attempt, passed));
        attempt.compared = Some(compared.clone());
        outcome.rewrites = compared.drift.rewrites;
        if compared.drift.reason.is_some() {
            (outcome.record.verdict, outcome.record.reason) = (Verdict::Drift, compared.drift.reason);
        }
        let job = |job: &Job| JobRecord {
            id: job.id.to_string(),
            state: job.state.name().to_owned(),
            exit: if let State::Ended { exit, .. } = job.state { exit } else { None },
            nodes: job.nodes.clone(),
        };
        let clean = |texts: &[String]| texts.iter().map(|text| self.publisher.redactor.clean(text)).collect();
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

    /// The attempt's output as the record keeps it, and how that compares with the page.
    fn compared(&self, attempt: &Attempt, passed: bool) -> Compared {
        let (step, printed) = (attempt.task.step, attempt.printed(&self.queue.jobs));
        let texts = &self.publisher.published(&printed);
        let reading = &|index| Some(&self.publisher.listings.of(attempt.number, index)?.reading);
        let output = Output { texts, reading, names: &|| self.publisher.changing_names(&printed) };
        let is_compared = passed && (self.is_shown_cluster(step) || step.only_reads());
        let drift = if is_compared { judge_drift(step, &output, &attempt.stated) } else { Drift::default() };
        // A failure is shown with enough of its output to tell why, whatever a pass would show.
        let lines = if passed { step.options.lines } else { step.options.lines.max(60) };
        let shown = texts.iter().filter(|_| !passed || !step.options.quiet);
        Compared { outputs: shown.map(|output| shorten(output, lines).join("\n")).collect(), drift }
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
