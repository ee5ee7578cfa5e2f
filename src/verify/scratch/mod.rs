//! What a run makes on the cluster's login node, and how all of it is removed again.

mod directory;
mod home;
mod ledger;
mod orphans;
mod processes;

pub use directory::DEFAULT_WORKDIR;
pub use home::Scratch;
pub use orphans::prepare;
pub use processes::end_processes;
