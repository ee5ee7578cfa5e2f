//! What is wrong with pages that nobody has marked up: found offline by `check`, and on the cluster by `audit`.
//! `adopt` reads the same blocks to propose their markers, and `coverage` to count them.

pub mod adopt;
mod baseline;
pub mod check;
mod code;
pub mod coverage;
pub mod external;
mod finding;
pub mod fix;
mod links;
pub mod live;
pub mod output;
mod page;
mod rules;
mod scope;
mod sentences;
mod silence;

pub use baseline::Baseline;
pub use code::Command;
pub use finding::{Finding, Findings};
pub use scope::{PassedOver, Scope};
pub use silence::{Silences, errors_of_ignore};
