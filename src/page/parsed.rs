//! A page that has been read.

use std::ops::Range;

use super::lines::{end_of_line, newline};
use super::{Block, Fence, Format, Source, edited, markdown};
use crate::config::Config;
use crate::diagnostic::Result;

pub struct Parsed {
    pub source: Source,
    pub format: Format,
    pub blocks: Vec<Block>,
    pub inline_code: Vec<InlineCode>,
    /// The opening signs of each fence that is never closed.
    pub unclosed: Vec<Range<usize>>,
}

/// Code inside a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineCode {
    pub text: String,
    /// The text itself, if the page holds it as it is. Otherwise the span is empty, and marks the opening sign.
    pub span: Range<usize>,
}

impl Parsed {
    pub fn read(config: &Config, path: &str) -> Result<Self> {
        Self::of(config, Source::read(&config.root, path)?)
    }

    pub fn of(config: &Config, source: Source) -> Result<Self> {
        let format = Format::of(config, &source.path);
        let (blocks, inline_code, unclosed) = markdown::parse(&source, &config.dialect)?;
        Ok(Self { source, format, blocks, inline_code, unclosed })
    }

    /// Why no directive can be written for `fence`, if that is so.
    pub fn refuses_directive(&self, fence: &Fence) -> Option<&'static str> {
        (fence.open.is_empty()).then_some("it is indented code or comes from another file, and a step needs a fence")
    }

    /// The page's own text with a directive for each of these blocks.
    pub fn with_directives(&self, directives: &[(&Fence, &str)]) -> String {
        let text = self.source.own_text();
        // The comment takes the fence's place on its line, which may be that of a list's bullet.
        let edit = |(fence, words): &(&Fence, &str)| {
            let (at, comment) = (fence.open.start, self.format.comment(words));
            (at..at, format!("{comment}{}{}", newline(text, at), fence.prefix))
        };
        edited(text, directives.iter().map(edit).collect())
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
