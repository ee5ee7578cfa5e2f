//! A page's prose, sentence by sentence. A heading, an item of a list and a row of a table each start a new one.

use std::ops::Range;

use crate::diagnostic::line_ends;
use crate::page::Parsed;

#[derive(Clone, Debug)]
pub struct Sentence {
    pub span: Range<usize>,
    /// The index of its first line among the page's prose.
    pub line: usize,
}

/// In the order of their offsets.
pub fn of(page: &Parsed) -> Vec<Sentence> {
    let text = &page.source.text;
    let mut paragraphs: Vec<Sentence> = Vec::new();
    for (line, span) in page.prose.iter().enumerate() {
        let goes_on = |last: &&mut Sentence| {
            let gap = text.get(last.span.end..span.start);
            gap.is_some_and(|gap| {
                gap.len() < 100 && line_ends(gap) == 1 && gap.trim_matches(['>', ' ', '\t', '\r', '\n']).is_empty()
            }) && !text[last.span.clone()].starts_with(['#', '|'])
                && !["- ", "* ", "|", "#", "=== ", "!!! ", "<"].iter().any(|sign| text[span.clone()].starts_with(sign))
        };
        match paragraphs.last_mut().filter(goes_on) {
            Some(last) => last.span.end = span.end,
            None => paragraphs.push(Sentence { span: span.clone(), line }),
        }
    }
    let mut sentences = Vec::new();
    for Sentence { span, line } in paragraphs {
        let paragraph = &text[span.clone()];
        let is_end = |at: &usize| {
            let next = paragraph[*at..].trim_start();
            next.len() < paragraph.len() - at && next.starts_with(char::is_uppercase) && !paragraph.starts_with('|')
        };
        let ends =
            paragraph.match_indices(['.', '?', '!']).map(|(at, _)| at + 1).filter(is_end).map(|at| span.start + at);
        let mut start = span.start;
        for end in ends.chain([span.end]) {
            sentences.push(Sentence { span: start..end, line });
            start = end;
        }
    }
    sentences.sort_by_key(|sentence| sentence.span.start);
    sentences
}
