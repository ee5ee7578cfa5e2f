//! One night: run the guides, keep the records in git, and tell people what has changed.

mod branches;
mod forge;
mod git;
mod http;
mod messages;
mod notify;
mod problems;
mod programs;
mod token;
mod workspace;

pub use branches::Branches;
pub use forge::Forge;
pub use git::Git;
pub use notify::notify;
pub use programs::{SITE, Verification, run_build};
pub use token::Token;
pub use workspace::Workspace;
