//! The site's words by length, among which the browser looks for a misspelt word.
//!
//! A word within two edits of another is at most two letters longer or shorter, so a query loads at most five lists.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::occurrences::{Entry, IN_HEADING, IN_TITLE, WEIGHTS};

/// The list for one length stops at this size. Only a site of thousands of pages loses its rarest words so.
const LIST_BYTES: usize = 40 << 10;

/// The words of titles or of very much use, those of headings or of much use on some page, and the rest. Spaces stand between the words.
pub type Lists = [String; 3];

/// Each list has its most common word first.
pub fn by_length(entries: &[Entry]) -> BTreeMap<usize, Lists> {
    let words = entries.iter().enumerate().filter(|(_, (term, _))| is_word(term));
    let mut words: Vec<_> = words.map(|(at, (_, postings))| (tier(postings), Reverse(postings.len()), at)).collect();
    words.sort_unstable();
    let mut by_length: BTreeMap<usize, Lists> = BTreeMap::new();
    for (tier, _, at) in words {
        let word = &entries[at].0;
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
    let digits = term.bytes().filter(u8::is_ascii_digit).count();
    let is_compound = term.bytes().any(|byte| byte.is_ascii_punctuation());
    !is_compound && digits <= 3 && term.chars().count() >= (2 * digits).max(2)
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
    use super::by_length;

    #[test]
    fn words_are_listed_by_length_then_prominence_then_number_of_pages() {
        let entries =
            [("--gres", vec![9]), ("12345", vec![1]), ("queue", vec![2]), ("quota", vec![2, 34]), ("slurm", vec![25])];
        let lists = by_length(&entries.map(|(term, postings)| (term.into(), postings)));
        assert_eq!(Vec::from_iter(lists), [(5, ["slurm", "", "quota queue"].map(String::from))]);
    }
}
