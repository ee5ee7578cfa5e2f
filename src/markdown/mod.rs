//! Markdown, parsed with true source offsets.

mod block;
mod source;

pub use block::{Block, Fence, FenceLine};
pub use source::Source;
