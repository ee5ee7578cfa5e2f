//! Gives each term a number. This is the busiest table of a build: it is asked once for every word of the site.

use std::ops::Range;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::terms::LONGEST_TERM;

/// A term of up to this many bytes is its own key, as one number. No term holds a NUL, so zeros can fill the rest.
const SHORT: usize = size_of::<u64>();
const MEDIUM: usize = size_of::<u128>();

#[derive(Clone, Copy)]
pub struct Known {
    pub number: u32,
    /// The caller's note of where it last met the term, or 0 for a new term. Keeping it beside the key spares a second
    /// read from a table that is too large for the processor's cache.
    pub last_met: u32,
}

#[derive(Default)]
pub struct Vocabulary {
    short: FxHashMap<u64, Known>,
    medium: FxHashMap<u128, Known>,
    long: FxHashMap<CompactString, Known>,
    /// Each term, at its number.
    terms: Vec<CompactString>,
}

impl Vocabulary {
    /// Calls `read` with what is known of the term at `place` in `text`. A new term gets the next number.
    #[inline(always)]
    pub fn with<T>(&mut self, text: &str, place: Range<usize>, read: impl FnOnce(&mut Known) -> T) -> T {
        let bytes = text.as_bytes()[place.start..].first_chunk().filter(|_| place.len() <= SHORT);
        let key = bytes.map(|bytes| u64::from_le_bytes(*bytes) & u64::MAX >> (8 * (SHORT - place.len())));
        read(match key.and_then(|key| self.short.get_mut(&key)) {
            Some(known) => known,
            None => self.find_or_add(&text[place]),
        })
    }

    /// Returns each term at its number, and frees the tables.
    pub fn into_terms(self) -> Vec<CompactString> {
        self.terms
    }

    fn find_or_add(&mut self, term: &str) -> &mut Known {
        let term = &term[..term.floor_char_boundary(LONGEST_TERM)];
        let add = || {
            self.terms.push(term.into());
            Known { number: self.terms.len() as u32 - 1, last_met: 0 }
        };
        if term.len() > MEDIUM {
            return self.long.entry(term.into()).or_insert_with(add);
        }
        let mut bytes = [0; MEDIUM];
        bytes[..term.len()].copy_from_slice(term.as_bytes());
        let key = u128::from_le_bytes(bytes);
        match u64::try_from(key) {
            Ok(key) => self.short.entry(key).or_insert_with(add),
            Err(_) => self.medium.entry(key).or_insert_with(add),
        }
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
                let number = vocabulary.with(&text, start..start + length, |known| known.number);
                assert_eq!(number as usize, length.min(40) - 1);
            }
        }
    }
}
