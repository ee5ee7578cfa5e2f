//! Tells a run's jobs from the user's others.

use crate::scheduler::Job;
use crate::verify::origin::{NARROW_SLACK, Origin};
use crate::verify::run_directory::{holds, is_another_runs};

/// How many seconds the clocks of a login node and a controller may differ, for a job that is surely the run's.
const WIDE_SLACK: i64 = 120;

/// What is known about the jobs that the current command submitted. With it, the run claims new jobs in a listing as
/// its own.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub attempt: usize,
    /// When the command began, in seconds since 1970.
    pub began: i64,
    /// True if the command mentions a submit command.
    pub names_submit: bool,
    /// The job ids that the command printed.
    pub announced: Vec<String>,
    /// The announced ids that cannot have come from a command that lists the queue.
    pub named: Vec<String>,
    /// True if the command only submits a job, so that all its output is the scheduler's answer.
    pub only_submits: bool,
    /// The job numbers that a submit command itself answered with.
    pub answers: Vec<String>,
    /// The clusters that those answers name. Every cluster counts its own jobs.
    pub clusters: Vec<String>,
    /// How many batch jobs the command is known to have submitted.
    pub expected: usize,
    /// True if the command has not ended yet.
    pub is_running: bool,
    /// The shell's current directory. It is set only where nothing better tells the run's jobs from the user's others.
    pub directory: Option<String>,
}

impl Claim {
    /// An empty claim, for a listing that is not about any one command.
    pub fn of(attempt: usize) -> Self {
        Self { attempt, ..Self::default() }
    }

    pub(super) fn announces(&self, job: &Job) -> bool {
        self.announced.iter().chain(&self.answers).any(|number| number == job.id.number())
    }

    /// The time is checked because an id from another cluster may also be the id of an old job here.
    fn is_answer(&self, job: &Job) -> bool {
        job.submitted >= self.began - WIDE_SLACK && self.answers.iter().any(|number| number == job.id.number())
    }
}

/// Whether `job` is from the run that has this scratch directory and these shells.
pub(super) fn is_ours(job: &Job, claim: &Claim, run_directory: &str, origins: &[Origin]) -> bool {
    let directories = || job.home.iter().chain([&job.directory]);
    let is_there = match &job.cluster {
        _ if claim.clusters.is_empty() => job.id.split().1.is_none(),
        cluster => cluster.as_ref().is_some_and(|cluster| claim.clusters.contains(cluster)),
    };
    if directories().any(|directory| holds(run_directory, directory)) || is_there && claim.is_answer(job) {
        return true;
    }
    let is_announced = is_there && claim.announced.iter().any(|number| number == job.id.number());
    let is_claimed = claim.names_submit.then_some(claim.began).is_some_and(|since| {
        if claim.only_submits && claim.announced.len() == 1 {
            return is_announced && job.submitted >= since - WIDE_SLACK;
        }
        // If the scheduler does not name the submitting session, any printed id has to count.
        let is_named = if job.origin.is_none() {
            is_announced
        } else {
            is_there && claim.named.iter().any(|number| number == job.id.number())
        };
        if is_named {
            return job.submitted >= since - NARROW_SLACK;
        }
        let is_from_here = job.origin.is_none() && claim.directory.as_ref() == Some(&job.directory);
        claim.announced.is_empty() && is_from_here && job.submitted >= since
    });
    let from_our_shell = origins.iter().any(|origin| origin.submitted(job, is_announced || claim.names_submit));
    (is_claimed || from_our_shell) && !directories().any(|directory| is_another_runs(run_directory, directory))
}
