//! How every page is doing on every cluster, and what has changed.
//!
//! Headings, badges, the status page, its feed, `status`, `coverage` and the nightly's messages are all made from this,
//! so they cannot disagree. Only `reading.rs` and `Audited::read` touch a file.

mod failure;
mod groups;
mod reading;
mod standing;
mod track;
mod trend;

pub use failure::Failure;
pub use groups::{Group, Headline, NewsItem, groups, news};
pub use reading::{PageHealth, ReadPage, records};
pub use standing::{Audited, BlockCount, Claims, ClusterStanding, Heading, PageStanding, Proof, Run, Today};
pub use track::{Condition, Track};
pub use trend::{ChangeKind, has_missed_nights};
