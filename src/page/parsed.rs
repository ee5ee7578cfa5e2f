//! A page that has been read.

use std::ops::Range;

use super::lines::{end_of_line, newline};
use super::{Block, Edit, Fence, Format, InlineCode, Source, Table};

pub struct Parsed {
    pub source: Source,
    pub format: Format,
    pub blocks: Vec<Block>,
    pub inline_code: Vec<InlineCode>,
    /// The text outside code blocks and comments, line by line and with its mark-up.
    pub prose: Vec<Range<usize>>,
    /// For each heading, start of a tab and end of a tab among the blocks, how many lines of prose come before it.
    pub landmarks: Vec<usize>,
    pub tables: Vec<Table>,
    /// The opening signs of each fence that is never closed.
    pub unclosed: Vec<Range<usize>>,
    /// It changes with what the page claims about a cluster.
    pub digest: String,
}

impl Parsed {
    /// Why no directive can be written for `fence`, if that is so.
    pub fn refuses_directive(&self, fence: &Fence) -> Option<&'static str> {
        if fence.open.is_empty() {
            Some("it is indented code or comes from another file, and a step needs a fence")
        } else if !self.source.is_own(fence.open.start) {
            Some("it stands in an included file; adopt that file")
        } else {
            fence.layout.as_ref()?.refusal
        }
    }

    /// The page's own text with a directive for each of these blocks.
    pub fn with_directives(&self, directives: &[(&Fence, &str)]) -> String {
        self.source.edited(self.directive_edits(directives)).own_text().to_owned()
    }

    pub fn directive_edits(&self, directives: &[(&Fence, &str)]) -> Vec<Edit> {
        // The comment takes the block's place on its line, which may be that of a list's bullet.
        let edit = |(fence, words): &(&Fence, &str)| {
            let (at, prefix, is_rst) = match fence.layout.as_ref().map(|layout| &layout.spot) {
                Some(spot) => (spot.offset, &spot.prefix, spot.is_rst),
                None => (fence.open.start, &fence.prefix, false),
            };
            let (comment, newline) = (self.format.in_part(is_rst).comment(words), newline(&self.source.text, at));
            let gap = if is_rst { format!("{}{newline}", prefix.trim_end()) } else { String::new() };
            (at..at, format!("{comment}{newline}{gap}{prefix}"))
        };
        directives.iter().map(edit).collect()
    }

    /// The last paragraph before a block, and the block's opening line.
    pub fn lead(&self, fence: &Fence) -> &str {
        let text = &self.source.text;
        let ends = self.blocks.iter().filter_map(|block| match block {
            Block::Fence(other) => Some(other.close.as_ref()?.end),
            _ => None,
        });
        let start = ends.filter(|end| *end <= fence.open.start).max().unwrap_or(0);
        let lead = text.get(start..end_of_line(text, fence.open.end).start).unwrap_or_default();
        let is_blank = |line: &str| line.trim_matches([' ', '\t', '>', '\r', '\n']).is_empty();
        let lines = lead.split_inclusive('\n').rev();
        let gap = 1 + lines.clone().skip(1).take_while(|line| is_blank(line)).count();
        let in_lead = lines.enumerate().take_while(|(number, line)| *number < gap || !is_blank(line));
        &lead[lead.len() - in_lead.map(|(_, line)| line.len()).sum::<usize>()..]
    }
}
