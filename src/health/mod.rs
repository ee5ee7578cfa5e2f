//! How every guide is doing on every cluster, and what has changed.
//!
//! The status page, its feed and the nightly's messages are all made from this, so they cannot disagree.
//! Only `reading.rs` touches a file, and nothing here asks what time it is.

mod groups;
mod reading;
mod track;
mod trend;

pub use groups::{Group, Headline, NewsItem, groups, news};
pub use reading::GuideHealth;
pub use track::{Condition, Track};
pub use trend::ChangeKind;
