//! Writes lines of output into a page, so that the page's format reads them as text.

use std::ops::Range;

use super::lines::{end_of_line, newline};
use super::{Edit, Fence, Format, Source, held, looks_like_directive};
use crate::config::Config;
use crate::diagnostic::line_ends;
use crate::markdown::{Layout, Syntax};

/// This is enough to keep a line from closing a fence, and also from holding a prompt.
pub const INDENT: &str = "    ";

/// A command's output, and where it stands.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    /// It is all of its block.
    Whole(&'a [String]),
    /// It shares its block with commands or remarks. The function tells whether a line would be read as a command.
    Part(&'a [String], &'a dyn Fn(&str) -> bool),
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
    pub fn replace(&self, fence: &Fence, lines: Range<usize>, output: Output) -> Vec<Edit> {
        let (text, layout) = (&self.source.text, fence.layout.as_deref());
        let mut output = self.harmless(layout, output);
        let mut start = match (lines.start.checked_sub(1), layout) {
            (Some(before), _) => fence.lines[before].span.end,
            (None, Some(layout)) => fence.lines.first().map_or(layout.content_start, |first| first.span.start),
            (None, None) => end_of_line(text, fence.open.end).end,
        };
        let end = fence.lines[lines.clone()].last().map_or(start, |last| last.span.end);
        let mut edits = Vec::new();
        let empties = output.is_empty() && lines.end == fence.lines.len();
        match layout.filter(|_| lines.start == 0) {
            Some(layout) if layout.syntax == Syntax::Literal && empties => {
                return self.without_literal(fence, layout);
            }
            Some(layout) if layout.syntax == Syntax::Directive && layout.is_rst && empties => {
                start = layout.content_start;
                // `code` must have content, and `code-block` need not.
                if text[fence.open.clone()].trim_end_matches([':', ' ']).ends_with(" code") {
                    edits.push((fence.open.clone(), ".. code-block::".to_owned()));
                }
            }
            Some(layout) if layout.syntax == Syntax::Directive && self.needs_gap(layout, start, &output) => {
                output.insert(0, String::new());
            }
            _ => {}
        }
        if let Some((signs, close)) = self.longer_signs(fence, &output).zip(fence.close.clone()) {
            edits.extend([(fence.open.clone(), signs.clone()), (close, signs)]);
        }
        // The last line of a file may lack its line end.
        let newline = newline(text, fence.lines.first().map_or(fence.open.end, |first| first.span.start));
        let is_in_line = !output.is_empty() && !text[..start].ends_with(['\n', '\r']);
        let output = self.config.dialect.escape(self.source, fence.open.start, output);
        edits.push((
            start..end,
            [if is_in_line { newline } else { "" }, &joined(&fence.prefix, &output, newline)].concat(),
        ));
        edits
    }

    /// Adds an `output` block below a step, whose directive starts at `directive`. It goes before the last line end,
    /// which the page's last line may lack.
    pub fn add_output(&self, directive: usize, step: &Fence, output: &[String]) -> Edit {
        let text = &self.source.text;
        let (newline, signs) = (newline(text, step.open.end), &text[step.open.clone()]);
        let is_rst = step.layout.as_ref().is_some_and(|layout| layout.is_rst);
        let new = step.layout.as_deref().map(|step| Layout {
            syntax: Syntax::Directive,
            keeps_indentation: !is_rst,
            ..step.clone()
        });
        let output = self.harmless(new.as_ref(), Output::Whole(output));
        let margin = step.layout.as_ref().map_or(&step.prefix, |layout| &layout.margin);
        let at = end_of_line(text, step.close.as_ref().map_or(step.open.end, |close| close.end)).start;
        // A blank line would make a tight list loose. MkDocs would even end the list there.
        let is_tight = !is_rst && !margin.is_empty() && !is_set_apart(text, directive..at);
        let mut lines = Vec::from_iter((!is_tight).then(String::new));
        // So would a comment that is indented by less than four spaces. A directive beside its bullet is not such a
        // one.
        let lead = text[..directive].rsplit(['\n', '\r']).next().unwrap_or_default();
        let padding = if is_tight && lead != margin { INDENT.strip_prefix(margin.as_str()) } else { None };
        lines.push(padding.unwrap_or_default().to_owned() + &self.format_of(step).comment("output"));
        if is_rst {
            lines.extend(["", ".. code-block:: text", ""].map(String::from));
            lines.extend(output.iter().map(|line| if line.is_empty() { String::new() } else { format!("   {line}") }));
        } else {
            let signs = self.longer_signs(step, &output).unwrap_or_else(|| signs.to_owned());
            // Backticks could close a fence around the step, and colons hold code only in a directive.
            let opening = if signs.starts_with(':') {
                vec![format!("{signs}{{code-block}} text"), String::new()]
            } else {
                vec![format!("{signs}text")]
            };
            lines.extend(opening);
            lines.extend(self.config.dialect.escape(self.source, step.open.start, output));
            lines.push(signs);
        }
        let block = joined(margin, &lines, newline);
        (at..at, format!("{newline}{}", block.strip_suffix(newline).unwrap_or(&block)))
    }

    /// The span of an `output` block and its directive, if they stand where [`Self::add_output`] puts them.
    pub fn added_output(&self, step: &Fence, output: &Fence) -> Option<Range<usize>> {
        let start = end_of_line(&self.source.text, step.close.as_ref()?.end).start;
        let (between, comment) =
            (self.source.text.get(start..output.open.start)?, self.format_of(step).comment("output"));
        let is_space = [' ', '\t', '\r', '\n', '>'];
        (between.trim_matches(is_space) == comment.trim_matches(is_space)).then_some(start..output.close.as_ref()?.end)
    }

    fn format_of(&self, fence: &Fence) -> Format {
        fence.layout.as_ref().map_or(self.format, |layout| self.format.in_part(layout.is_rst))
    }

    /// The lines of output, with each indented that could be read as a command, a fence or a directive.
    fn harmless(&self, layout: Option<&Layout>, output: Output) -> Vec<String> {
        let (Output::Whole(lines) | Output::Part(lines, _)) = output;
        let is_whole = matches!(output, Output::Whole(_));
        let lines = held::in_layout(layout, lines, is_whole);
        let signs: &[&str] = match self.format {
            _ if layout.is_some_and(|layout| layout.syntax == Syntax::File) => &[],
            Format::Markdown | Format::Mdx => &["```", "~~~", "<!--"],
            Format::Myst => &["```", "~~~", "<!--", ":::"],
            Format::Rst => &[],
        };
        // Indenting every line that sets the edge of a block would only move that edge.
        let hides_directives = layout.is_some_and(|layout| {
            layout.is_fenced() || layout.is_rst && (!is_whole || lines.iter().any(|line| sets_edge(line)))
        });
        let is_misread = |line: &str| {
            signs.iter().any(|signs| line.trim_start().starts_with(signs))
                || hides_directives && looks_like_directive(line)
                || matches!(output, Output::Part(_, is_command) if is_command(line))
        };
        lines.iter().map(|line| if is_misread(line) { format!("{INDENT}{line}") } else { line.clone() }).collect()
    }

    /// Whether a blank line must part a directive's first line of content from its options.
    fn needs_gap(&self, layout: &Layout, start: usize, output: &[String]) -> bool {
        let is_like_option = |line: &String| line.trim_start().starts_with(':') || line.starts_with("---");
        let before = self.source.text[..start].trim_end_matches([' ', '\t', '>', '\n', '\r']);
        let has_gap = line_ends(&self.source.text[before.len()..start]) > 1;
        if layout.is_rst {
            start == layout.content_start
        } else {
            !has_gap && output.first().is_some_and(is_like_option)
        }
    }

    /// In MDX a line closes a fence however far it is indented, so the fence must be longer than any such line.
    fn longer_signs(&self, fence: &Fence, output: &[String]) -> Option<String> {
        let signs = Some(&self.source.text[fence.open.clone()]).filter(|_| self.format == Format::Mdx)?;
        let runs = output.iter().map(|line| line.trim()).filter(|line| line.starts_with(signs));
        let longest = runs.filter(|line| line.bytes().all(|byte| byte == signs.as_bytes()[0])).map(str::len).max()?;
        Some(signs[..1].repeat(longest + 1))
    }

    /// A block after `::` cannot be empty. It is removed, with its directive and with the colon that announces it.
    fn without_literal(&self, fence: &Fence, layout: &Layout) -> Vec<Edit> {
        let text = &self.source.text;
        let dots = text[..layout.spot.offset].rmatch_indices("..").map(|(at, _)| at);
        let directive = dots.into_iter().find(|at| looks_like_directive(&text[*at..])).unwrap_or(layout.spot.offset);
        let after = &text[end_of_line(text, directive).start..];
        let next = text.len() - after.trim_start_matches([' ', '\t', '\r', '\n', '>']).len();
        let before = &text[..fence.open.start];
        let kept =
            if before.ends_with(char::is_whitespace) { before.trim_end_matches(' ').len() } else { before.len() + 1 };
        let end = fence.close.as_ref().map_or(fence.open.end, |close| close.end);
        vec![(directive..next.min(layout.spot.offset), String::new()), (kept..end, String::new())]
    }
}

/// Whether a line of a block in reStructuredText stands at the block's edge, and is no directive.
pub fn sets_edge(line: &str) -> bool {
    !line.is_empty() && !line.starts_with(' ') && !looks_like_directive(line)
}

/// Whether there is a blank line above `span` and below it. The edge of the page counts as one.
fn is_set_apart(text: &str, span: Range<usize>) -> bool {
    let is_space = [' ', '\t', '>', '\n', '\r'];
    let (before, after) =
        (text[..span.start].trim_end_matches(is_space), text[span.end..].trim_start_matches(is_space));
    (before.is_empty() || line_ends(&text[before.len()..span.start]) > 1)
        && (after.is_empty() || line_ends(&text[span.end..text.len() - after.len()]) > 1)
}

fn joined(prefix: &str, lines: &[String], newline: &str) -> String {
    let line = |text: &String| format!("{}{text}{newline}", if text.is_empty() { prefix.trim_end() } else { prefix });
    lines.iter().map(line).collect()
}
