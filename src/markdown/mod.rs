//! Parses Markdown, and keeps the exact place in the source of everything that it finds.

mod attributes;
mod block;
mod commented;
mod commonmark;
mod dialect;
mod document;
mod front_matter;
pub mod html;
mod inline;
mod layout;
mod limits;
mod listing;
mod marker;
mod math;
pub mod node;
#[cfg(test)]
mod outline_tests;
#[cfg(test)]
mod property_tests;
mod python;
mod slug;
mod source;
mod summary;
mod text;
pub mod yaml;

pub use attributes::Attributes;
pub use block::{Block, Fence, FenceLine, addressed};
pub use commented::Commented;
pub use dialect::Dialect;
pub use document::Document;
pub use front_matter::of as front_matter_of;
pub use layout::{Layout, Spot, Syntax};
pub use limits::{INCLUDE_DEPTH, INCLUDED_MIB, INCLUDES, MOST_WARNINGS, NESTING, too_deep};
pub use listing::Listing;
pub use python::{BoxType, Extensions, Macros, Snippets, code_span_length};
pub use slug::Slug;
pub use source::{Edit, Source, with_line_feeds};
pub use summary::Summary;
pub use text::annotation;
