//! A word of a fence, with its place in the page.

use std::ops::Range;

use crate::markdown::{Fence, Source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    /// In the page. For a word that is not there as it is, such as an included one, its line.
    pub span: Range<usize>,
}

/// Finds the words of some lines again in the page, from left to right.
pub struct Locator<'a> {
    text: &'a str,
    rest: Range<usize>,
}

impl<'a> Locator<'a> {
    pub fn new(source: &'a Source, fence: &Fence, lines: Range<usize>) -> Self {
        Self { text: &source.text, rest: fence.lines[lines.start].span.start..fence.lines[lines.end - 1].span.end }
    }

    pub fn word(&mut self, text: String) -> Word {
        let rest = self.text.get(self.rest.clone()).unwrap_or_default();
        let span = match rest.find(&text) {
            Some(at) => {
                self.rest.start += at + text.len();
                self.rest.start - text.len()..self.rest.start
            }
            None => {
                let start = self.rest.start + rest.len() - rest.trim_start_matches([' ', '\t']).len();
                start..self.rest.end.max(start)
            }
        };
        Word { text, span }
    }
}
