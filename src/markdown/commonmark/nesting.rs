//! Counts how deep a page nests, in the levels that its author sees.

use pulldown_cmark::{Event, TagEnd};

#[derive(Default)]
pub struct Nesting {
    /// Open quotes, list items, boxes and footnotes. A list and its item are one level, and a box is an item here.
    pub blocks: usize,
    /// Open emphasis, links and images.
    pub spans: usize,
}

impl Nesting {
    pub fn follow(&mut self, event: &Event) {
        let (tag, step) = match event {
            Event::Start(tag) => (tag.to_end(), 1),
            Event::End(tag) => (*tag, -1),
            _ => return,
        };
        let depth = match tag {
            TagEnd::BlockQuote(_) | TagEnd::Item | TagEnd::FootnoteDefinition => &mut self.blocks,
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => &mut self.spans,
            _ => return,
        };
        *depth = depth.saturating_add_signed(step);
    }
}
