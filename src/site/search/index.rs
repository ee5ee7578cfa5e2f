//! Which pages hold each term.
//!
//! Each thread counts the terms of its own pages, so adding a page waits for no other thread and costs the same on a
//! site of any size. At the end, the threads' batches are merged and cut into shards.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use compact_str::CompactString;
use rayon::prelude::{IntoParallelIterator, ParallelBridge, ParallelIterator};
use serde_json::json;

use super::batch::{self, Batch, WEIGHTS};
use super::occurrences::Counter;
use super::script::{push_list, script, script_of_json};
use super::words::{self, Word};
use crate::diagnostic::Result;
use crate::site::text::Section;
use crate::site::{Attachment, lock};

const SHARD_BYTES: usize = 16 << 10;

pub struct Index {
    by_thread: Vec<Mutex<Counter>>,
    pages: AtomicUsize,
    /// For each page, how many other pages link to it.
    linked_from: Vec<AtomicU32>,
}

/// What is kept of a shard after it has been written.
struct Shard {
    number: usize,
    first_term: CompactString,
    hash: blake3::Hash,
    bytes: usize,
    words: Vec<Word>,
}

impl Index {
    pub fn new(pages: usize) -> Self {
        Self {
            by_thread: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
            pages: AtomicUsize::new(0),
            linked_from: (0..pages).map(|_| AtomicU32::new(0)).collect(),
        }
    }

    /// `linked` holds the number of the page that each of this page's links leads to.
    pub fn add(&self, page: usize, title: &str, sections: &[Section], linked: &[usize]) {
        let thread = rayon::current_thread_index().unwrap_or_default() % self.by_thread.len();
        lock(&self.by_thread[thread]).add(page as u32, title, sections);
        self.pages.fetch_add(1, Ordering::Relaxed);
        let mut others: Vec<usize> = linked.iter().copied().filter(|&other| other != page).collect();
        others.sort_unstable();
        others.dedup();
        for other in others {
            self.linked_from[other].fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Calls `write` with every file of the index but the texts, each as soon as it is made, so that they are never all in
    /// memory. `texts` holds the numbers of the pages in each file of texts.
    pub fn finish(self, texts: &[Range<usize>], write: impl Fn(Attachment) -> Result<()> + Sync) -> Result<()> {
        let by_thread: Vec<Counter> = self.by_thread.iter().map(|terms| std::mem::take(&mut *lock(terms))).collect();
        let batches: Vec<Batch> = by_thread.into_par_iter().flat_map_iter(Counter::into_batches).collect();
        let write_shard = |(number, mut shard): (usize, Batch)| {
            shard.sort_postings();
            let file = script_of_json(&format!("terms/{number}.js"), |json| push_shard(&shard, json));
            let first_term = shard.entries().next().map(|(term, _)| term.into()).unwrap_or_default();
            let (hash, bytes) = (blake3::hash(&file.1), file.1.len());
            let words = shard.entries().filter_map(|(term, postings)| Word::of(term, postings)).collect();
            write(file).map(|()| Shard { number, first_term, hash, bytes, words })
        };
        let mut shards: Vec<Shard> =
            batch::merged(&batches, SHARD_BYTES).enumerate().par_bridge().map(write_shard).collect::<Result<_>>()?;
        shards.sort_unstable_by_key(|shard| shard.number);
        let words = words::by_length(shards.iter().flat_map(|shard| &shard.words));

        let texts: String = texts.iter().map(|group| group.len().to_string()).collect();
        let mut digest = blake3::Hasher::new();
        digest.update(texts.as_bytes());
        for shard in &shards {
            digest.update(shard.hash.as_bytes());
        }
        let manifest = json!({
            "version": &digest.finalize().to_hex()[..8],
            "pages": self.pages.load(Ordering::Relaxed),
            "shards": Vec::from_iter(shards.iter().map(|shard| (&shard.first_term, shard.bytes))),
            "texts": texts,
            "links": self.link_digits(),
            "lengths": Vec::from_iter(words.keys()),
        });
        words.iter().try_for_each(|(length, lists)| write(script(&format!("words/{length}.js"), lists)))?;
        write(script("index.js", &manifest))
    }

    /// A digit for each page, on a logarithmic scale from 0 for no links to 9 for the most that any page has.
    fn link_digits(&self) -> String {
        let counts = || self.linked_from.iter().map(|count| f64::from(count.load(Ordering::Relaxed)));
        // On a site with hardly any links, one link must not count as much.
        let most = counts().fold(10.0, f64::max);
        counts().map(|count| char::from(b'0' + (9.0 * count.ln_1p() / most.ln_1p()).round() as u8)).collect()
    }
}

/// Appends a list of each term and its postings. A page's number is written as its distance from the page before, which
/// is shorter. No term holds a character that JSON escapes.
fn push_shard(shard: &Batch, json: &mut Vec<u8>) {
    json.reserve(SHARD_BYTES);
    push_list(shard.entries(), json, |(term, postings), json| {
        json.extend(b"[\"");
        json.extend(term.as_bytes());
        json.extend(b"\",");
        let mut before = 0;
        push_list(postings, json, |&posting, json| {
            serde_json::to_writer(json, &(posting - before)).expect("numbers serialise");
            before = posting / WEIGHTS * WEIGHTS;
        });
        json.push(b']');
    });
}

#[cfg(test)]
mod tests {
    use super::{Batch, WEIGHTS, push_shard};
    use crate::site::search::list::TermList;

    #[test]
    fn numbers_are_written_in_decimal() {
        let mut terms = TermList::default();
        terms.push("gpu");
        for number in (0..1200).chain([9_999, 10_000, 100_501, u32::MAX]) {
            let mut json = Vec::new();
            push_shard(&Batch::new(&terms, &[(number / WEIGHTS, vec![number % WEIGHTS])]), &mut json);
            assert_eq!(json, format!("[[\"gpu\",[{number}]]]").as_bytes());
        }
    }
}
