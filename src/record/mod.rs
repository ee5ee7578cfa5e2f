//! What runs leave behind, and what it proves about a guide as it is now.

mod format;
mod history;
mod standing;
mod store;
mod verdict;

pub use format::{Evidence, Extent, FORMAT, JobRecord, Machine, NodeVerdict, Record, Run, StepRecord};
pub use history::HistoryLine;
pub use standing::{GuideStanding, Standing, State, changes};
pub use store::Store;
pub use verdict::{GuideVerdict, Verdict};
