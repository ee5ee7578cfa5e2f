//! When a run only confirms the record that is stored, and what a record says once it has been confirmed.

use super::confirmations::Confirmation;
use super::{Evidence, JobRecord, Record, Run, StepRecord};

/// Says whether a step, given by its hash, printed the same in a stored run and in a new one, but for what varies.
pub trait SameOutput: Fn(&str, &Evidence, &Evidence) -> bool {}

impl<F: Fn(&str, &Evidence, &Evidence) -> bool> SameOutput for F {}

/// Names a record by all of its text. Line ends and indentation do not count, since git and editors change them.
pub fn digest(text: &str) -> String {
    let content: String = text.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    blake3::hash(content.as_bytes()).to_hex()[..16].to_owned()
}

impl Record {
    /// Whether the new run `later`, which has inherited nothing, found what this record says. Every field counts unless
    /// it is named here, so a field that is added to the format is compared too.
    pub(super) fn is_confirmed_by(&self, later: &Self, same_output: impl SameOutput) -> bool {
        let prints_the_same = |(then, now): (&StepRecord, &StepRecord)| {
            then.evidence.iter().zip(&now.evidence).all(|(stored, new)| same_output(&then.hash, stored, new))
        };
        self.results() == later.results() && self.steps.iter().zip(&later.steps).all(prints_the_same)
    }

    /// The record without its output, and without what every run has its own of.
    fn results(&self) -> Self {
        let step = |step: &StepRecord| StepRecord {
            line: 0,
            time: Default::default(),
            evidence: step.evidence.as_ref().map(Evidence::results),
            // A step that has not worked in either run has the same last pass.
            last_pass: None,
            ..step.clone()
        };
        let run = Run { time: Default::default(), seconds: 0.0, ..self.run.clone() };
        Self { run, steps: self.steps.iter().map(step).collect(), ..self.clone() }
    }

    /// The verdicts get the time of the confirming run. The evidence keeps its own, since it is not that run's.
    pub(super) fn confirm(&mut self, run: &Confirmation) {
        if run.time < self.run.time {
            return;
        }
        (self.run.time, self.run.seconds) = (run.time, run.seconds);
        for step in &mut self.steps {
            step.time = step.time.max(run.time);
            step.evidence.iter_mut().for_each(|evidence| evidence.confirmed = Some(step.time));
        }
    }
}

impl Evidence {
    fn results(&self) -> Self {
        let job = |job: &JobRecord| JobRecord { id: String::new(), nodes: String::new(), ..job.clone() };
        Self {
            time: Default::default(),
            confirmed: None,
            seconds: 0.0,
            outputs: vec![String::new(); self.outputs.len()],
            node: String::new(),
            job: self.job.as_ref().map(|_| String::new()),
            jobs: self.jobs.iter().map(job).collect(),
            metrics: self.metrics.keys().map(|name| (name.clone(), 0.0)).collect(),
            ..self.clone()
        }
    }
}
