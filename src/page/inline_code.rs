//! Code inside a sentence.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineCode {
    pub text: String,
    /// The text itself, if the page holds it as it is. Otherwise the span is empty, and marks the opening sign.
    pub span: Range<usize>,
}
