//! Gives each term a number. This is the busiest table of a build: it is asked once for every word of the site.

use std::hash::BuildHasher;
use std::ops::Range;

use compact_str::CompactString;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::list::TermList;
use super::terms::{Folded, LONGEST_TERM};

/// A term of up to this many bytes is its own key, as one number. No term holds a NUL, so zeros can fill the rest.
const SHORT: usize = size_of::<u128>();

/// For each length, the bits of a key that a term of that length fills.
const FILLED: [u128; SHORT + 1] = {
    let (mut masks, mut length) = ([0; SHORT + 1], 1);
    while length <= SHORT {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

#[derive(Default)]
pub struct Vocabulary {
    /// The numbers of the short terms. Their keys are not in the table, so that it stays small. The common terms come
    /// early, and so lie close together in `keys`.
    short: HashTable<u32>,
    /// Each term's key, at its number. It is 0 for a long term.
    keys: Vec<u128>,
    long: FxHashMap<CompactString, u32>,
    /// Each term, at its number.
    pub terms: TermList,
}

impl Vocabulary {
    /// The number of the term at `place` in `piece`. A new term gets the next number.
    #[inline(always)]
    pub fn number(&mut self, piece: &Folded, place: Range<usize>) -> u32 {
        let text = piece.text();
        let Some(filled) = FILLED.get(place.len()) else { return self.long_number(&text[place]) };
        let bytes = text.as_bytes()[place.start..].first_chunk().expect("a folded text ends with spaces");
        let key = u128::from_le_bytes(*bytes) & filled;
        match self.short.find(FxBuildHasher.hash_one(key), |&number| self.keys[number as usize] == key) {
            Some(&number) => number,
            None => self.add_short(key, &text[place]),
        }
    }

    /// Forgets all terms, and keeps the tables' memory.
    pub fn clear(&mut self) {
        self.short.clear();
        self.keys.clear();
        self.long.clear();
        self.terms.clear();
    }

    #[inline(never)]
    fn add_short(&mut self, key: u128, term: &str) -> u32 {
        let number = self.terms.push(term);
        self.keys.push(key);
        let hash = |&number: &u32| FxBuildHasher.hash_one(self.keys[number as usize]);
        self.short.insert_unique(hash(&number), number, hash);
        number
    }

    #[inline(never)]
    fn long_number(&mut self, term: &str) -> u32 {
        let term = &term[..term.floor_char_boundary(LONGEST_TERM)];
        *self.long.entry(term.into()).or_insert_with(|| {
            self.keys.push(0);
            self.terms.push(term)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Folded, Vocabulary};

    #[test]
    fn a_term_of_any_length_keeps_its_number_wherever_it_stands() {
        let (mut vocabulary, mut piece) = (Vocabulary::default(), Folded::default());
        for length in (1..=40).chain(1..=50) {
            piece.set(&format!("{0} {0}", "a".repeat(length)));
            let mut numbers = Vec::new();
            piece.each_term(|place| numbers.push(vocabulary.number(&piece, place) as usize));
            assert_eq!(numbers, [length.min(40) - 1; 2]);
        }
    }
}
