//! The true outcome of each recorded job.

use super::recorded::Server;
use crate::scheduler::{End, Job, Obstacle, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Completed,
    /// The job script ended with this exit code.
    Exited(i32),
    TimedOut,
    Cancelled,
    /// The job failed for a reason outside its script.
    FailedOtherwise,
    /// The job has not ended.
    Running,
    Waiting,
    NeverStarts,
    Other,
}

pub fn outcome(state: &State) -> Outcome {
    match state {
        State::Running => Outcome::Running,
        State::Waiting { obstacle: None, .. } => Outcome::Waiting,
        State::Waiting { obstacle: Some(Obstacle::Request), .. } => Outcome::NeverStarts,
        State::Ended { end: End::Completed, exit: Some(0), .. } => Outcome::Completed,
        State::Ended { end: End::Cancelled, .. } => Outcome::Cancelled,
        State::Ended { end: End::Failed, name, .. } if name == "TIMEOUT" => Outcome::TimedOut,
        State::Ended { end: End::Failed, .. } => state.exit_code().map_or(Outcome::FailedOtherwise, Outcome::Exited),
        _ => Outcome::Other,
    }
}

pub fn expected(server: &Server, job: &Job) -> Outcome {
    match (&*job.name, job.id.task(), server.name) {
        ("exit3" | "hetjob-exit3", ..) => Outcome::Exited(3),
        ("signal", ..) => Outcome::Exited(139),
        ("array", Some("2"), _) | ("array-running", Some("1"), _) => Outcome::Exited(7),
        ("running", ..) | ("array-running", Some("3"), _) => Outcome::Running,
        ("timeout", ..) => Outcome::TimedOut,
        ("deleted-queued" | "deleted-running", ..) | ("interactive", _, "torque") => Outcome::Cancelled,
        ("held" | "queued" | "special-exit" | "requeued-held", ..) => Outcome::Waiting,
        ("too-large", _, "slurm-24.11") => Outcome::FailedOtherwise,
        ("too-large" | "too-long", ..) => Outcome::NeverStarts,
        // Newer versions of Slurm create the directory. Without job history, OpenPBS reports only that the script
        // succeeded.
        ("missing-directory", _, "slurm-24.11" | "slurm-26.05" | "openpbs") => Outcome::Completed,
        ("missing-directory" | "unwritable", ..) => Outcome::FailedOtherwise,
        _ => Outcome::Completed,
    }
}
