//! What a run makes on the cluster's login node, and how all of it is removed again.

mod directory;
mod home;
mod ledger;
mod orphans;

pub use directory::DEFAULT_WORKDIR;
pub use directory::end_processes;
pub use home::Scratch;
pub use orphans::prepare;
