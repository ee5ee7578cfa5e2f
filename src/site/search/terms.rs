//! Cuts text into search terms. `search-index.js` in the theme cuts queries in the same way.
//!
//! Every run of letters and digits is a term. A *compound* that readers search for as a whole is a term too: an option
//! (`--gres`), or words joined by punctuation (`cuda/13.0`, `slurm_job_id`).

use std::ops::Range;

use crate::bytes::{Block, within};

/// A longer term, such as a checksum, is cut to this many bytes and is found by its start.
pub const LONGEST_TERM: usize = 40;

/// The ends of words are found in this many bytes at once.
const STRETCH: usize = u64::BITS as usize;
/// As many spaces as a stretch has bytes.
const GAP: &str = "                                                                ";

/// A text in lower case, in which every character outside ASCII belongs to a word. It has spaces at both ends, so that
/// reading a little before or past a word needs no test.
#[derive(Default)]
pub struct Folded(String);

impl Folded {
    /// Replaces the text, and keeps its memory.
    pub fn set(&mut self, text: &str) {
        self.0.clear();
        self.0.push_str("  ");
        if text.is_ascii() {
            self.0.push_str(text);
            self.0.make_ascii_lowercase();
        } else {
            self.push_mixed(&text.to_lowercase());
        }
        self.0.push_str(GAP);
    }

    fn push_mixed(&mut self, mut rest: &str) {
        while let Some(at) = rest.bytes().position(|byte| !byte.is_ascii()) {
            self.0.push_str(&rest[..at]);
            let mut characters = rest[at..].chars();
            let character = characters.next().unwrap_or(' ');
            rest = characters.as_str();
            if stands_alone(character) {
                self.0.extend(self.0.bytes().next_back().is_some_and(is_in_word).then_some(' '));
                self.0.push(character);
                self.0.extend(rest.starts_with(char::is_alphanumeric).then_some(' '));
            } else {
                self.0.push(if character.is_alphanumeric() { character } else { ' ' });
            }
        }
        self.0.push_str(rest);
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Calls `found` with the place of each term in [`Self::text`].
    #[inline(always)]
    pub fn each_term(&self, mut found: impl FnMut(Range<usize>)) {
        let bytes = self.0.as_bytes();
        let (mut edges, mut compound) = (Edges::of(bytes), None);
        while let Some(start) = edges.next()
            && let Some(end) = edges.next()
        {
            found(start..end);
            let goes_on = matches!(bytes[end], b'-' | b'_' | b'.' | b'/' | b'+') && is_in_word(bytes[end + 1]);
            let has_dash = bytes[start - 1] == b'-';
            if goes_on | has_dash | compound.is_some() {
                let dashes = usize::from(has_dash) + usize::from(has_dash && bytes[start - 2] == b'-');
                let first = compound.unwrap_or(start - dashes);
                compound = goes_on.then_some(first);
                if !goes_on {
                    found(first..end);
                }
            }
        }
    }
}

/// Chinese and Japanese put no space between words, so each of their characters is a term.
fn stands_alone(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}')
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_lowercase() | byte.is_ascii_digit() | !byte.is_ascii()
}

/// The start of each word and its end, in turns. A test of each byte would be slow, because no processor can predict
/// where a word ends. So this makes a bit of each byte, and looks for the bits that differ from the one before.
struct Edges<'a> {
    stretches: &'a [[u8; STRETCH]],
    /// How many stretches have been read.
    read: usize,
    /// The edges of the last stretch that are still to come.
    left: u64,
    ends_in_word: bool,
}

impl<'a> Edges<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        Self { stretches: bytes.as_chunks().0, read: 0, left: 0, ends_in_word: false }
    }
}

impl Iterator for Edges<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.left == 0 {
            let in_word = self.stretches.get(self.read)?.as_chunks().0.iter().rev().fold(0, |bits, block| {
                let block = Block::from_array(*block);
                bits << 16 | u64::from((within(block, b'a', b'z') | within(block, b'0', b'9') | block).to_bitmask())
            });
            self.left = in_word ^ (in_word << 1 | u64::from(self.ends_in_word));
            (self.read, self.ends_in_word) = (self.read + 1, in_word >> (STRETCH - 1) == 1);
        }
        let edge = (self.read - 1) * STRETCH + self.left.trailing_zeros() as usize;
        self.left &= self.left - 1;
        Some(edge)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::proptest;
    use regex::Regex;

    use super::Folded;

    fn terms(text: &str) -> Vec<String> {
        let (mut folded, mut terms) = (Folded::default(), Vec::new());
        folded.set(text);
        folded.each_term(|term| terms.push(folded.text()[term].to_owned()));
        terms
    }

    #[test]
    fn options_and_versions_are_terms_and_so_are_their_parts() {
        let terms = terms("Use --gres=gpu:1, cuda/13.0. ZÜRICH—ok 計算");
        assert_eq!(terms.join(" "), "use gres --gres gpu 1 cuda 13 0 cuda/13.0 zürich ok 計 算");
    }

    proptest! {
        #[test]
        fn terms_are_found_wherever_they_stand(text in "([aZ0Üü]{1,9}|[-_./+ ,—計]|-|a{70}){0,40}") {
            const WORD: &str = "(?:計|[az0ü]+)";
            static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
                [WORD, &format!("-{{0,2}}{WORD}(?:[-_./+]{WORD})*")].map(|pattern| Regex::new(pattern).unwrap())
            });
            let (lower, mut expected) = (text.to_lowercase(), Vec::new());
            for run in PATTERNS[1].find_iter(&lower).map(|run| run.as_str()) {
                expected.extend(PATTERNS[0].find_iter(run).map(|word| word.as_str()));
                expected.extend((expected.last() != Some(&run)).then_some(run));
            }
            assert_eq!(terms(&text), expected);
        }
    }
}
