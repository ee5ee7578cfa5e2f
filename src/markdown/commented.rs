//! What an HTML comment hides. A browser hides all of one, even where the page's parser has ended its block of HTML
//! earlier and has found code blocks in the rest.

use std::ops::Range;

use super::block::Block;

pub struct Commented(Vec<Range<usize>>);

impl Commented {
    /// Within a paragraph, `<!--` is shown as text unless the paragraph also ends the comment.
    pub fn of(source: &str, blocks: &[Block]) -> Self {
        let mut spans = Vec::new();
        let lines = |block: &Block| match block {
            Block::Fence(fence) | Block::Indented(fence) => {
                Some(fence.lines.first()?.span.start..fence.lines.last()?.span.end)
            }
            _ => None,
        };
        let mut code = Vec::from_iter(blocks.iter().filter_map(lines));
        code.sort_by_key(|span| span.start);
        for (start, _) in source.match_indices("<!--") {
            let before = source[..start].trim_end_matches([' ', '\t']);
            let starts_html = before.is_empty() || before.ends_with(['\n', '\r', '>']);
            if starts_html && !holds(&spans, start) && !holds(&code, start) {
                let Some(length) = source[start..].find("-->") else { break };
                spans.push(start..start + length);
            }
        }
        Self(spans)
    }

    pub fn take_out_code(source: &str, blocks: &mut Vec<Block>) {
        let hidden = Self::of(source, blocks);
        blocks.retain(
            |block| !matches!(block, Block::Fence(fence) | Block::Indented(fence) if hidden.hides(fence.open.start)),
        );
    }

    pub fn hides(&self, offset: usize) -> bool {
        holds(&self.0, offset)
    }
}

fn holds(spans: &[Range<usize>], offset: usize) -> bool {
    spans[..spans.partition_point(|span| span.start <= offset)].last().is_some_and(|span| offset < span.end)
}
