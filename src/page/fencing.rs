//! Rewrites indented code as a fenced block, so that a directive can stand above it.

use std::mem::discriminant;
use std::ops::Range;

use super::lines::{appended, end_of_line, expand_tabs, line_at, margin, newline};
use super::{Block, Edit, Fence, FenceLine, INDENT, Parsed, Source};
use crate::config::Config;

/// How a page that has got fences was before.
pub struct Fencing {
    pub original: Source,
    /// For each new fence, the edit of the new text that brings the indented code back.
    undo: Vec<Edit>,
}

impl Fencing {
    /// The page with fences around these blocks of its own. A block keeps its form where the page's builder would not
    /// read a fence.
    pub fn of(config: &Config, page: &Parsed, blocks: &[&Fence]) -> Option<(Source, Self)> {
        let is_read = |(_, new): &Edit| config.dialect.nests_fences() || margin(new).is_empty();
        // In MyST, backticks would close a directive around the block.
        ["```", "~~~"].into_iter().find_map(|signs| {
            let edits = blocks.iter().filter_map(|block| fence_around(&page.source, block, signs)).filter(is_read);
            let edits = Some(Vec::from_iter(edits)).filter(|edits| !edits.is_empty())?;
            let new = Parsed::of(config, page.source.edited(edits.clone())).ok()?;
            shows_the_same(page, &new, edits.len()).then(|| (new.source, Self::undoing(&page.source, &edits)))
        })
    }

    fn undoing(source: &Source, edits: &[Edit]) -> Self {
        let (mut added, mut removed) = (0, 0);
        let undo = |(span, new): &Edit| {
            let start = span.start + added - removed;
            (added, removed) = (added + new.len(), removed + span.len());
            (start..start + new.len(), source.text[span.clone()].to_owned())
        };
        Self { original: source.alone(), undo: edits.iter().map(undo).collect() }
    }

    /// The edits that take away each new fence in which none of `others` falls.
    pub fn unused(&self, others: &[Range<usize>]) -> Vec<Edit> {
        let is_used = |span: &Range<usize>| others.iter().any(|other| span.contains(&other.start));
        self.undo.iter().filter(|(span, _)| !is_used(span)).cloned().collect()
    }

    /// How many lines the new fences have added above an offset of the new text.
    pub fn lines_above(&self, offset: usize) -> usize {
        2 * self.undo.partition_point(|(span, _)| span.end <= offset)
    }
}

fn fence_around(source: &Source, block: &Fence, signs: &str) -> Option<Edit> {
    let lines = &block.lines[..=block.lines.iter().rposition(|line| !line.text.trim().is_empty())?];
    let (text, first, last) = (&source.text, lines.first()?, lines.last()?);
    if !source.is_own(first.span.start) || lines.iter().any(|line| line.included) {
        return None;
    }
    let start = line_at(text, first.span.start);
    let (whole, own) = (expand_tabs(margin(&text[start.clone()]), 0, 4), expand_tabs(margin(&first.text), 0, 4));
    let prefix = whole.strip_suffix(&own)?.strip_suffix(INDENT)?;
    // Authors often indent more than they must, and a prompt has to start in the first column.
    let spaces = |line: &FenceLine| line.text.find(|c| c != ' ');
    let edge = lines.iter().filter_map(spaces).min()?;
    let code = lines.iter().map(|line| line.text.get(edge..).unwrap_or_default());
    // Python-Markdown has made spaces of the tabs, which a Makefile needs.
    if !lines.iter().zip(code.clone()).all(|(line, code)| text[line.span.clone()].trim_end().ends_with(code.trim_end()))
    {
        return None;
    }
    let rest = appended(code.chain([signs]), prefix, newline(text, start.start));
    Some((start.start..end_of_line(text, last.span.start).start, format!("{prefix}{signs}{rest}")))
}

fn shows_the_same(old: &Parsed, new: &Parsed, fences: usize) -> bool {
    let pairs = || old.blocks.iter().zip(&new.blocks);
    let is_same = |pair| match pair {
        (&Block::Indented(ref old) | &Block::Fence(ref old), &Block::Indented(ref new) | &Block::Fence(ref new)) => {
            old.text().trim_end().lines().map(str::trim_start).eq(new.text().trim_end().lines().map(str::trim_start))
        }
        (old, new) => discriminant::<Block>(old) == discriminant(new),
    };
    old.blocks.len() == new.blocks.len()
        && pairs().all(is_same)
        && pairs().filter(|pair| matches!(pair, (Block::Indented(_), Block::Fence(_)))).count() == fences
}
