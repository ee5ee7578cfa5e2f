//! The jobs that a run has submitted: which they are, what became of them, and what the page calls them.

mod board;
mod ids;
mod mention;
mod ownership;
mod targets;
mod tracker;

pub use board::{Board, Listing, Pace, Unlisted};
pub use ids::PageIds;
pub use ownership::{Claim, Origin};
pub use tracker::{JobTracker, Own, Span};
