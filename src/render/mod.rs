//! Renders parsed Markdown as HTML.

mod article;
pub mod chart;
mod code;
mod escape;
mod footnotes;
pub mod highlight;
mod math;
mod raw_html;
mod tabs;
mod writer;

pub use article::{Article, Heading, Hooks, anchors};
pub use code::pre;
pub use escape::{disarm_verdicts, escape, escaped};
pub use writer::article;
