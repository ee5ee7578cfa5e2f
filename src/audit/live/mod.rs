//! `runbook audit`: holds what the pages say against a cluster. Of a page it runs only `module use` and `module load`,
//! with quoted words, and it queues nothing.
//!
//! Each kind of claim has a file, which finds it, asks about it and says what is wrong.

mod choices;
mod claim;
mod defaults;
mod echoes;
mod figures;
mod fit;
mod hardware;
mod inventory;
mod jobs;
mod keep;
mod limits;
mod loads;
mod login;
mod made;
mod mentions;
mod modules;
mod mounts;
mod names;
mod packages;
mod paths;
mod programs;
mod questions;
mod reason;
mod recorded;
mod results;
mod retired;
mod review;
mod run;
mod sheet;
mod software;
mod tally;
mod ties;
mod variables;

pub use inventory::Inventory;
pub use recorded::Recorded;
pub use review::review_after;
pub use run::{Audited, Request, run};
pub use ties::Ties;
