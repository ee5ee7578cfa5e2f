//! What a step asks, and what was seen of it: plain data.

use crate::guide::{Intent, Status};
use crate::scheduler::Job;
use crate::shell::Ending;
use crate::verify::Stop;
use crate::verify::inside::Inside;
use crate::verify::output::Trouble;

#[derive(Clone, Debug)]
pub struct Asked {
    /// How many commands it types, and how many files it writes.
    pub commands: usize,
    pub files: usize,
    /// It is a `submit dry` step.
    pub is_trial: bool,
    /// The exit code that its batch scripts must have.
    pub job_exit: Status,
    /// It is meant to succeed, so an error that its jobs print counts against it.
    pub is_meant_to_succeed: bool,
    /// It shows its jobs' output, or asserts something of it.
    pub needs_job_output: bool,
    /// Its `expect` options.
    pub expected: Vec<String>,
    pub is_strict: bool,
    pub max_nodes: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// How many files were written.
    pub files: usize,
    pub commands: Vec<CommandSeen>,
    /// Its batch jobs.
    pub jobs: Vec<JobSeen>,
    /// What the scheduler's limits say of a trial.
    pub trial: Option<Result<(), Stop>>,
    /// The error is the first assertion that does not hold.
    pub assertions: Option<Result<(), String>>,
    /// Why the step was not taken to its end.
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
    /// The shell that it was meant for, and the one that said that it took it.
    pub meant_for: u32,
    pub taken_by: Option<u32>,
    pub place: Place,
    pub ending: Ending,
    /// Why runbook gave up on it: a limit, a signal, or the guard on cancelling.
    pub halted: Option<Stop>,
    /// `None` if its output was not read.
    pub trouble: Option<Trouble>,
    pub inside: Inside,
    /// There is a sign that it asked for a job, so the scheduler is asked before the next command.
    pub shows_a_job: bool,
    pub discovery: Option<Discovery>,
    pub queue: Queue,
}

/// Where a shell is.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub node: Option<String>,
    pub by_ssh: bool,
}

/// What the listing right after a command showed.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    pub jobs: usize,
    /// Those of them that are batch jobs.
    pub batch_jobs: usize,
    /// The job numbers that the command announced, and that the listing lacks.
    pub unlisted: Vec<String>,
    /// Those that the submit command itself answered with.
    pub lost: Vec<String>,
    /// How many jobs the submit command is known to have accepted.
    pub expected: usize,
    /// It names another cluster for its job.
    pub went_elsewhere: bool,
}

/// What is known of the jobs that a command may have submitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Queue {
    NoScheduler,
    /// A listing that was asked for after the command had ended was read whole.
    Listed,
    /// With the last error.
    Unlisted(Option<String>),
}

#[derive(Clone, Debug)]
pub struct JobSeen {
    pub job: Job,
    /// The guide itself cancelled it.
    pub is_cancelled: bool,
    /// It appeared while several steps ran, and may be any one's.
    pub is_shared: bool,
    pub output: JobOutput,
    pub inside: Inside,
}

#[derive(Clone, Debug, Default)]
pub enum JobOutput {
    #[default]
    NotRead,
    /// One of its files is not there.
    Missing(Box<Trouble>),
    Read(Box<Trouble>),
}
