//! The search index, which the browser reads piece by piece with no server behind it.
//!
//! `index.js` lists the shards by their first term, a shard lists the pages that hold each of its terms, and a page's
//! text is loaded only to show it as a result. They are scripts and not JSON so that they load from `file:` too.

mod terms;

use std::sync::Mutex;

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;

use super::lock;
use super::text::Section;
use crate::diagnostic::Result;

pub const FOLDER: &str = "assets/search/";
const SHARD_BYTES: usize = 16 << 10;
/// Text past this is found, but gives no excerpt.
const EXCERPTED_BYTES: usize = 100 << 10;
/// A posting is a page's number times this, plus the term's weight on that page.
const WEIGHTS: u32 = 32;

#[derive(Default)]
pub struct Index(Mutex<Terms>);

#[derive(Default)]
struct Terms {
    postings: FxHashMap<Box<str>, Vec<u32>>,
    pages: usize,
}

#[derive(Default)]
struct Occurrences {
    count: u32,
    in_heading: bool,
    in_title: bool,
}

impl Occurrences {
    /// Below [`WEIGHTS`]. Repeats count less and less, and least on a long page.
    fn weight(&self, page_bytes: usize) -> u32 {
        let half_way = 1.5 + page_bytes as f32 / 8000.0;
        let repeats = 10.0 * self.count as f32 / (self.count as f32 + half_way);
        1 + repeats as u32 + 6 * u32::from(self.in_heading) + 14 * u32::from(self.in_title)
    }
}

impl Index {
    /// Counts the terms of a page, and only then takes the lock to add them.
    pub fn add(&self, number: usize, title: &str, sections: &[Section]) {
        let title = title.to_lowercase();
        let lowered: Vec<_> =
            sections.iter().map(|section| (section.heading.to_lowercase(), section.text.to_lowercase())).collect();
        let bytes = lowered.iter().map(|(_, text)| text.len()).sum();
        let mut found: FxHashMap<&str, Occurrences> = FxHashMap::default();
        found.reserve(400);
        terms::each_term(&title, |term| found.entry(term).or_default().in_title = true);
        for (heading, text) in &lowered {
            terms::each_term(heading, |term| found.entry(term).or_default().in_heading = true);
            terms::each_term(text, |term| found.entry(term).or_default().count += 1);
        }

        let mut index = lock(&self.0);
        index.pages += 1;
        for (term, occurrences) in found {
            let posting = number as u32 * WEIGHTS + occurrences.weight(bytes);
            match index.postings.get_mut(term) {
                Some(postings) => postings.push(posting),
                None => drop(index.postings.insert(term.into(), vec![posting])),
            }
        }
    }

    /// Hands each file of the index to `write`, with its path in the site.
    pub fn finish(self, mut write: impl FnMut(&str, Vec<u8>) -> Result<()>) -> Result<()> {
        let Terms { postings, pages } = std::mem::take(&mut *lock(&self.0));
        let mut terms: Vec<_> = postings.into_iter().collect();
        terms.par_sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        for (_, postings) in &mut terms {
            postings.sort_unstable();
            // A page's number becomes its distance from the page before, which is shorter to write.
            for at in (1..postings.len()).rev() {
                postings[at] -= postings[at - 1] / WEIGHTS * WEIGHTS;
            }
        }

        let (mut shards, mut digest) = (Vec::new(), blake3::Hasher::new());
        let mut rest = terms.as_slice();
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |(term, postings): &&(Box<str>, Vec<u32>)| {
                bytes += term.len() + 8 + 4 * postings.len();
                bytes <= SHARD_BYTES
            };
            let (shard, later) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            let name = format!("terms/{}.js", shards.len());
            let file = script(&name, &shard);
            digest.update(&file);
            shards.push((&shard[0].0, file.len()));
            write(&format!("{FOLDER}{name}"), file)?;
            rest = later;
        }
        let version = &digest.finalize().to_hex()[..8];
        let list = json!({"version": version, "pages": pages, "shards": shards});
        write(&format!("{FOLDER}index.js"), script("index.js", &list))?;
        // Left to this thread, freeing a few hundred thousand terms would be the build's last tenth of a second.
        rayon::spawn(move || drop(terms));
        Ok(())
    }
}

/// The number of the page whose text is at this path in the site.
pub fn page_number(path: &str) -> Option<usize> {
    path.strip_prefix(FOLDER)?.strip_prefix("pages/")?.strip_suffix(".js")?.parse().ok()
}

/// The path and content of the file that a result is shown from.
pub fn page_file(number: usize, url: &str, title: &str, trail: &[&str], sections: &[Section]) -> (String, Vec<u8>) {
    let mut left = EXCERPTED_BYTES;
    let sections = sections.iter().map(|section| {
        let text = section.text.trim();
        let text = &text[..text.floor_char_boundary(left)];
        left -= text.len();
        [section.id.as_str(), section.heading.trim(), text]
    });
    let name = format!("pages/{number}.js");
    let file = script(&name, &(url, title, trail, sections.collect::<Vec<_>>()));
    (format!("{FOLDER}{name}"), file)
}

fn script(name: &str, data: &impl Serialize) -> Vec<u8> {
    let mut file = Vec::with_capacity(SHARD_BYTES);
    file.extend(format!("runbookSearchData(\"{name}\",").bytes());
    serde_json::to_writer(&mut file, data).expect("strings and numbers serialise");
    file.extend(b");\n");
    file
}
