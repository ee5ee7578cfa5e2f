//! A step from its first command to its verdict, which may have to wait for its jobs.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use super::clock::Clock;
use crate::guide::Action;
use crate::record::{Evidence, FailedTry};
use crate::scheduler::JobId;
use crate::verify::inside::Code;
use crate::verify::jobs::Span;
use crate::verify::judge::{Asked, JobOutput, Observation};
use crate::verify::outcome::Rewrite;
use crate::verify::output::Assertions;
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
    pub outputs: Vec<String>,
    pub rewrites: Vec<Rewrite>,
    pub is_drift: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// As if the listing that is still to come showed no new job. A pass is then only for the terminal.
    Forecast,
    Final,
}

impl Attempt<'_> {
    /// The line of the step's own script that failed it.
    pub(super) fn line_at_fault(&self) -> Option<Range<usize>> {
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
