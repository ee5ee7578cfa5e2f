//! Reads the lines that define something for the whole page: a link, an abbreviation or a footnote.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::breaks::{indented_blocks, is_break};
use super::extensions::Extensions;
use super::line::{self, Line, TAB};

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

/// The label and the content of the footnote that `lines` start with.
pub fn footnote<'t>(lines: &[Line<'t>], extensions: &Extensions) -> Option<(&'t str, Vec<Line<'t>>)> {
    let Definition::Footnote { label } = parse(&lines[0], extensions)? else { return None };
    let is_next_note = |line: &Line| matches!(parse(line, extensions), Some(Definition::Footnote { .. }));
    let mut note = line::dedented(indented_blocks(lines, TAB, |line| is_break(line) || is_next_note(line)), TAB);
    note[0] = lines[0].content(label.len() + "[^]:".len());
    Some((label, note))
}

/// The links, abbreviations and footnotes that a page has defined.
#[derive(Default)]
pub struct Definitions {
    /// The URL and title for each label.
    links: HashMap<String, (String, String)>,
    pub abbreviations: BTreeMap<String, String>,
    pub footnotes: HashSet<String>,
}

impl Definitions {
    /// Notes the link or abbreviation that `lines` start with, and returns how many of them it took.
    pub fn read(&mut self, lines: &[Line], extensions: &Extensions) -> Option<usize> {
        let next = |used: usize| {
            lines.get(used).filter(|line| !line.is_blank() && line.held.is_none()).map(|line| line.text.trim_end())
        };
        match parse(&lines[0], extensions)? {
            Definition::Abbreviation { word, meaning } => {
                let below = next(1).filter(|_| meaning.is_empty() && !starts(&lines[1], extensions));
                self.abbreviations.insert(word.to_owned(), below.unwrap_or(meaning).to_owned());
                Some(1 + usize::from(below.is_some()))
            }
            Definition::Link { label, target } => {
                let (target, used) = if target.is_empty() { (next(1), 2) } else { (Some(target), 1) };
                let (url, title) = url_and_title(target?)?;
                let below = next(used).filter(|_| title.is_empty()).and_then(quoted);
                self.add_link(label, url, below.unwrap_or(title));
                Some(used + usize::from(below.is_some()))
            }
            Definition::Footnote { .. } => None,
        }
    }

    fn add_link(&mut self, label: &str, url: &str, title: &str) {
        self.links.insert(normalised(label), (url.to_owned(), title.to_owned()));
    }

    pub fn link(&self, label: &str) -> Option<&(String, String)> {
        self.links.get(&normalised(label))
    }
}

fn normalised(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
