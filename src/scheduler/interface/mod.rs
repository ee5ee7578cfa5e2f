//! The types and traits that every scheduler implements. Nothing here imports a particular scheduler.

mod account;
mod family;
pub mod frame;
mod job;
mod kind;
mod printed;
pub mod request;
mod resources;
mod scheduler;
mod survey;
mod unreadable;
mod variables;
mod words;

pub use account::{Account, IN_JOB, OptionVariable};
pub use family::Family;
pub use job::{End, Job, JobId, Obstacle, State};
pub use kind::Kind;
pub use printed::{Column, Printed, Query, Subject, values};
pub use request::{Mistake, Objection};
pub use resources::{Amounts, Nodes, Partition, Qos, Resources};
pub use scheduler::Scheduler;
pub use survey::{Answer, Choices, Doubt, LoginNode, Survey, slips};
pub use unreadable::Unreadable;
pub use variables::Variables;
pub use words::Words;
