//! Markdown, parsed with true source offsets.

mod attributes;
mod block;
mod commonmark;
mod dialect;
mod document;
mod front_matter;
pub mod html;
mod inline;
mod limits;
mod listing;
mod marker;
pub mod node;
mod slug;
mod source;

pub use attributes::Attributes;
pub use block::{Block, Fence, FenceLine};
pub use dialect::Dialect;
pub use document::{Document, Summary};
pub use front_matter::FrontMatter;
pub use listing::Listing;
pub use source::Source;
