//! Batch schedulers. No other directory knows their commands, options or messages.
//!
//! `interface/` is at the bottom, and has the types and traits. `slurm/` and `pbs/` implement them, and `known.rs`
//! lists those two. The other modules answer questions for all known schedulers at once.

mod cancel;
#[cfg(test)]
mod contract_tests;
mod detect;
mod hostlist;
mod interface;
mod known;
mod pbs;
pub mod printed;
pub mod request;
mod slurm;
pub mod variables;
pub mod words;

pub use cancel::{Aim, aim_of, only_signals};
pub use detect::{detect, recognise};
pub use hostlist::expand_hosts;
#[cfg(any(test, fuzzing))]
pub use interface::frame::around as framed;
pub use interface::request::is_typographic_dash;
pub use interface::{
    Account, Amounts, Answer, Choices, Doubt, End, HOLDS, IN_JOB, Job, JobId, Kind, LoginNode, Mistake, Nodes,
    Objection, Obstacle, OptionVariable, Partition, Qos, Resources, Scheduler, State, Survey, Unreadable, frame,
    misspellings,
};
#[cfg(any(test, fuzzing))]
pub use known::schedulers;
pub use known::{ACCOUNTS, WORDS};
use request::Script;
pub use words::announced_ids;

/// The command that messages suggest for running a program on a GPU.
pub const ON_A_GPU: &str = slurm::ON_A_GPU;

/// Returns the command that submits this job script. The script's option lines decide. If it has none, the command of
/// `scheduler` is used.
pub fn submit_command(scheduler: &dyn Scheduler, script: &str) -> &'static str {
    Script::parse(script).syntax().map_or(scheduler.words(), |syntax| syntax.words()).submit
}
