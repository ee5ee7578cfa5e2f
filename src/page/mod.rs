//! A page in any format, as blocks and directives with their true positions.
//!
//! A format does three things: it parses a page, it writes output into it, and it writes a directive into it. Nothing
//! above this folder needs to know which format a page has.

mod format;
mod lines;
mod markdown;
mod parsed;
mod writer;

pub use crate::markdown::{Block, Fence, FenceLine, MOST_WARNINGS, Source, addressed};
pub use format::Format;
pub use parsed::{InlineCode, Parsed};
pub use writer::{Edit, INDENT, Writer, edited};
