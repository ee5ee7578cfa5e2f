//! A word of a script or a command, with its place.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    /// In the text that holds the script, such as a page. For a word that is not there as it is, such as an included one, its line.
    pub span: Range<usize>,
}

/// Finds the words of some lines again in a text, from left to right.
pub struct Locator<'a> {
    text: &'a str,
    rest: Range<usize>,
}

impl<'a> Locator<'a> {
    /// `lines` is their span in `text`.
    pub fn new(text: &'a str, lines: Range<usize>) -> Self {
        Self { text, rest: lines }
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
