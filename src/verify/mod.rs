//! Runs guides: plans them, runs the steps, decides their verdicts and keeps the results.
//!
//! A guide has one or more parts. Each part runs in its own scratch home, with a new shell.

mod access;
mod account;
pub mod debug_log;
mod description;
mod draft;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gpus;
mod in_job;
mod inside;
mod jobs;
mod judge;
mod keep;
mod kit;
mod listings;
mod loaders;
mod origin;
mod outcome;
mod part;
mod plan;
mod pool;
mod publisher;
mod run;
mod run_directory;
mod runner;
mod same_output;
mod scratch;
mod sequencer;
mod shells;
pub mod signals;
mod slots;
mod steps;
mod stop;
mod update;

pub use crate::guide::page_of_picture;
pub use access::Access;
pub use account::is_scratch_variable;
pub use draft::Draft;
pub use outcome::{GuideRun, Outcome, Progress, StepOutcome};
pub use plan::{Plan, Request};
pub use pool::{Audience, Company, Parts, Spread, run_all};
pub use run::run;
pub use scratch::prepare;

use stop::Stop;
