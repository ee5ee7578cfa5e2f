//! A page in any format, as blocks and directives with their true positions.
//!
//! A format does three things: it parses a page, it writes output into it, and it writes a directive into it. Nothing
//! above this directory needs to know which format a page has.

mod above;
mod below;
#[cfg(test)]
mod below_tests;
mod digest;
#[cfg(test)]
pub mod drawing_tests;
mod emphasis;
mod fencing;
mod following;
mod format;
mod held;
mod inline_code;
mod lines;
mod markdown;
mod markup;
mod parsed;
mod reading;
mod scan;
mod swallowed;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub use crate::markdown::{Block, Edit, Fence, FenceLine, MOST_WARNINGS, Source, addressed, with_line_feeds};
pub use below::Below;
pub use digest::digest_of;
pub use emphasis::Emphasis;
pub use fencing::Fencing;
pub use format::{Format, looks_like_directive};
pub use held::as_held;
pub use inline_code::InlineCode;
pub use markup::Piece;
pub use parsed::Parsed;
pub use swallowed::swallowed_directive;
pub use table::{Cell, Row, Table};
pub use writer::{INDENT, Output, Writer};
