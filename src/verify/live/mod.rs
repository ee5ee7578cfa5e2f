//! One part of a guide as it runs: its shells, its jobs and its steps.

mod attempt;
mod clock;
mod command;
mod conclude;
mod discover;
mod drift;
mod ends;
mod enter;
mod equip;
mod facts;
mod files;
mod job_limit;
mod job_output;
mod leave;
mod limits;
mod needs;
mod notes;
mod observe;
mod others;
mod pictures;
mod prepare;
mod queue;
mod rehearsal;
mod rewind;
mod software;
mod state;
mod stated;
mod step;
mod survey;
mod terminal;
mod waiting;
mod watch;

pub use attempt::{Attempt, Stage};
pub use rewind::Bookmark;
pub use state::Live;
