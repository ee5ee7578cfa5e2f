//! Writes lines of output into a page, so that the page's format reads them as text.

use std::ops::Range;

use super::lines::{end_of_line, newline};
use super::{Fence, Format, Source};
use crate::config::Config;

/// This is enough to keep a line from closing a fence, and also from holding a prompt.
pub const INDENT: &str = "    ";

/// A span of a text, and what takes its place.
pub type Edit = (Range<usize>, String);

pub fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut result, mut done) = (String::new(), 0);
    for (span, new) in edits {
        result.push_str(&text[done..span.start.max(done)]);
        result.push_str(&new);
        done = span.end.max(done);
    }
    result + &text[done..]
}

pub struct Writer<'a> {
    config: &'a Config,
    source: &'a Source,
    format: Format,
}

impl<'a> Writer<'a> {
    pub fn new(config: &'a Config, source: &'a Source) -> Self {
        Self { config, source, format: Format::of(config, &source.path) }
    }

    /// Puts `output` in place of some lines of a block.
    pub fn replace(&self, fence: &Fence, lines: Range<usize>, output: &[String]) -> Edit {
        let start = match lines.start.checked_sub(1) {
            Some(before) => fence.lines[before].span.end,
            None => end_of_line(&self.source.text, fence.open.end).end,
        };
        let end = fence.lines[lines].last().map_or(start, |last| last.span.end);
        (start..end, self.lines(fence, output))
    }

    /// Adds an `output` block below a step. It goes before the last line end, which the page's last line may lack.
    pub fn add_output(&self, step: &Fence, output: &[String]) -> Edit {
        let text = &self.source.text;
        let at = end_of_line(text, step.close.as_ref().map_or(step.open.end, |close| close.end)).start;
        let (prefix, newline, signs) = (&step.prefix, newline(text, step.open.end), &text[step.open.clone()]);
        let head = format!("{newline}{}{newline}{prefix}{}{newline}", prefix.trim_end(), self.format.comment("output"));
        (at..at, format!("{head}{prefix}{signs}text{newline}{}{prefix}{signs}", self.lines(step, output)))
    }

    /// The span of an `output` block and its directive, if they stand where [`Self::add_output`] puts them.
    pub fn added_output(&self, step: &Fence, output: &Fence) -> Option<Range<usize>> {
        let start = step.close.as_ref()?.end;
        let between = self.source.text.get(start..output.open.start)?;
        let is_space = [' ', '\t', '\r', '\n', '>'];
        let is_right_below = between.trim_matches(is_space) == self.format.comment("output").trim_matches(is_space);
        is_right_below.then_some(start..output.close.as_ref()?.end)
    }

    /// Whether a line of output must be indented, so that it is not read as a fence or a directive.
    pub fn would_misread(&self, line: &str) -> bool {
        ["```", "~~~", "<!--"].iter().any(|markup| line.trim_start().starts_with(markup))
    }

    fn lines(&self, fence: &Fence, output: &[String]) -> String {
        let newline = newline(&self.source.text, fence.open.end);
        let line = |text: &String| match text.as_str() {
            "" => format!("{}{newline}", fence.prefix.trim_end()),
            text => format!("{}{text}{newline}", fence.prefix),
        };
        self.config.dialect.escape(self.source, fence.open.start, output.to_vec()).iter().map(line).collect()
    }
}
