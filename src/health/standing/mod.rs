//! Where a page stands, from the records of its steps and the audits of its claims.
//!
//! [`PageStanding::of`] is the one place that decides a page's heading. It touches no file.

mod across;
mod blocks;
mod claims;
mod cluster;
mod heading;
mod page;

pub use across::Proof;
pub use blocks::BlockCount;
pub use claims::{Audited, Claims};
pub use cluster::{ClusterStanding, Run};
pub use heading::Heading;
pub use page::{PageStanding, Today};
