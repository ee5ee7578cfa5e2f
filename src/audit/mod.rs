//! What is wrong with pages that nobody has marked up: found offline by `check`, and on the cluster by `audit`.
//! `adopt` reads the same blocks, to propose their markers.

pub mod adopt;
mod baseline;
pub mod check;
mod example;
mod finding;
pub mod live;
mod module_command;
pub mod output;
mod page;
mod silence;

pub use baseline::Baseline;
pub use finding::{Finding, Findings};
