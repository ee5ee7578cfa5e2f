//! Ties the results of an audit to what a page claims. Stored results hold these digests.

use blake3::Hasher;

use super::{Block, Fence, InlineCode};
use crate::markdown::Document;
use crate::markdown::node::{self, Node};

/// It covers the code blocks, the inline code and the tables. So an edit of plain prose keeps the results.
pub fn digest_of(document: &Document) -> String {
    let mut digest = Digest::default();
    for (index, node) in document.nodes.iter().enumerate() {
        match node {
            Node::Listing(listing) => digest.add_fence(&listing.fence),
            Node::IndentedCode { code, .. } => digest.add(code),
            Node::Html { html, .. } if html.contains("<td") => digest.add(html),
            Node::Open(_) if ["code", "td", "th"].iter().any(|name| node.opens(name)) => {
                digest.add(&node::plain_text(node::children(&document.nodes[index..])));
            }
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
        self.0.retain(|byte| *byte != b'\r');
        Hasher::new().update(&self.0).finalize().to_hex()[..16].to_owned()
    }
}
