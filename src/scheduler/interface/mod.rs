//! The types and traits that every scheduler implements. Nothing here imports a particular scheduler.

mod account;
pub mod frame;
mod job;
mod printed;
pub mod request;
mod resources;
mod scheduler;
mod survey;
mod variables;
mod words;

pub use account::{Account, HOLDS, IN_JOB, OptionVariable};
pub use frame::Unreadable;
pub use job::{End, Job, JobId, Obstacle, State};
pub use printed::{Column, Printed, Query, Subject, values};
pub use request::{Mistake, Objection};
pub use resources::{Amounts, Nodes, Partition, Qos, Resources};
pub use scheduler::{Family, Kind, Scheduler};
pub use survey::{Answer, Choices, Doubt, LoginNode, Survey, misspellings};
pub use variables::Variables;
pub use words::Words;
