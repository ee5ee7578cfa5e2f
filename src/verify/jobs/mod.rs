//! The jobs that a run has submitted: which they are, what became of them, and what the page calls them.

mod board;
mod ids;
mod ownership;
mod targets;

use std::time::Instant;

use super::Stop;
use super::scratch::Scratch;
use crate::guide::Status;
use crate::scheduler::{End, Job, JobId, Obstacle, State};
pub use board::{Board, Listing, Pace};
pub use ids::PageIds;
pub use ownership::{Claim, Origin};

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
}

impl Own {
    /// Why a batch job that has ended keeps its step from passing. `status` is what the step asks of its script.
    pub fn objection(&self, status: Status) -> Option<Stop> {
        let State::Ended { name, exit, end } = &self.job.state else { return None };
        let id = &self.job.id;
        let code = exit.filter(|_| ["FAILED", "COMPLETED"].contains(&name.as_str()));
        let ended = format!("job {id} ended {name}{}", code.map(|code| format!(" (exit {code})")).unwrap_or_default());
        let ended = self.job.cause.iter().fold(ended, |ended, cause| format!("{ended}: {cause}"));
        match end {
            End::Cancelled | End::Unknown if self.cancelled => None,
            End::Failed if self.cancelled && code.is_some_and(|code| code > 128) => None,
            End::Completed if code.is_some_and(|code| status.accepts(code)) => None,
            End::Failed if code.is_some_and(|code| code != 0 && status.accepts(code)) => None,
            End::Completed | End::Failed | End::Cancelled => Some(Stop::Fail(ended)),
            End::ClusterFault => Some(Stop::Unavailable(ended)),
            End::Unknown => Some(Stop::Unavailable(format!("the scheduler forgot job {id} before it was seen to end"))),
        }
    }
}

pub fn too_large(what: &str, nodes: u32, max_nodes: u32) -> Stop {
    Stop::Fail(format!("{what} asks for {nodes} nodes, and this cluster's `max_nodes` is {max_nodes}"))
}
