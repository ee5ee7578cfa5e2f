//! Which pages hold each term.
//!
//! Each thread counts the terms of its own pages, so adding a page waits for no other thread and costs the same on a
//! site of any size. At the end, the terms of each page are turned into the pages of each term.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, IntoParallelRefMutIterator,
    ParallelIterator, ParallelSliceMut,
};
use serde_json::json;

use super::occurrences::{Counter, Entry, WEIGHTS};
use super::script::script;
use super::words;
use crate::diagnostic::Result;
use crate::site::text::Section;
use crate::site::{Attachment, lock};

const SHARD_BYTES: usize = 16 << 10;

pub struct Index {
    by_thread: Vec<Mutex<Counter>>,
    /// For each page, how many other pages link to it.
    linked_from: Vec<AtomicU32>,
}

impl Index {
    pub fn new(pages: usize) -> Self {
        Self {
            by_thread: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
            linked_from: (0..pages).map(|_| AtomicU32::new(0)).collect(),
        }
    }

    /// `linked` holds the number of the page that each of this page's links leads to.
    pub fn add(&self, page: usize, title: &str, sections: &[Section], linked: &[usize]) {
        let thread = rayon::current_thread_index().unwrap_or_default() % self.by_thread.len();
        lock(&self.by_thread[thread]).add(page as u32, title, sections);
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
        let pages: usize = by_thread.iter().map(|terms| terms.pages.len()).sum();
        let entries = merged(by_thread);
        let shards = shards(&entries);
        let write_shard = |(number, shard)| {
            let file = script(&format!("terms/{number}.js"), shard);
            let described = (blake3::hash(&file.1), file.1.len());
            write(file).map(|()| described)
        };
        let (written, words) = rayon::join(
            || shards.par_iter().enumerate().map(write_shard).collect::<Result<Vec<_>>>(),
            || words::by_length(&entries),
        );

        let texts: String = texts.iter().map(|group| group.len().to_string()).collect();
        let mut digest = blake3::Hasher::new();
        digest.update(texts.as_bytes());
        let mut list = Vec::new();
        for (shard, (hash, bytes)) in shards.iter().zip(written?) {
            digest.update(hash.as_bytes());
            list.push((&shard[0].0, bytes));
        }
        let manifest = json!({
            "version": &digest.finalize().to_hex()[..8],
            "pages": pages,
            "shards": list,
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

/// Joins the entries of all threads and sorts them by term. In each posting, the page's number is replaced with its
/// distance from the page before, which is shorter to write.
fn merged(by_thread: Vec<Counter>) -> Vec<Entry> {
    let by_thread: Vec<Vec<Entry>> = by_thread.into_par_iter().map(Counter::into_entries).collect();
    let mut entries = Vec::with_capacity(by_thread.iter().map(Vec::len).sum());
    by_thread.into_iter().for_each(|of_thread| entries.extend(of_thread));
    entries.par_sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
    entries.dedup_by(|(term, postings), (kept_term, kept)| {
        let is_same = term == kept_term;
        if is_same {
            kept.reserve_exact(postings.len());
            kept.append(postings);
        }
        is_same
    });
    entries.par_iter_mut().for_each(|(_, postings)| {
        // The postings are a few sorted runs, which the stable sort only has to merge.
        postings.sort();
        for at in (1..postings.len()).rev() {
            postings[at] -= postings[at - 1] / WEIGHTS * WEIGHTS;
        }
    });
    entries
}

fn shards(mut entries: &[Entry]) -> Vec<&[Entry]> {
    let mut shards = Vec::new();
    while !entries.is_empty() {
        let mut bytes = 0;
        let fits = |(term, postings): &&Entry| {
            bytes += term.len() + 8 + 4 * postings.len();
            bytes <= SHARD_BYTES
        };
        let (shard, later) = entries.split_at(entries.iter().take_while(fits).count().max(1));
        shards.push(shard);
        entries = later;
    }
    shards
}
