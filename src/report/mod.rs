//! What a run tells people and programs: on the terminal, as JSON, as JUnit and as Markdown.

mod activity;
mod details;
mod file;
pub mod json;
pub mod junit;
mod live;
mod log;
mod run;
mod style;
pub mod summary;

pub use file::{ReportFile, print};
pub use live::Display;
pub use run::Run;
pub use style::{age, count, paint};
