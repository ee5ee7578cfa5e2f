//! Tells a run's jobs from the user's others.

use std::time::Instant;

use crate::scheduler::Job;
use crate::verify::run_directory::{holds, is_another_runs};

/// How many seconds the clocks of a login node and a controller may differ, for a job that is surely the run's.
const WIDE_SLACK: i64 = 120;
/// The same allowance for a job that only seems to be the run's. It is small because a busy node reuses a session id
/// within a minute.
pub(super) const NARROW_SLACK: i64 = 2;

/// One of the run's shells, as a scheduler sees it.
#[derive(Clone, Debug)]
pub struct Origin {
    pub session: u32,
    pub host: String,
    /// When the shell opened and closed. A job from outside that time with this session id is someone else's.
    pub since: i64,
    pub until: Option<i64>,
    /// When `since` was read.
    pub measured: Instant,
    /// True if the run started this session, and so may end it. The session of a nested shell may be anyone's.
    pub is_outermost: bool,
}

impl Origin {
    /// In seconds since 1970, by the shell's own clock.
    pub fn now(&self) -> i64 {
        self.since + self.measured.elapsed().as_secs().cast_signed()
    }

    /// Whether this shell submitted `job`. The controller finds the host's name from its address, and may get another
    /// of its names. So if a job `is_expected`, any host is accepted.
    fn submitted(&self, job: &Job, is_expected: bool) -> bool {
        let short = |host: &str| host.split('.').next().unwrap_or_default().to_owned();
        let was_open = job.submitted >= self.since - NARROW_SLACK
            && self.until.is_none_or(|until| job.submitted <= until + NARROW_SLACK);
        job.origin.as_ref().is_some_and(|(session, host)| {
            *session == self.session
                && was_open
                && (is_expected || short(host).starts_with(&short(&self.host)) || short(host) == "localhost")
        })
    }
}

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

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::Origin;
    use crate::scheduler::{Job, JobId, State};

    #[test]
    fn a_session_id_counts_only_while_its_shell_was_open() {
        let shell = Origin {
            session: 7,
            host: "login1".to_owned(),
            since: 1000,
            until: Some(1100),
            measured: Instant::now(),
            is_outermost: true,
        };
        let job = |session, host: &str, submitted| Job {
            submitted,
            origin: Some((session, host.to_owned())),
            ..Job::example(JobId::new("1").unwrap(), State::Running)
        };
        let jobs = [
            job(7, "login1-ib.x", 1050),
            job(7, "login1", 970),
            job(7, "login1", 1130),
            job(8, "login1", 1050),
            job(7, "login2", 1050),
        ];
        assert_eq!(jobs.map(|job| shell.submitted(&job, false)), [true, false, false, false, false]);
    }
}
