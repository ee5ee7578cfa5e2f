//! Batch schedulers: one interface, and a folder for each. No other folder knows their words.

pub mod batch;
mod cancel;
mod detect;
mod hostlist;
mod interface;
mod job;
mod pbs;
mod slurm;
pub mod words;

pub use cancel::{Aim, aim_of, only_signals};
pub use detect::{Found, detect, recognise};
pub use hostlist::expand_hosts;
pub use interface::{Kind, Scheduler, Unreadable};
pub use job::{End, Job, JobId, Obstacle, State};
pub use words::{WORDS, Words, announced_ids};

/// The program that takes this batch script: the one that it has directives for, or else that of `scheduler`.
pub fn submit_command(scheduler: &dyn Scheduler, script: &str) -> &'static str {
    let named = WORDS.into_iter().find(|words| !batch::directives(script, words.directive).is_empty());
    named.unwrap_or(scheduler.words()).submit
}
