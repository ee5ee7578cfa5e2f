//! Batch schedulers: one interface, and a folder for each. No other folder knows their words.

mod cancel;
#[cfg(test)]
mod contract_tests;
mod detect;
mod frame;
mod hostlist;
mod interface;
mod job;
mod pbs;
pub mod printed;
pub mod request;
mod slurm;
mod survey;
pub mod variables;
pub mod words;

pub use cancel::{Aim, aim_of, only_signals};
pub use detect::{detect, recognise};
#[cfg(any(test, fuzzing))]
pub use frame::around as framed;
pub use hostlist::expand_hosts;
pub use interface::{Kind, Scheduler, Unreadable};
pub use job::{End, Job, JobId, Obstacle, State};
use request::Script;
pub use survey::{Answer, Doubt, LoginNode, Mistake, Objection, Survey, is_typographic_dash, slips};
pub use words::{WORDS, Words, announced_ids};

/// For messages that show how to run a command on a GPU.
pub const ON_A_GPU: &str = slurm::ON_A_GPU;

/// The program that takes this batch script: the one that it has directives for, or else that of `scheduler`.
pub fn submit_command(scheduler: &dyn Scheduler, script: &str) -> &'static str {
    Script::parse(script).syntax().map_or(scheduler.words(), |syntax| syntax.words()).submit
}
