//! Reads the lines that define something for the whole page: a link, an abbreviation or a footnote.

use super::breaks::is_break;
use super::extensions::Extensions;
use super::line::{self, Line, TAB};
use super::lists::indented_blocks;
use super::parser::{Flow, Parser};
use super::tree::{Part, Role};
use crate::diagnostic::Result;
use crate::markdown::node::{Element, Kind};

enum Definition<'t> {
    /// The target is empty if it is on the next line.
    Link {
        label: &'t str,
        target: &'t str,
    },
    Abbreviation {
        word: &'t str,
        meaning: &'t str,
    },
    Footnote {
        label: &'t str,
    },
}

fn parse<'t>(line: &Line<'t>, extensions: &Extensions) -> Option<Definition<'t>> {
    if line.indent >= TAB {
        return None;
    }
    if let Some(rest) = line.text.strip_prefix("*[").filter(|_| extensions.abbreviations) {
        let (word, rest) = rest.split_once(']')?;
        return Some(Definition::Abbreviation {
            word: word.trim(),
            meaning: rest.trim_start().strip_prefix(':')?.trim(),
        });
    }
    let (label, rest) = line.text.strip_prefix('[')?.split_once(']')?;
    let target = rest.strip_prefix(':').filter(|_| !label.contains('['))?.trim();
    match label.strip_prefix('^') {
        Some(label) => Some(Definition::Footnote { label }),
        None => url_and_title(target).map(|_| Definition::Link { label, target }),
    }
}

pub fn starts(line: &Line, extensions: &Extensions) -> bool {
    parse(line, extensions).is_some()
}

fn url_and_title(target: &str) -> Option<(&str, &str)> {
    let (url, title) = target.split_once([' ', '\t']).unwrap_or((target, ""));
    let title = if title.is_empty() { title } else { quoted(title)? };
    Some((url.trim_start_matches('<').trim_end_matches('>'), title))
}

fn quoted(title: &str) -> Option<&str> {
    [('"', '"'), ('\'', '\''), ('(', ')')]
        .into_iter()
        .find_map(|(open, close)| title.trim().strip_prefix(open)?.strip_suffix(close))
}

impl<'t> Parser<'t> {
    /// Notes the definition that `lines` start with, and returns how many of them it took.
    pub fn definition(&mut self, parent: &mut Vec<Part<'t>>, lines: &[Line<'t>]) -> Result<Option<usize>> {
        let next = |used: usize| {
            lines.get(used).filter(|line| !line.is_blank() && line.held.is_none()).map(|line| line.text.trim_end())
        };
        match parse(&lines[0], self.extensions) {
            None => Ok(None),
            Some(Definition::Abbreviation { word, meaning }) => {
                let below = next(1).filter(|_| meaning.is_empty() && !starts(&lines[1], self.extensions));
                self.definitions.abbreviations.insert(word.to_owned(), below.unwrap_or(meaning).to_owned());
                Ok(Some(1 + usize::from(below.is_some())))
            }
            Some(Definition::Link { label, target }) => {
                let (target, used) = if target.is_empty() { (next(1), 2) } else { (Some(target), 1) };
                let Some((url, title)) = target.and_then(url_and_title) else { return Ok(None) };
                let below = next(used).filter(|_| title.is_empty()).and_then(quoted);
                self.definitions.add_link(label, url, below.unwrap_or(title));
                Ok(Some(used + usize::from(below.is_some())))
            }
            Some(Definition::Footnote { label }) => {
                let is_next_note =
                    |line: &Line| matches!(parse(line, self.extensions), Some(Definition::Footnote { .. }));
                let used = indented_blocks(lines, TAB, |line| is_break(line) || is_next_note(line)).len();
                let mut note = line::dedented(&lines[..used], TAB);
                note[0] = lines[0].content(label.len() + "[^]:".len());
                let mut parts = Vec::new();
                self.blocks(&mut parts, &note, Flow::Blocks)?;
                self.definitions.footnotes.insert(label.to_owned());
                parent.push(Part::Container(Role::Element(Element::new(Kind::Footnote(label.to_owned()), 0)), parts));
                Ok(Some(used))
            }
        }
    }
}
