//! Which pages hold each term.
//!
//! Each thread numbers the terms that it meets and notes those numbers page by page, so adding a page shares nothing
//! and costs the same on a site of any size. Only at the end is that turned round, into the pages of each term.

use std::sync::Mutex;

use compact_str::CompactString;
use rayon::prelude::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator, IntoParallelRefMutIterator,
    ParallelIterator, ParallelSliceMut,
};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::script::script;
use super::terms::each_term;
use crate::site::text::Section;
use crate::site::{Attachment, lock};

const SHARD_BYTES: usize = 16 << 10;
/// A posting is a page's number times this, plus the term's weight on that page.
const WEIGHTS: u32 = 32;

/// A term and its postings.
type Entry = (CompactString, Vec<u32>);

pub struct Index {
    by_thread: Vec<Mutex<Terms>>,
}

#[derive(Default)]
struct Terms {
    numbers: FxHashMap<CompactString, u32>,
    /// By a term's number, on the page in hand.
    occurrences: Vec<Occurrences>,
    /// Each page's number and terms: a term's number times [`WEIGHTS`], plus its weight.
    pages: Vec<(u32, Vec<u32>)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Occurrences {
    count: u32,
    in_heading: bool,
    in_title: bool,
}

impl Occurrences {
    /// Below [`WEIGHTS`]. Repeats count less and less, and least on a long page.
    fn weight(self, page_bytes: usize) -> u32 {
        let half_way = 1.5 + page_bytes as f32 / 8000.0;
        let repeats = 10.0 * self.count as f32 / (self.count as f32 + half_way);
        1 + repeats as u32 + 6 * u32::from(self.in_heading) + 14 * u32::from(self.in_title)
    }
}

impl Terms {
    fn add(&mut self, page: u32, title: &str, sections: &[Section]) {
        let mut found = Vec::new();
        self.note(title, &mut found, |term| term.in_title = true);
        for section in sections {
            self.note(&section.heading, &mut found, |term| term.in_heading = true);
            self.note(&section.text, &mut found, |term| term.count += 1);
        }
        let bytes = sections.iter().map(|section| section.text.len()).sum();
        let weighted =
            |&term: &u32| term * WEIGHTS + std::mem::take(&mut self.occurrences[term as usize]).weight(bytes);
        self.pages.push((page, found.iter().map(weighted).collect()));
    }

    /// Calls `occur` for each term of `text`, and adds those that are new on this page to `found`.
    fn note(&mut self, text: &str, found: &mut Vec<u32>, occur: impl Fn(&mut Occurrences)) {
        each_term(&text.to_lowercase(), |term| {
            let number = self.numbers.get(term).copied().unwrap_or_else(|| {
                let number = self.occurrences.len() as u32;
                self.numbers.insert(term.into(), number);
                self.occurrences.push(Occurrences::default());
                number
            });
            let occurrences = &mut self.occurrences[number as usize];
            if *occurrences == Occurrences::default() {
                found.push(number);
            }
            occur(occurrences);
        });
    }

    fn into_entries(self) -> Vec<Entry> {
        let mut entries = vec![Entry::default(); self.numbers.len()];
        for (term, number) in self.numbers {
            entries[number as usize].0 = term;
        }
        for (page, terms) in self.pages {
            for term in terms {
                entries[(term / WEIGHTS) as usize].1.push(page * WEIGHTS + term % WEIGHTS);
            }
        }
        entries
    }
}

impl Index {
    pub fn new() -> Self {
        Self { by_thread: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect() }
    }

    pub fn add(&self, page: usize, title: &str, sections: &[Section]) {
        let thread = rayon::current_thread_index().unwrap_or_default() % self.by_thread.len();
        lock(&self.by_thread[thread]).add(page as u32, title, sections);
    }

    /// The shards, and the list of them.
    pub fn into_files(self) -> Vec<Attachment> {
        let by_thread: Vec<Terms> = self.by_thread.iter().map(|terms| std::mem::take(&mut *lock(terms))).collect();
        let pages: usize = by_thread.iter().map(|terms| terms.pages.len()).sum();
        let entries = merged(by_thread);
        let shards = shards(&entries);
        let file = |(number, shard)| script(&format!("terms/{number}.js"), shard);
        let mut files: Vec<Attachment> = shards.par_iter().enumerate().map(file).collect();

        let mut digest = blake3::Hasher::new();
        let mut list = Vec::new();
        for (shard, (_, content)) in shards.iter().zip(&files) {
            digest.update(content);
            list.push((&shard[0].0, content.len()));
        }
        let version = &digest.finalize().to_hex()[..8];
        files.push(script("index.js", &json!({"version": version, "pages": pages, "shards": list})));
        files
    }
}

/// Sorted. In a posting, the page's number has become its distance from the page before, which is shorter to write.
fn merged(by_thread: Vec<Terms>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = by_thread.into_par_iter().flat_map_iter(Terms::into_entries).collect();
    entries.par_sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
    entries.dedup_by(|(term, postings), (kept_term, kept)| {
        let is_same = term == kept_term;
        if is_same {
            kept.append(postings);
        }
        is_same
    });
    entries.par_iter_mut().for_each(|(_, postings)| {
        // They are a few runs, each in order already, which the stable sort only has to merge.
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
