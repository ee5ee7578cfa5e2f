//! The texts that search results are quoted from.
//!
//! A few neighbouring pages share one file, because creating a file costs far more than writing a page's text into it.

use std::ops::Range;
use std::sync::Mutex;

use super::script::{FOLDER, script_of_json};
use crate::site::page::Page;
use crate::site::text::Section;
use crate::site::{Attachment, lock};

/// `index.js` states each file's number of pages as one digit.
const MOST_PAGES: usize = 9;
/// A file takes no further page past this much source, because a reader loads the whole file for one result.
const MOST_SOURCE_BYTES: usize = 32 << 10;
/// Text past this on one page is found, but is not quoted.
const QUOTED_BYTES: usize = 100 << 10;

/// The numbers of the pages in each file.
pub fn groups(pages: &[Page]) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut bytes = 0;
    for (number, page) in pages.iter().enumerate() {
        bytes += page.facts.bytes;
        match groups.last_mut() {
            Some(last) if last.len() < MOST_PAGES && bytes <= MOST_SOURCE_BYTES => last.end += 1,
            _ => {
                groups.push(number..number + 1);
                bytes = page.facts.bytes;
            }
        }
    }
    groups
}

/// The number of the file at this path in the site.
pub fn file_number(path: &str) -> Option<usize> {
    path.strip_prefix(FOLDER)?.strip_prefix("texts/")?.strip_suffix(".js")?.parse().ok()
}

/// One page's part of a file, as JSON. `trail` holds the titles of the sections above the page.
pub fn entry(url: &str, title: &str, trail: &[&str], sections: &[Section]) -> Vec<u8> {
    let mut left = QUOTED_BYTES;
    let sections = sections.iter().map(|section| {
        let text = section.text.trim();
        let text = &text[..text.floor_char_boundary(left)];
        left -= text.len();
        [section.id.as_str(), section.heading.trim(), text]
    });
    let sections: Vec<_> = sections.collect();
    let mut json = Vec::with_capacity((QUOTED_BYTES - left) * 9 / 8 + 1024);
    serde_json::to_writer(&mut json, &(url, title, trail, sections)).expect("strings serialise");
    json
}

pub fn file(number: usize, entries: &[Vec<u8>]) -> Attachment {
    script_of_json(&format!("texts/{number}.js"), |json| {
        json.reserve(entries.iter().map(|entry| entry.len() + 1).sum::<usize>() + 8);
        for (index, entry) in entries.iter().enumerate() {
            json.push(if index == 0 { b'[' } else { b',' });
            json.extend(entry);
        }
        json.push(b']');
    })
}

/// Gathers entries, which come in any order, until their file is complete.
pub struct Gathering {
    groups: Vec<Range<usize>>,
    /// For each file, the entries so far. An entry that is still to come is empty.
    entries: Vec<Mutex<Vec<Vec<u8>>>>,
}

impl Gathering {
    pub fn new(groups: Vec<Range<usize>>) -> Self {
        Self { entries: groups.iter().map(|group| Mutex::new(vec![Vec::new(); group.len()])).collect(), groups }
    }

    /// Returns the page's file if this was the last entry that it lacked.
    pub fn add(&self, page: usize, entry: Vec<u8>) -> Option<Attachment> {
        let number = self.groups.partition_point(|group| group.end <= page);
        let mut entries = lock(&self.entries[number]);
        entries[page - self.groups[number].start] = entry;
        entries.iter().all(|entry| !entry.is_empty()).then(|| file(number, &std::mem::take(&mut *entries)))
    }
}
