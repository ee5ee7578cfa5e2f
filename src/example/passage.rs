//! Lines of a block that the shell would read in one go, and the way back to their places in the page.

use std::ops::Range;

use crate::bash::{Line, Simple};
use crate::placeholder::masked;
use crate::scheduler::request::{Origin, Word};

/// One line of a block.
#[derive(Clone)]
pub struct Row<'a> {
    pub text: &'a str,
    /// The length of the prompt at its start.
    pub prompt: usize,
    pub origin: &'a Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A whole script for bash or sh.
    Script,
    /// A command after a prompt.
    Typed,
    /// Lines with no prompt, in a block with a shell's label.
    Labelled,
    /// Lines that may as well be output or prose.
    Unsure,
    /// The body of a here-document.
    Document,
}

pub struct Passage {
    pub kind: Kind,
    /// Without prompts. Each placeholder is one plain word.
    pub text: String,
    pub line: Line,
    /// The page shows an error below it.
    pub fails: bool,
    /// In a transcript, the first line of its output.
    pub output: Option<Word>,
    /// For each line, its offset in `text`, the length of its prompt, and its place.
    rows: Vec<(usize, usize, Origin)>,
}

impl<'a> Row<'a> {
    pub fn code(&self) -> &'a str {
        &self.text[self.prompt..]
    }

    pub fn as_word(&self) -> Word {
        let start = self.text.len() - self.text.trim_ascii_start().len();
        Word { text: self.text.to_owned(), span: self.origin.span(start..self.text.trim_ascii_end().len().max(start)) }
    }
}

impl Passage {
    pub fn scan(kind: Kind, rows: &[Row]) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for row in rows {
            text.extend((!starts.is_empty()).then_some('\n'));
            starts.push((text.len(), row.prompt, row.origin.clone()));
            text.push_str(&masked(row.code()));
        }
        Self { kind, line: Line::scan(&text), text, fails: false, output: None, rows: starts }
    }

    /// The index of the line that holds an offset of `text`.
    pub fn row_at(&self, offset: usize) -> usize {
        self.rows.partition_point(|(start, ..)| *start <= offset).saturating_sub(1)
    }

    /// The place in the page of some bytes of `text`.
    pub fn span(&self, bytes: Range<usize>) -> Range<usize> {
        let place = |offset: usize| {
            let (start, prompt, origin) = &self.rows[self.row_at(offset)];
            origin.span(offset - start + prompt..offset - start + prompt)
        };
        place(bytes.start).start..place(bytes.end).end
    }

    pub fn words(&self, command: &Simple) -> Vec<Word> {
        let words = command.words.iter().zip(&command.spans);
        words.map(|(text, span)| Word { text: text.clone(), span: self.span(span.clone()) }).collect()
    }

    /// The whole line of `text` around an offset.
    pub fn line_at(&self, offset: usize) -> &str {
        self.text[self.rows[self.row_at(offset)].0..].split('\n').next().unwrap_or_default()
    }

    pub fn is_comment(&self, offset: usize) -> bool {
        holds(&self.line.comments, offset)
    }

    /// True if the byte at `offset` is in no string, comment or here-document.
    pub fn is_bare(&self, offset: usize) -> bool {
        let is_unread = self.line.unclosed.as_ref().is_some_and(|sign| sign.start < offset && self.has_open_text());
        !is_unread && !self.is_comment(offset) && !holds(&self.line.documents, offset) && !self.is_quoted(offset)
    }

    /// True if a quote or a here-document is never closed.
    fn has_open_text(&self) -> bool {
        self.line.unclosed.as_ref().is_some_and(|sign| self.text[sign.clone()].contains(['"', '\'', '<']))
    }

    fn is_quoted(&self, offset: usize) -> bool {
        // A string that holds another is listed after it, so they are in the order of their ends.
        let later = &self.line.quoted[self.line.quoted.partition_point(|span| span.end <= offset)..];
        later.iter().take(16).any(|span| span.contains(&offset))
    }
}

/// `spans` are in order, and do not overlap.
fn holds(spans: &[Range<usize>], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|span| span.contains(&offset))
}
