//! `runbook adopt`: the directives that would turn pages into guides. Only [`trying`] starts a process.

mod draft;
mod dry;
mod examples;
mod fills;
mod home;
mod last_job;
mod marker;
mod memory;
mod naming;
mod objection;
mod obstacle;
mod parts;
mod placeholders;
mod program;
mod proposal;
pub mod report;
mod risk;
mod site;
mod skip;
mod subject;
mod tables;
mod trial;
pub mod trying;
mod walk;
mod workspace;

pub use examples::Examples;
pub use proposal::Proposal;
pub use site::{Adoption, read_pages};
