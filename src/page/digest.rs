//! Ties the results of an audit to what a page claims. Stored results hold these digests.

use xxhash_rust::xxh3::xxh3_64;

use super::{Block, Fence, InlineCode};
use crate::markdown::Document;
use crate::markdown::node::{Element, Kind, Node};

/// True for prose that may hold a limit, a version or a path.
pub fn has_a_figure(text: &str) -> bool {
    // Without an early end, the compiler looks at many bytes at once.
    text.bytes().fold(false, |found, byte| found | matches!(byte, b'/'..=b'9'))
}

/// It covers the code blocks, the inline code, the tables, and prose with a figure. Other edits keep the results.
pub fn digest_of(document: &Document) -> String {
    // `depth` counts the open elements from the outermost code or cell on.
    let (mut digest, mut depth) = (Digest(Vec::with_capacity(document.source.text.len())), 0);
    for node in &document.nodes {
        match node {
            Node::Listing(listing) => digest.add_fence(&listing.fence),
            Node::IndentedCode { code, .. } => digest.add(code),
            Node::Html { html, .. } if html.contains("<td") => digest.add(html),
            Node::Open(Element { kind: Kind::Tag("code" | "td" | "th"), .. }) => depth += 1,
            Node::Open(_) if depth > 0 => depth += 1,
            Node::Close if depth > 0 => {
                depth -= 1;
                digest.add("");
            }
            Node::Text(text) | Node::Literal(text) if depth > 0 => digest.0.extend(text.as_bytes()),
            Node::Text(text) if has_a_figure(text) => digest.add(text),
            _ => {}
        }
    }
    digest.finish()
}

/// The same for a page that runbook does not render.
pub fn of_scan<'a>(blocks: &[Block], inline_code: &'a [InlineCode], cells: impl Iterator<Item = &'a str>) -> String {
    let mut digest = Digest::default();
    for block in blocks {
        if let Block::Fence(fence) | Block::Indented(fence) = block {
            digest.add_fence(fence);
        }
    }
    inline_code.iter().map(|code| code.text.as_str()).chain(cells).for_each(|text| digest.add(text));
    digest.finish()
}

/// Hashing is much faster in one piece than in many small ones.
#[derive(Default)]
struct Digest(Vec<u8>);

impl Digest {
    fn add(&mut self, text: &str) {
        self.0.extend(text.as_bytes());
        self.0.push(0);
    }

    fn add_fence(&mut self, fence: &Fence) {
        self.add(&fence.language);
        fence.lines.iter().for_each(|line| self.add(&line.text));
    }

    fn finish(mut self) -> String {
        if memchr::memchr(b'\r', &self.0).is_some() {
            self.0.retain(|byte| *byte != b'\r');
        }
        format!("{:016x}", xxh3_64(&self.0))
    }
}
