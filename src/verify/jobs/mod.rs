//! The jobs that a run has submitted: which they are, what became of them, and what the page calls them.

mod board;
mod ids;

use std::time::Instant;

use super::Stop;
use super::scratch::Scratch;
use crate::guide::Status;
use crate::scheduler::{Aim, End, Job, JobId, Obstacle, State};
pub use board::{Board, Listing, Pace};
pub use ids::PageIds;

/// How far the clocks of a login node and a controller may be apart, in seconds: for a job that a command has
/// announced, and for one known by its session alone. A busy node hands out the same session id again within a minute.
const CLOCK_SLACK: (i64, i64) = (120, 2);

#[derive(Default)]
pub struct Jobs {
    pub own: Vec<Own>,
    pub origins: Vec<Origin>,
    /// When the last listing that was absorbed had been asked for.
    pub seen: Option<Instant>,
}

pub struct Own {
    pub job: Job,
    /// The attempt that submitted it.
    pub attempt: usize,
    /// The guide itself cancelled it.
    pub cancelled: bool,
    /// It has ended, and its output has been read.
    pub collected: bool,
}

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
    /// The session is the run's own to end. That of a nested shell may be anyone's.
    pub is_outermost: bool,
}

impl Origin {
    /// In seconds since 1970, by the shell's own clock.
    pub fn now(&self) -> i64 {
        self.since + self.measured.elapsed().as_secs().cast_signed()
    }

    /// The controller names the host by its address, which may give another of its names. So where a job `is_expected`,
    /// any host will do.
    fn submitted(&self, job: &Job, is_expected: bool) -> bool {
        let short = |host: &str| host.split('.').next().unwrap_or_default().to_owned();
        let was_open = job.submitted >= self.since - CLOCK_SLACK.1
            && self.until.is_none_or(|until| job.submitted <= until + CLOCK_SLACK.1);
        job.origin.as_ref().is_some_and(|(session, host)| {
            *session == self.session
                && was_open
                && (is_expected || short(host).starts_with(&short(&self.host)) || short(host) == "localhost")
        })
    }
}

/// What the command in hand says about new jobs.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub attempt: usize,
    /// When it began, if it names `sbatch` or `qsub`.
    pub submitting_since: Option<i64>,
    /// The job numbers that it printed.
    pub announced: Vec<String>,
    /// The shell's current folder, where nothing better tells the run's jobs from the user's others.
    pub folder: Option<String>,
}

impl Jobs {
    /// Brings known jobs up to date and adopts new ones. Returns the unfinished ones that the scheduler has forgotten.
    pub fn absorb(&mut self, listing: &Listing, claim: &Claim, scratch: &Scratch) -> Vec<JobId> {
        self.seen = Some(listing.asked);
        let mut forgotten = Vec::new();
        for own in self.own.iter_mut().filter(|own| !own.job.state.has_ended()) {
            // A requeued job has a new time of submission, and another cluster may have a job with the same id.
            match listing.jobs.iter().find(|job| {
                job.id == own.job.id && (job.submitted == own.job.submitted || job.folder == own.job.folder)
            }) {
                Some(job) => own.job = job.clone(),
                None => forgotten.push(own.job.id.clone()),
            }
        }
        for job in listing.jobs.iter() {
            if self.is_ours(job, claim, scratch) && !self.own.iter().any(|own| own.job.id == job.id) {
                if !job.state.has_ended() {
                    scratch.ledger.add_job(job);
                }
                self.own.push(Own { job: job.clone(), attempt: claim.attempt, cancelled: false, collected: false });
            }
        }
        self.own.sort_by_key(|own| {
            (own.job.id.number().parse::<u64>().ok(), own.job.id.task().and_then(|task| task.parse::<u64>().ok()))
        });
        forgotten
    }

    fn is_ours(&self, job: &Job, claim: &Claim, scratch: &Scratch) -> bool {
        let folders = || job.home.iter().chain([&job.folder]);
        if folders().any(|folder| scratch.holds(folder)) {
            return true;
        }
        let is_announced = claim.announced.iter().any(|number| number == job.id.number());
        let is_claimed = claim.submitting_since.is_some_and(|since| {
            let is_from_here = job.origin.is_none() && claim.folder.as_ref() == Some(&job.folder);
            is_announced && job.submitted >= since - CLOCK_SLACK.0
                || claim.announced.is_empty() && is_from_here && job.submitted >= since
        });
        let from_our_shell =
            self.origins.iter().any(|origin| origin.submitted(job, is_announced || claim.submitting_since.is_some()));
        (is_claimed || from_our_shell) && !folders().any(|folder| scratch.is_another_runs(folder))
    }

    pub fn of(&self, attempt: usize) -> impl Iterator<Item = &Own> {
        self.own.iter().filter(move |own| own.attempt == attempt)
    }

    /// Why there is no point in going on with an attempt's jobs.
    pub fn obstacle(&self, attempt: usize, max_nodes: u32) -> Option<Stop> {
        self.of(attempt).filter(|own| !own.cancelled).find_map(|Own { job, .. }| match &job.state {
            _ if job.node_count > max_nodes => Some(too_large(&format!("job {}", job.id), job.node_count, max_nodes)),
            State::Waiting { reason, obstacle: Some(Obstacle::Request) } => {
                Some(Stop::Fail(format!("job {} can never start: {reason}", job.id)))
            }
            State::Waiting { reason, obstacle: Some(Obstacle::ClusterDown) } => {
                Some(Stop::Unavailable(format!("job {} cannot start: {reason}", job.id)))
            }
            _ => None,
        })
    }

    /// What an attempt waits for, if all of its unfinished jobs are still in the queue.
    pub fn queued(&self, attempt: usize) -> Option<String> {
        let open = || self.of(attempt).map(|own| &own.job).filter(|job| !job.state.has_ended());
        match open().next().map(|job| (&job.id, &job.state)) {
            Some((id, State::Waiting { reason, .. })) if open().all(|job| job.state != State::Running) => {
                Some(format!("job {id} is PENDING ({reason})"))
            }
            _ => None,
        }
    }

    /// A line on an attempt's unfinished jobs, for the terminal.
    pub fn describe(&self, attempt: usize) -> String {
        let running = || {
            self.of(attempt)
                .find(|own| own.job.state == State::Running)
                .map(|Own { job, .. }| format!("job {} is RUNNING on {}", job.id, job.nodes))
        };
        self.queued(attempt).or_else(running).unwrap_or_default()
    }

    /// The run's own jobs that a `scancel` or `qdel` may hit, or why it must not be sent.
    pub fn targets(&self, aim: &Aim, listing: &[Job], user: &str) -> Result<Vec<JobId>, String> {
        let is_named = |job: &Job, id: &JobId| {
            id.number() == job.id.number() && id.task().is_none_or(|task| job.id.task() == Some(task))
                || id.to_string() == job.own_number
        };
        let own = || self.own.iter().map(|own| &own.job);
        let hit: Vec<&Job> = match aim {
            Aim::Nothing => Vec::new(),
            Aim::Unclear => return Err("it does not say which jobs it is aimed at".to_owned()),
            Aim::Jobs(ids) => match ids.iter().find(|id| !own().any(|job| is_named(job, id))) {
                Some(id) => return Err(format!("job {id} is not one that this run submitted")),
                None => own().filter(|job| ids.iter().any(|id| is_named(job, id))).collect(),
            },
            Aim::Matching { user: Some(other), .. } if other != user => {
                return Err(format!("it is aimed at the jobs of `{other}`"));
            }
            Aim::Matching { name, .. } => {
                let matches = |job: &&Job| !job.state.has_ended() && name.as_ref().is_none_or(|name| *name == job.name);
                match listing.iter().filter(matches).find(|job| !own().any(|ours| ours.id == job.id)) {
                    Some(job) => {
                        return Err(format!("it would also hit job {}, which this run did not submit", job.id));
                    }
                    None => own().filter(matches).collect(),
                }
            }
        };
        Ok(hit.into_iter().filter(|job| !job.state.has_ended()).map(|job| job.id.clone()).collect())
    }
}

impl Own {
    /// Why a batch job that has ended keeps its step from passing. `status` is what the step asks of its script.
    pub fn objection(&self, status: Status) -> Option<Stop> {
        let State::Ended { name, exit, end } = &self.job.state else { return None };
        let id = &self.job.id;
        let code = exit.filter(|_| ["FAILED", "COMPLETED"].contains(&name.as_str()));
        let ended = format!("job {id} ended {name}{}", code.map(|code| format!(" (exit {code})")).unwrap_or_default());
        match end {
            End::Cancelled | End::Unknown if self.cancelled => None,
            End::Failed if self.cancelled && code.is_some_and(|code| code > 128) => None,
            End::Completed | End::Failed if code.is_some_and(|code| status.accepts(code)) => None,
            End::Completed | End::Failed | End::Cancelled => Some(Stop::Fail(ended)),
            End::ClusterFault => Some(Stop::Unavailable(ended)),
            End::Unknown => Some(Stop::Unavailable(format!("the scheduler forgot job {id} before it was seen to end"))),
        }
    }
}

pub fn too_large(what: &str, nodes: u32, max_nodes: u32) -> Stop {
    Stop::Fail(format!("{what} asks for {nodes} nodes, and this cluster's `max_nodes` is {max_nodes}"))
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
            id: JobId::new("1").unwrap(),
            own_number: "1".to_owned(),
            name: String::new(),
            state: State::Running,
            is_batch: true,
            submitted,
            origin: Some((session, host.to_owned())),
            folder: "/".to_owned(),
            home: None,
            node_count: 1,
            nodes: String::new(),
            outputs: Vec::new(),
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
