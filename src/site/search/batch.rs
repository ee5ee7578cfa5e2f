//! A batch: the terms of a few hundred pages in alphabetical order, each with its postings. All batches are merged
//! into the index at the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use compact_str::CompactString;

/// Every weight is below this. A *posting* is a page's number times this, plus a term's weight on that page.
pub const WEIGHTS: u32 = 32;

/// A term and its postings.
pub type Entry = (CompactString, Vec<u32>);

/// A page's number and terms. A term is stored as its number times [`WEIGHTS`], plus its weight.
pub type PageTerms = (u32, Vec<u32>);

/// Most terms are on one page only, so all share three allocations.
pub struct Batch {
    terms: String,
    postings: Vec<u32>,
    /// Where each term ends in `terms`, and where its postings end.
    ends: Vec<(u32, u32)>,
}

impl Batch {
    /// `terms` holds each term at its number.
    pub fn new(terms: &[CompactString], pages: &[PageTerms]) -> Self {
        // This first counts each term's postings, and then holds the place of its next one.
        let mut places = vec![0_u32; terms.len()];
        for term in pages.iter().flat_map(|(_, terms)| terms) {
            places[(term / WEIGHTS) as usize] += 1;
        }
        let mut sorted: Vec<(Key, usize)> = terms.iter().map(|term| Key::of(term)).zip(0..).collect();
        sorted.sort_unstable();
        let mut text = String::with_capacity(terms.iter().map(CompactString::len).sum());
        let (mut ends, mut total) = (Vec::with_capacity(terms.len()), 0);
        for (key, number) in sorted {
            text.push_str(key.term);
            total += std::mem::replace(&mut places[number], total);
            ends.push((text.len() as u32, total));
        }
        let mut postings = vec![0; total as usize];
        for (page, terms) in pages {
            for term in terms {
                let place = &mut places[(term / WEIGHTS) as usize];
                postings[*place as usize] = page * WEIGHTS + term % WEIGHTS;
                *place += 1;
            }
        }
        Self { terms: text, postings, ends }
    }

    fn get(&self, index: usize) -> Option<(&str, &[u32])> {
        let (start, end) = (index.checked_sub(1).map_or((0, 0), |before| self.ends[before]), self.ends.get(index)?);
        Some((&self.terms[start.0 as usize..end.0 as usize], &self.postings[start.1 as usize..end.1 as usize]))
    }
}

/// Sorts as its term does. Comparing the first bytes as one number decides nearly every case, and is much faster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    start: u128,
    term: &'a str,
}

impl<'a> Key<'a> {
    fn of(term: &'a str) -> Self {
        let mut start = [0; size_of::<u128>()];
        let length = term.len().min(start.len());
        start[..length].copy_from_slice(&term.as_bytes()[..length]);
        Self { start: u128::from_be_bytes(start), term }
    }
}

/// Each term once, in alphabetical order, with its postings from all batches in no order.
pub fn merged(batches: &[Batch]) -> impl Iterator<Item = Entry> + Send {
    let head = |batch: usize, index| batches[batch].get(index).map(|(term, _)| Reverse((Key::of(term), batch, index)));
    let mut heads: BinaryHeap<_> = (0..batches.len()).filter_map(|batch| head(batch, 0)).collect();
    std::iter::from_fn(move || {
        let (Reverse((key, ..)), mut postings) = (*heads.peek()?, Vec::new());
        while let Some(mut first) = heads.peek_mut().filter(|first| first.0.0 == key) {
            let Reverse((_, batch, index)) = *first;
            postings.extend(batches[batch].get(index)?.1);
            match head(batch, index + 1) {
                Some(next) => *first = next,
                None => drop(PeekMut::pop(first)),
            }
        }
        Some((key.term.into(), postings))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::collection::{btree_set, vec};
    use proptest::prelude::proptest;

    use super::{Batch, WEIGHTS, merged};

    proptest! {
        #[test]
        fn merging_gives_each_term_its_pages_however_they_were_batched(
            batches in vec(vec(btree_set("(aaaaaaaaaaaaaaa)?[aé]{1,3}", 0..6), 0..4), 0..5),
        ) {
            let (mut expected, mut page, mut made) = (BTreeMap::<&str, Vec<u32>>::new(), 0, Vec::new());
            for pages in &batches {
                let terms = Vec::from_iter(BTreeSet::from_iter(pages.iter().flatten()).into_iter().rev());
                let mut numbered = Vec::new();
                for on_page in pages {
                    page += 1;
                    on_page.iter().for_each(|term| expected.entry(term).or_default().push(page * WEIGHTS + 7));
                    let number = |term| terms.iter().position(|known| *known == term).unwrap() as u32;
                    numbered.push((page, on_page.iter().map(|term| number(term) * WEIGHTS + 7).collect()));
                }
                made.push(Batch::new(&Vec::from_iter(terms.iter().map(|&term| term.into())), &numbered));
            }
            let found = merged(&made).map(|(term, postings)| (term.to_string(), postings));
            let expected = expected.into_iter().map(|(term, postings)| (term.to_owned(), postings));
            assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
        }
    }
}
