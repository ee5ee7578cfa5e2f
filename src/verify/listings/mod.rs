//! The scheduler's answers about the account's jobs, which all parts of a run share.

mod relay;
mod shared;

pub use relay::Relay;
pub use shared::{Listing, Pace, SharedListing, Unlisted};
