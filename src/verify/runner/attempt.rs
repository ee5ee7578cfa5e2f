//! An attempt is one try at running a step, from its first command to its verdict. The verdict may have to wait for the
//! step's jobs. Under `retries=`, a step can have several attempts.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use crate::guide::Action;
use crate::output::Assertions;
use crate::record::{Evidence, FailedTry};
use crate::scheduler::JobId;
use crate::update::picture::Pictures;
use crate::update::rewrite::Rewrite;
use crate::verify::gpus::Probe;
use crate::verify::inside::Code;
use crate::verify::jobs::Clock;
use crate::verify::jobs::{JobTracker, Span};
use crate::verify::judge::{Asked, Drift, JobOutput, Observation};
use crate::verify::plan::Task;
use crate::verify::publisher::Printed;

pub struct Attempt<'a> {
    pub task: Task<'a>,
    pub(super) number: usize,
    pub(super) asked: Asked,
    pub(super) seen: Observation,
    /// This has an entry for each of the commands in `seen`.
    pub(super) sent: Vec<Sent>,
    /// The state of each job's output, for the jobs whose output has been read.
    pub(super) job_outputs: HashMap<JobId, JobOutput>,
    pub(super) clock: Clock<'a>,
    pub(super) assertions: Assertions<'a>,
    /// The output of each command so far.
    pub(super) outputs: Vec<String>,
    /// What `--update` would write into the step's table or fact.
    pub(super) stated: Vec<Rewrite>,
    pub(super) pictures: Pictures,
    /// `None` until something runs.
    pub(super) evidence: Option<Evidence>,
    /// The GPUs of the shell that it ran in.
    pub(super) gpus: Option<Probe>,
    /// How the output compares with the page. It is reset when more output comes.
    pub(super) compared: Option<Compared>,
    /// Where the current command is in the page, or else the step's directive.
    pub(super) span: Range<usize>,
    /// What the cluster said when it was asked about the failure.
    pub(super) diagnosis: Option<String>,
    pub(super) took: Duration,
    /// The step's earlier attempts, under `retries=`.
    pub(super) failed_tries: Vec<FailedTry>,
}

/// What is needed to update a command's observation when later notes or listings arrive.
pub(super) struct Sent {
    pub label: usize,
    pub code: Code,
    /// `None` where there is no scheduler.
    pub span: Option<Span>,
    /// How many notes the command's observation was made from.
    pub notes: usize,
}

#[derive(Clone)]
pub(super) struct Compared {
    pub outputs: Vec<String>,
    pub drift: Drift,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Judge as if the listing that is still to come showed no new job. Such a pass is only shown on the terminal, and
    /// is not recorded.
    Forecast,
    Final,
}

impl Attempt<'_> {
    pub(super) fn printed<'s>(&'s self, jobs: &'s JobTracker) -> Printed<'s> {
        let outer_job = self.evidence.as_ref().and_then(|evidence| evidence.job.as_deref());
        Printed { step: self.task.step, attempt: self.number, outputs: &self.outputs, outer_job, jobs }
    }

    /// Another step has stopped the run. So a cancelled interactive job is that step's doing, or has been reported there.
    pub fn excuse_interactive_jobs(&mut self) {
        self.asked.may_end_commands = true;
    }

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
        let mut failed_commands =
            insides.flat_map(|inside| &inside.failed_commands).filter(|failed| failed.script.is_empty());
        let line = failed_commands.find(|failed| reason.contains(&failed.to_string()))?.line?;
        Some(step.fence.lines.get(line.checked_sub(1)?)?.span.clone())
    }
}
