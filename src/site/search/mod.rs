//! The search index, which the browser reads piece by piece with no server behind it.
//!
//! `index.js` lists the shards by their first term, a shard lists the pages that hold each of its terms, and a page's
//! text is loaded only to show it as a result. They are scripts and not JSON so that they load from `file:` too.

mod index;
mod script;
mod terms;

use super::Attachment;
use super::text::Section;
pub use index::Index;
pub use script::FOLDER;
use script::script;

/// Text past this is found, but gives no excerpt.
const EXCERPTED_BYTES: usize = 100 << 10;

/// The number of the page whose text is at this path in the site.
pub fn page_number(path: &str) -> Option<usize> {
    path.strip_prefix(FOLDER)?.strip_prefix("pages/")?.strip_suffix(".js")?.parse().ok()
}

/// The path and content of the file that a result is shown from.
pub fn page_file(number: usize, url: &str, title: &str, trail: &[&str], sections: &[Section]) -> Attachment {
    let mut left = EXCERPTED_BYTES;
    let sections = sections.iter().map(|section| {
        let text = section.text.trim();
        let text = &text[..text.floor_char_boundary(left)];
        left -= text.len();
        [section.id.as_str(), section.heading.trim(), text]
    });
    script(&format!("pages/{number}.js"), &(url, title, trail, sections.collect::<Vec<_>>()))
}
