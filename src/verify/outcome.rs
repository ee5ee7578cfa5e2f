//! The results of running a guide. A [`GuideRun`] is one run of it, and is also what a batch job hands back under
//! `--in-job`.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

use super::Stop;
use super::judge::Proof;
use crate::diagnostic::Diagnostic;
use crate::guide::Step;
use crate::record::{Evidence, FORMAT, GuideVerdict, Machine, NodeVerdict, Record, Run, StepRecord, Verdict};
use crate::scheduler::words::is_job_limit;
use crate::update::rewrite::Rewrite;

/// All that happened to one guide.
#[derive(Debug, Default)]
pub struct Outcome {
    pub path: String,
    pub cluster: String,
    pub owners: Vec<String>,
    /// There is one run, or under `--nodes` one for each node. There is none if the guide could not start.
    pub runs: Vec<GuideRun>,
    /// True if `--update` changed the page.
    pub updated: bool,
    /// Why `--update` refused to change the page.
    pub refusal: Option<Diagnostic>,
    /// Why the guide could not start, or its record could not be written.
    pub error: Option<Diagnostic>,
    pub previous: Option<GuideVerdict>,
    /// What is different on the cluster since the steps last passed.
    pub changes: Vec<String>,
}

/// One run of a guide.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GuideRun {
    pub time: Timestamp,
    pub seconds: f64,
    /// A digest of the page as it was read.
    pub page: String,
    /// Under `--nodes`, the node that the run was sent to.
    pub node: Option<String>,
    pub machine: Machine,
    pub steps: Vec<StepOutcome>,
    pub kept_homes: Vec<String>,
    pub warnings: Vec<String>,
    /// Under `--in-job`, why the scheduler refused the guide's job, if the settings are at fault.
    #[serde(skip)]
    pub bad_settings: Option<Diagnostic>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepOutcome {
    pub record: StepRecord,
    pub id: Option<String>,
    pub title: String,
    /// True if the step writes a file and runs no command.
    pub only_writes: bool,
    /// Where the command that failed is in the page, or else the step's directive.
    pub span: Range<usize>,
    pub rewrites: Vec<Rewrite>,
}

impl Outcome {
    /// `None` if the guide could not start.
    pub fn verdict(&self) -> Option<GuideVerdict> {
        self.runs.iter().map(GuideRun::verdict).max()
    }
}

impl GuideRun {
    pub fn verdict(&self) -> GuideVerdict {
        GuideVerdict::of_steps(self.steps.iter().map(|step| (step.record.verdict, step.only_writes)))
    }

    pub fn is_flaky(&self) -> bool {
        self.steps.iter().any(|step| step.record.is_flaky())
    }

    /// The step that the run's verdict comes from, if that is `fail` or `unavailable`.
    pub fn culprit(&self) -> Option<&StepOutcome> {
        let first = |verdict| self.steps.iter().find(|step| step.record.verdict == verdict);
        first(Verdict::Fail).or_else(|| first(Verdict::Unavailable)).or_else(|| first(Verdict::Blocked))
    }

    pub(super) fn record(&self, guide: &str, cluster: &str, setup: Option<String>, nodes: Vec<NodeVerdict>) -> Record {
        let run = Run {
            time: self.time,
            seconds: self.seconds,
            verdict: self.verdict(),
            reason: self.culprit().and_then(|step| step.record.reason.clone()),
            runbook: env!("CARGO_PKG_VERSION").to_owned(),
            machine: self.machine.clone(),
            setup,
            nodes,
        };
        let steps = self.steps.iter().map(StepOutcome::to_record).collect();
        Record { format: FORMAT, guide: guide.to_owned(), cluster: cluster.to_owned(), run, steps }
    }
}

impl StepOutcome {
    /// Makes an outcome that has a verdict, and no evidence yet.
    pub(super) fn judged(step: &Step, judgement: Result<Proof, Stop>) -> Self {
        let (verdict, reason) = match judgement {
            Ok(_proof) => (Verdict::Pass, None),
            Err(Stop::Fail(reason)) => (Verdict::Fail, Some(reason)),
            Err(Stop::Unavailable(reason)) => (Verdict::Unavailable, Some(reason)),
            Err(Stop::Skip(reason)) => (Verdict::Skip, Some(reason)),
            Err(Stop::Blocked(reason)) => (Verdict::Blocked, Some(reason)),
        };
        let record = StepRecord {
            hash: step.hash.clone(),
            own: step.own_hash(),
            line: step.line,
            time: now(),
            verdict,
            reason,
            evidence: None,
            last_pass: None,
        };
        Self {
            record,
            id: step.options.id.clone(),
            title: step.title(),
            only_writes: step.only_writes(),
            span: step.span.clone(),
            rewrites: Vec::new(),
        }
    }

    pub(super) fn stopped(step: &Step, stop: Stop) -> Self {
        Self::judged(step, Err(stop))
    }

    /// Why the step did not work. Returns `None` for a pass and for drift.
    pub(super) fn stop(&self) -> Option<Stop> {
        let reason = self.record.reason.clone().unwrap_or_default();
        match self.record.verdict {
            Verdict::Pass | Verdict::Drift => None,
            Verdict::Fail => Some(Stop::Fail(reason)),
            Verdict::Unavailable => Some(Stop::Unavailable(reason)),
            Verdict::Skip => Some(Stop::Skip(reason)),
            Verdict::Blocked => Some(Stop::Blocked(reason)),
        }
    }

    /// Likewise, with the line of output that says why. Nobody sees the output of a prerequisite's step.
    pub(super) fn explained_stop(&self) -> Option<Stop> {
        let stop = self.stop()?;
        Some(self.record.complaint().into_iter().fold(stop, Stop::with_cause))
    }

    /// Whether the scheduler refused a job because the account had too many.
    pub(super) fn met_job_limit(&self) -> bool {
        self.record.verdict == Verdict::Unavailable && self.record.reason.as_deref().is_some_and(is_job_limit)
    }

    fn to_record(&self) -> StepRecord {
        let mut record = self.record.clone();
        if let Some(evidence) = record.evidence.as_mut().filter(|_| record.verdict == Verdict::Drift) {
            evidence.diff = self.diff();
        }
        record
    }

    /// A diff of the page's lines and the live ones. Each line starts with `-`, `+` or a space.
    pub fn diff(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for rewrite in &self.rewrites {
            let [mut shown, live] =
                [&rewrite.shown, &rewrite.live].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
            rewrite.excused.iter().for_each(|&line| shown[line] = live[line]);
            let diff = TextDiff::from_slices(&shown, &live);
            for change in diff.grouped_ops(2).iter().flatten().flat_map(|operation| diff.iter_changes(operation)) {
                let sign = match change.tag() {
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                    ChangeTag::Equal => ' ',
                };
                lines.push(format!("{sign} {}", change.value()));
            }
        }
        lines
    }

    /// The output of all its commands.
    pub fn output(&self) -> String {
        self.record.evidence.as_ref().map(Evidence::output).unwrap_or_default()
    }
}

/// The time in whole seconds, because people read the records.
pub(super) fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

pub(super) fn seconds(elapsed: Duration) -> f64 {
    (elapsed.as_secs_f64() * 1000.0).round() / 1000.0
}

/// Receives the events of a run as they happen.
pub trait Progress {
    fn begin(&self, step: &Step);
    /// What the run is waiting for. Empty when it no longer is.
    fn note(&self, note: &str);
    fn end(&self, step: &StepOutcome);
    /// A try has failed, and the step is about to run again.
    fn retry(&self, failed: &StepOutcome);
    /// Says why a step failed, and prints nothing more while `visit` uses the terminal.
    fn make_way(&self, failed: &StepOutcome, visit: &mut dyn FnMut());
}
