//! Runs the steps of one part of a guide, with the help of its shells, its queue, its notes and its publisher.

mod attempt;
mod budget;
mod command;
mod conclude;
mod diagnosis;
mod discover;
mod job_limit;
mod job_output;
mod leave;
mod observe;
mod pictures;
mod rehearsal;
mod rewind;
mod software;
mod state;
mod stated;
mod step;
mod watch;

pub use attempt::{Attempt, Stage};
pub use state::PartRun;
