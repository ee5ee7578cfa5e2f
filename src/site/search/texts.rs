//! The texts that search results are quoted from.
//!
//! A few neighbouring pages share one file, because creating a file costs far more than writing a page's text into it.

use std::ops::Range;

use super::script::{DIRECTORY, push_list, script_of_json};
use crate::bytes::find_any;
use crate::site::Attachment;
use crate::site::page::Page;
use crate::site::text::Section;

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

/// One page's part of a file.
pub struct Entry<'a> {
    pub url: &'a str,
    pub title: &'a str,
    /// The titles of the sections above the page.
    pub trail: Vec<&'a str>,
    pub sections: &'a [Section],
}

pub fn file(number: usize, entries: &[Entry]) -> Attachment {
    script_of_json(&format!("texts/{number}.js"), |json| {
        let size = |entry: &Entry| entry.sections.iter().map(|section| section.text.len() + 128).sum::<usize>();
        json.reserve(entries.iter().map(|entry| size(entry).min(QUOTED_BYTES) + 512).sum());
        let start = json.len();
        push_list(entries, json, Entry::push);
        // Results show no line ends, so each control character becomes a space.
        json[start..].iter_mut().for_each(|byte| *byte = (*byte).max(b' '));
    })
}

impl Entry<'_> {
    fn push(&self, json: &mut Vec<u8>) {
        serde_json::to_writer(&mut *json, &(self.url, self.title, &self.trail)).expect("strings serialise");
        // The sections are a fourth item of that list.
        json.pop();
        json.push(b',');
        let mut left = QUOTED_BYTES;
        push_list(self.sections, json, |section, json| {
            let text = section.text.trim();
            let text = &text[..text.floor_char_boundary(left)];
            left -= text.len();
            push_list([section.id.as_str(), section.heading.trim(), text], json, push_quoted);
        });
        json.push(b']');
    }
}

/// Appends `text` as a JSON string, but leaves its control characters as they are.
fn push_quoted(text: &str, json: &mut Vec<u8>) {
    let mut rest = text.as_bytes();
    json.push(b'"');
    while let Some(at) = find_any(rest, *b"\"\\") {
        json.extend(&rest[..at]);
        json.extend([b'\\', rest[at]]);
        rest = &rest[at + 1..];
    }
    json.extend(rest);
    json.push(b'"');
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Entry;
    use crate::site::text::Section;

    #[test]
    fn a_file_holds_json_whatever_the_text_holds() {
        let section = |text: &str| Section { id: "a".into(), text: text.into(), ..Section::default() };
        let sections = [section("echo \"é\\n\"\n\u{1b}x"), section("")];
        let (_, file) = super::file(3, &[Entry { url: "u/", title: "T", trail: vec!["S"], sections: &sections }]);
        let list = file.strip_prefix(b"runbookSearchData(\"texts/3.js\",").unwrap().strip_suffix(b");\n").unwrap();
        let expected = json!([["u/", "T", ["S"], [["a", "", "echo \"é\\n\"  x"], ["a", "", ""]]]]);
        assert_eq!(serde_json::from_slice::<Value>(list).unwrap(), expected);
    }
}
