//! The jobs that a run has submitted: which they are, what became of them, and what the page calls them.

mod clock;
mod ends;
mod ids;
mod last;
mod mention;
mod ownership;
mod queue;
mod targets;
mod tracker;
mod waiting;

pub use clock::Clock;
pub use ids::PageIds;
pub use last::with_last_job;
pub use ownership::Claim;
pub use queue::Queue;
pub use tracker::{JobTracker, OwnJob, Span};
pub use waiting::NAP;
