//! A guide: the steps that a page's directives mark, and the order that they run in.

mod copy;
mod directive;
mod hash;
mod intent;
mod language;
mod metric;
mod name;
mod options;
mod outline;
mod pattern;
mod prompt;
mod reading;
pub mod remarks;
mod series;
mod slips;
mod stated;
mod step;
mod structure;
pub mod syntax;
mod target;
mod transcript;
mod trial;

pub use copy::copied_files;
pub use intent::{Intent, LAUNCHERS, Move, SHELLS};
pub use language::Runner;
pub use metric::Metric;
pub use name::by_name;
pub use options::{Need, Options, Status};
pub use prompt::{Prompt, lost_command, would_misread};
pub use series::Series;
pub use slips::special_space;
pub use step::{Action, Command, Step, expanding};
pub use structure::{Entry, Guide, Part, Prerequisite, Skipped};
pub use target::{Form, Target};
pub use transcript::read_transcript;
pub use trial::trials;
