//! A fence together with what its opening line says about how to show it.

use std::ops::{Range, RangeInclusive};

use super::attributes::Attributes;
use super::block::{Fence, FenceLine};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub fence: Fence,
    /// The caption, from `title="job.sh"`.
    pub title: Option<String>,
    /// The number of the first line, from `linenums="1"`.
    pub first_number: Option<usize>,
    /// The lines to mark, from `hl_lines="2 4-6"`. They are counted from 1.
    pub marked: Vec<RangeInclusive<usize>>,
    /// The `id` and `class`.
    pub attributes: Attributes,
}

impl Listing {
    /// `line` is the opening line up to the fence, and `info` is the rest of it.
    pub fn new(line: &str, open: Range<usize>, info: &str, lines: Vec<FenceLine>, close: Option<Range<usize>>) -> Self {
        let info = info.trim();
        let (word, options) = info.split_at(info.find([' ', '\t', '{', ',']).unwrap_or(info.len()));
        let (word, options) = if word.contains('=') { ("", info) } else { (word, options) };
        let mut options = Attributes::parse(options.trim_matches([' ', '\t', '{', '}', ',']));
        let classes = options.take("class").unwrap_or_default();
        let (language, classes) = match word.trim_start_matches('.') {
            "" => classes.split_once(' ').unwrap_or((&classes, "")),
            word => (word, classes.as_str()),
        };
        let mut attributes = Attributes::default();
        if let Some(id) = options.get("id") {
            attributes.set("id", id);
        }
        if !classes.is_empty() {
            attributes.set("class", classes);
        }
        Self {
            fence: Fence {
                language: language.to_lowercase(),
                title: options.get("title").map(str::to_owned),
                open,
                close,
                prefix: continuation(line),
                lines,
                layout: None,
            },
            title: options.take("title"),
            first_number: options.get("linenums").and_then(|value| value.split(' ').next()?.parse().ok()),
            marked: options.get("hl_lines").unwrap_or_default().split(' ').filter_map(line_range).collect(),
            attributes,
        }
    }
}

fn line_range(word: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

/// Returns the prefix for the lines after an opening line. A list marker becomes indentation. A `>` gets a space after
/// it, because it would otherwise take one from the content.
fn continuation(line: &str) -> String {
    let mut prefix = String::with_capacity(line.len());
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        prefix.push(if matches!(character, '>' | '\t') { character } else { ' ' });
        if character == '>' && !matches!(characters.peek(), Some(' ' | '\t' | '>')) {
            prefix.push(' ');
        }
    }
    prefix
}
