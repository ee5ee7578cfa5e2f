//! The site's words by length, among which the browser looks for a misspelt word.
//!
//! A word within two edits of another is at most two letters longer or shorter, so a query loads at most five lists.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use compact_str::CompactString;

use super::batch::WEIGHTS;
use super::occurrences::{IN_HEADING, IN_TITLE};

/// The list for one length stops at this size. Only a site of thousands of pages loses its rarest words so.
const LIST_BYTES: usize = 40 << 10;

/// Three lists: the words of titles or of very much use, those of headings or of much use on some page, and the rest.
/// Spaces stand between the words.
pub type Lists = [String; 3];

pub struct Word {
    text: CompactString,
    /// Which of the [`Lists`] it belongs in.
    tier: usize,
    pages: usize,
}

impl Word {
    pub fn of(term: &str, postings: &[u32]) -> Option<Self> {
        is_word(term).then(|| Self { text: term.into(), tier: tier(postings), pages: postings.len() })
    }
}

/// Each list has its most common word first.
pub fn by_length<'a>(words: impl IntoIterator<Item = &'a Word>) -> BTreeMap<usize, Lists> {
    let mut words = Vec::from_iter(words);
    words.sort_by_key(|word| (word.tier, Reverse(word.pages)));
    let mut by_length: BTreeMap<usize, Lists> = BTreeMap::new();
    for &Word { text: ref word, tier, .. } in words {
        let lists = by_length.entry(word.chars().count()).or_default();
        if lists.iter().map(String::len).sum::<usize>() < LIST_BYTES {
            let gap = if lists[tier].is_empty() { "" } else { " " };
            lists[tier].extend([gap, word]);
        }
    }
    by_length
}

/// `hdf5` and `mpi4py` are words. Numbers, ids and compounds such as `--gres` are not.
fn is_word(term: &str) -> bool {
    if term.bytes().any(|byte| byte.is_ascii_punctuation()) {
        return false;
    }
    let digits = term.bytes().filter(u8::is_ascii_digit).count();
    digits <= 3 && term.chars().count() >= (2 * digits).max(2)
}

fn tier(postings: &[u32]) -> usize {
    match postings.iter().map(|posting| posting % WEIGHTS).max().unwrap_or(0) {
        weight if weight > IN_TITLE + 1 => 0,
        weight if weight > IN_HEADING => 1,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::{Word, by_length};

    #[test]
    fn words_are_listed_by_length_then_prominence_then_number_of_pages() {
        let entries =
            [("--gres", vec![9]), ("12345", vec![1]), ("queue", vec![2]), ("quota", vec![2, 34]), ("slurm", vec![25])];
        let words = entries.map(|(term, postings)| Word::of(term, &postings));
        let lists = by_length(words.iter().flatten());
        assert_eq!(Vec::from_iter(lists), [(5, ["slurm", "", "quota queue"].map(String::from))]);
    }
}
