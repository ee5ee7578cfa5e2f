//! What a step asks, and what was seen of it: plain data.

use crate::guide::{Intent, Status};
use crate::output::{ErrorsInOutput, Found};
use crate::scheduler::Job;
use crate::shell::Ending;
use crate::verify::Stop;
use crate::verify::inside::TrapReports;

/// What a step asks for.
#[derive(Clone, Debug)]
pub struct Asked {
    /// How many commands the step types, and how many files it writes.
    pub commands: usize,
    pub files: usize,
    /// How many tables and facts it reads from the cluster's description.
    pub readings: usize,
    /// True for a `submit dry` step.
    pub is_dry: bool,
    /// The exit code that the step's job scripts must have.
    pub job_exit: Status,
    /// True if the step is meant to succeed. An error that its jobs print then fails it.
    pub is_meant_to_succeed: bool,
    /// True if the step shows its jobs' output, or checks it.
    pub needs_job_output: bool,
    /// The step's `expect` options.
    pub expected: Vec<String>,
    /// True if the step may end its own commands with a signal.
    pub may_end_commands: bool,
    pub is_lenient: bool,
    /// The setting `strict`.
    pub is_strict: bool,
    pub max_nodes: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// How many files were written.
    pub files: usize,
    /// How many tables and facts were read.
    pub readings: usize,
    pub commands: Vec<CommandSeen>,
    /// The step's batch jobs.
    pub jobs: Vec<JobSeen>,
    /// The step's interactive jobs, unless the guide has cancelled them.
    pub interactive_jobs: Vec<Job>,
    /// For `submit dry`, the result of checking the script against the scheduler's limits.
    pub dry_run: Option<Result<(), Stop>>,
    /// What the step's assertions have found in its output.
    pub found: Option<Found>,
    /// Why the output cannot become the step's table, fact or picture.
    pub unfit_output: Option<String>,
    /// Why the step was stopped before its end.
    pub halted: Option<Stop>,
}

/// A command, and what the page asks of it.
#[derive(Clone, Debug)]
pub struct Typed {
    pub text: String,
    pub intent: Intent,
    pub status: Status,
    /// The output that the page shows for it.
    pub shown: String,
    pub in_python: bool,
}

#[derive(Clone, Debug)]
pub struct CommandSeen {
    pub typed: Typed,
    /// The id of the shell that the command was meant for. `taken_by` is the shell that reported running it.
    pub meant_for: u32,
    pub taken_by: Option<u32>,
    pub place: Place,
    pub ending: Ending,
    /// Why runbook gave up on the command: a limit, a signal, or the guard on cancelling.
    pub halted: Option<Stop>,
    /// The known error messages in the output. `None` if the output was not read.
    pub errors: Option<ErrorsInOutput>,
    pub inside: TrapReports,
    /// True if there is a sign that the command asked for a job. The scheduler is then asked before the next command.
    pub shows_a_job: bool,
    pub discovery: Option<Discovery>,
    pub queue: Queue,
}

/// Where a shell is.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub node: Option<String>,
    /// True if a shell that ssh had opened has closed: this one, or one on the way to it.
    pub by_ssh: bool,
}

/// What the listing right after a command showed.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    pub jobs: usize,
    /// How many of the new jobs are batch jobs.
    pub batch_jobs: usize,
    /// The job numbers that the command announced, and that the listing lacks.
    pub unlisted: Vec<String>,
    /// The job ids that the submit command itself answered with, and that the listing lacks.
    pub lost: Vec<String>,
    /// How many jobs the submit command is known to have accepted.
    pub expected: usize,
    /// True if the command sends its job to another cluster.
    pub went_elsewhere: bool,
}

/// What is known of the jobs that a command may have submitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Queue {
    NoScheduler,
    /// A listing that was asked for after the command had ended was read whole.
    Listed,
    /// No such listing has been read. This holds the last error, if there was one.
    Unlisted(Option<String>),
}

#[derive(Clone, Debug)]
pub struct JobSeen {
    pub job: Job,
    /// True if the guide itself cancelled the job.
    pub is_cancelled: bool,
    pub source: Source,
    pub output: JobOutput,
    pub inside: TrapReports,
}

/// What is known about who submitted a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Step,
    /// The job appeared while several steps ran, so any of them may have submitted it.
    Nearby,
    /// The same, but one of them asked for a job and never learnt its id. This is probably that job.
    Unanswered,
}

#[derive(Clone, Debug, Default)]
pub enum JobOutput {
    #[default]
    NotRead,
    /// One of the job's output files is not there.
    Missing(Box<ErrorsInOutput>),
    Read(Box<ErrorsInOutput>),
}
