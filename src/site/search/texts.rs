//! The texts that search results are quoted from.
//!
//! A few neighbouring pages share one file, because creating a file costs far more than writing a page's text into it.

use std::ops::Range;
use std::sync::Mutex;

use super::script::{DIRECTORY, script_of_json};
use crate::bytes::{self, below, repeated};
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
    path.strip_prefix(DIRECTORY)?.strip_prefix("texts/")?.strip_suffix(".js")?.parse().ok()
}

/// One page's part of a file, as JSON. `trail` holds the titles of the sections above the page.
pub fn entry(url: &str, title: &str, trail: &[&str], sections: &[Section]) -> Vec<u8> {
    let size: usize = sections.iter().map(|section| section.text.len() + 128).sum();
    let mut json = Vec::with_capacity(size.min(QUOTED_BYTES) + 1024);
    serde_json::to_writer(&mut json, &(url, title, trail)).expect("strings serialise");
    // The sections are a fourth item of that list.
    json.pop();
    json.extend(b",[");
    let mut left = QUOTED_BYTES;
    for (index, section) in sections.iter().enumerate() {
        let text = section.text.trim();
        let text = &text[..text.floor_char_boundary(left)];
        left -= text.len();
        json.extend(if index == 0 { &b"["[..] } else { b",[" });
        for (part, end) in [(section.id.as_str(), b','), (section.heading.trim(), b','), (text, b']')] {
            push_on_one_line(part, &mut json);
            json.push(end);
        }
    }
    json.extend(b"]]");
    json
}

/// Appends `text` as a JSON string with a space for each control character, since results show no line ends.
fn push_on_one_line(text: &str, json: &mut Vec<u8>) {
    let is_special = |word| below(word, b' ') | below(word ^ repeated(b'"'), 1) | below(word ^ repeated(b'\\'), 1);
    let mut rest = text.as_bytes();
    json.push(b'"');
    while let Some(at) = bytes::find(rest, is_special) {
        json.extend(&rest[..at]);
        match rest[at] {
            sign @ (b'"' | b'\\') => json.extend([b'\\', sign]),
            _ => json.push(b' '),
        }
        rest = &rest[at + 1..];
    }
    json.extend(rest);
    json.push(b'"');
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::site::text::Section;

    #[test]
    fn an_entry_is_json_whatever_the_text_holds() {
        let section = |text: &str| Section { id: "a".into(), text: text.into(), ..Section::default() };
        let entry = super::entry("u/", "T", &["S"], &[section("echo \"é\\n\"\n\u{1b}x"), section("")]);
        let expected = json!(["u/", "T", ["S"], [["a", "", "echo \"é\\n\"  x"], ["a", "", ""]]]);
        assert_eq!(serde_json::from_slice::<Value>(&entry).unwrap(), expected);
    }
}
