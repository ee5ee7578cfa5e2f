//! A batch: terms in alphabetical order, each with its postings. Each thread makes a batch of every few hundred pages.
//! At the end they are all merged, and cut into the batches that are written as shards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use super::list::TermList;

/// Every weight is below this. A *posting* is a page's number times this, plus a term's weight on that page.
pub const WEIGHTS: u32 = 32;

/// A page's number and terms. A term is stored as its number times [`WEIGHTS`], plus its weight.
pub type PageTerms = (u32, Vec<u32>);

#[derive(Default)]
pub struct Batch {
    terms: TermList,
    postings: Vec<u32>,
    /// Where each term's postings end.
    ends: Vec<u32>,
}

impl Batch {
    /// `terms` holds each term at its number.
    pub fn new(terms: &TermList, pages: &[PageTerms]) -> Self {
        // This first counts each term's postings, and then holds the place of its next one.
        let mut places = vec![0_u32; terms.len()];
        for term in pages.iter().flat_map(|(_, terms)| terms) {
            places[(term / WEIGHTS) as usize] += 1;
        }
        let (mut sorted, mut ends, mut total) = (TermList::as_large_as(terms), Vec::with_capacity(terms.len()), 0);
        for number in alphabetical(terms) {
            sorted.push(terms.get(number));
            total += std::mem::replace(&mut places[number], total);
            ends.push(total);
        }
        let mut postings = vec![0; total as usize];
        for (page, terms) in pages {
            for term in terms {
                let place = &mut places[(term / WEIGHTS) as usize];
                postings[*place as usize] = page * WEIGHTS + term % WEIGHTS;
                *place += 1;
            }
        }
        Self { terms: sorted, postings, ends }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &[u32])> {
        (0..self.ends.len()).map(|index| (self.terms.get(index), &self.postings[self.places(index)]))
    }

    pub fn sort_postings(&mut self) {
        for index in 0..self.ends.len() {
            let places = self.places(index);
            // The postings are a few sorted runs, which the stable sort only has to merge.
            self.postings[places].sort();
        }
    }

    fn places(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize
    }
}

/// The terms' indexes. Sorting plain numbers is several times faster than sorting texts, so each index takes the place
/// of the last bytes of its term's key.
fn alphabetical(terms: &TermList) -> impl Iterator<Item = usize> {
    let (index_of, start_of) = (|key: u128| key as u32 as usize, |key: u128| key >> u32::BITS);
    let mut keys = Vec::from_iter((0..terms.len()).map(|at| start_of(terms.sort_key(at)) << u32::BITS | at as u128));
    keys.sort_unstable();
    for same_start in keys.chunk_by_mut(|&left, &right| start_of(left) == start_of(right)) {
        same_start.sort_unstable_by_key(|&key| terms.get(index_of(key)));
    }
    keys.into_iter().map(index_of)
}

/// Merges `batches`, and cuts the result into shards of about `bytes` as a file. No shard is empty. Each term is in one
/// shard, with its postings from all batches in no order.
pub fn merged(batches: &[Batch], bytes: usize) -> impl Iterator<Item = Batch> + Send {
    let head = |batch: usize, index: usize| {
        let terms = &batches[batch].terms;
        (index < terms.len()).then(|| Reverse((terms.sort_key(index), terms.get(index), batch, index)))
    };
    let mut heads: BinaryHeap<_> = (0..batches.len()).filter_map(|batch| head(batch, 0)).collect();
    // The term that did not fit the last shard, and its postings.
    let (mut term, mut postings) = (None, Vec::<u32>::new());
    std::iter::from_fn(move || {
        let (mut shard, mut size) = (Batch { postings: Vec::with_capacity(bytes / 4), ..Batch::default() }, 0);
        loop {
            if let Some(term) = term {
                size += str::len(term) + 8 + 4 * postings.len();
                if size > bytes && !shard.ends.is_empty() {
                    return Some(shard);
                }
                shard.terms.push(term);
                shard.postings.append(&mut postings);
                shard.ends.push(shard.postings.len() as u32);
            }
            term = heads.peek().map(|Reverse((_, term, ..))| *term);
            if term.is_none() {
                return Some(shard).filter(|shard| !shard.ends.is_empty());
            }
            while let Some(mut first) = heads.peek_mut().filter(|first| Some(first.0.1) == term) {
                let Reverse((.., batch, index)) = *first;
                postings.extend(&batches[batch].postings[batches[batch].places(index)]);
                match head(batch, index + 1) {
                    Some(next) => *first = next,
                    None => drop(PeekMut::pop(first)),
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::collection::{btree_set, vec};
    use proptest::prelude::proptest;

    use super::{Batch, TermList, WEIGHTS, merged};

    proptest! {
        #[test]
        fn merging_gives_each_term_its_pages_however_they_were_batched(
            batches in vec(vec(btree_set("(aaaaaaaaaaa(aaaa)?)?[aé]{1,3}", 0..6), 0..4), 0..5),
            bytes in 1..200_usize,
        ) {
            let (mut expected, mut page, mut made) = (BTreeMap::<&str, Vec<u32>>::new(), 0, Vec::new());
            for pages in &batches {
                let (mut list, mut numbers, mut numbered) = (TermList::default(), BTreeMap::new(), Vec::new());
                for term in BTreeSet::from_iter(pages.iter().flatten()).into_iter().rev() {
                    numbers.insert(term, list.push(term));
                }
                for on_page in pages {
                    page += 1;
                    on_page.iter().for_each(|term| expected.entry(term).or_default().push(page * WEIGHTS + 7));
                    numbered.push((page, on_page.iter().map(|term| numbers[term] * WEIGHTS + 7).collect()));
                }
                made.push(Batch::new(&list, &numbered));
            }
            let mut shards = Vec::from_iter(merged(&made, bytes));
            shards.iter_mut().for_each(Batch::sort_postings);
            assert!(shards.iter().all(|shard| shard.entries().next().is_some()));
            let expected = expected.iter().map(|(term, postings)| (*term, &postings[..]));
            assert_eq!(Vec::from_iter(shards.iter().flat_map(Batch::entries)), Vec::from_iter(expected));
        }
    }
}
