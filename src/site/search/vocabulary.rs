//! Gives each term a number. This is the busiest table of a build: it is asked once for every word of the site.

use std::ops::Range;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::terms::LONGEST_TERM;

/// A term of up to this many bytes is its own key, as one number. No term holds a NUL, so zeros can fill the rest.
const SHORT: usize = size_of::<u128>();

#[derive(Default)]
pub struct Vocabulary {
    short: FxHashMap<u128, u32>,
    long: FxHashMap<CompactString, u32>,
    /// Each term, at its number.
    pub terms: Vec<CompactString>,
}

impl Vocabulary {
    /// The number of the term at `place` in `text`. A new term gets the next number.
    #[inline(always)]
    pub fn number(&mut self, text: &str, place: Range<usize>) -> u32 {
        let bytes = text.as_bytes()[place.start..].first_chunk().filter(|_| place.len() <= SHORT);
        let key = bytes.map(|bytes| u128::from_le_bytes(*bytes) & u128::MAX >> (8 * (SHORT - place.len())));
        key.and_then(|key| self.short.get(&key).copied()).unwrap_or_else(|| self.find_or_add(&text[place]))
    }

    /// Forgets all terms, and keeps the tables' memory.
    pub fn clear(&mut self) {
        self.short.clear();
        self.long.clear();
        self.terms.clear();
    }

    fn find_or_add(&mut self, term: &str) -> u32 {
        let term = &term[..term.floor_char_boundary(LONGEST_TERM)];
        let add = || {
            self.terms.push(term.into());
            self.terms.len() as u32 - 1
        };
        if term.len() > SHORT {
            return *self.long.entry(term.into()).or_insert_with(add);
        }
        let mut bytes = [0; SHORT];
        bytes[..term.len()].copy_from_slice(term.as_bytes());
        *self.short.entry(u128::from_le_bytes(bytes)).or_insert_with(add)
    }
}

#[cfg(test)]
mod tests {
    use super::Vocabulary;

    #[test]
    fn a_term_of_any_length_keeps_its_number_wherever_it_stands() {
        let (mut vocabulary, text) = (Vocabulary::default(), "a".repeat(60));
        for length in (1..=40).chain(1..=50) {
            for start in [0, text.len() - length] {
                assert_eq!(vocabulary.number(&text, start..start + length) as usize, length.min(40) - 1);
            }
        }
    }
}
