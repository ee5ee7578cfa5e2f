//! One night: run the guides, audit the pages, keep the records in git, and tell people what has changed.

mod audit;
mod branches;
mod forge;
mod git;
mod http;
mod messages;
mod notify;
mod problems;
mod programs;
mod token;
mod verification;
mod workspace;

pub use audit::audit;
pub use branches::Branches;
pub use forge::Forge;
pub use git::Git;
pub use notify::notify;
pub use programs::{Runbook, SITE, run_build};
pub use token::Token;
pub use verification::Verification;
pub use workspace::Workspace;
