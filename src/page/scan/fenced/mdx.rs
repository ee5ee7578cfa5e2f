//! MDX's JSX tags, which stand around blocks without indenting them.

use std::sync::LazyLock;

use regex::Regex;

use crate::page::Block;
use crate::page::scan::line::Line;

/// A tag that is not closed within this many bytes is read as text.
const LONGEST_TAG: usize = 4096;

/// A tag at the start of some lines.
pub struct Tag {
    text: String,
    /// The index of the line that holds its `>`.
    pub last_line: usize,
    /// How many bytes of that line's text it takes.
    pub length: usize,
}

pub fn starts_tag(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || "/>".contains(c)))
}

pub fn tag(lines: &[Line]) -> Option<Tag> {
    let (mut text, mut quote, mut braces) = (String::new(), None, 0_usize);
    for (last_line, line) in lines.iter().enumerate() {
        if last_line > 0 && (line.text().starts_with("```") || braces == 0 && line.text().starts_with('<')) {
            break;
        }
        for (index, character) in line.text().char_indices() {
            text.push(character);
            match (character, quote) {
                _ if text.len() > LONGEST_TAG => return None,
                (_, Some(open)) => quote = quote.filter(|_| character != open),
                ('"' | '\'' | '`', _) => quote = Some(character),
                ('{', _) => braces += 1,
                ('}', _) => braces = braces.saturating_sub(1),
                ('>', _) if braces == 0 => return Some(Tag { text, last_line, length: index + 1 }),
                _ => {}
            }
        }
        text.push('\n');
    }
    None
}

impl Tag {
    /// The start or the end of a tab, or else the mark of something that a reader sees.
    pub fn block(&self) -> Block {
        static LABEL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\s(label|title|value)=\{?(?:"([^"]*)"|'([^']*)')"#).unwrap());
        let name = self.text.trim_start_matches(['<', '/']).split([' ', '\t', '\n', '>', '/']).next();
        if !matches!(name, Some("TabItem" | "Tab" | "Tabs.Tab")) || self.text.ends_with("/>") {
            return Block::Prose;
        }
        if self.text.starts_with("</") {
            return Block::TabEnd;
        }
        let label = LABEL.captures_iter(&self.text).min_by_key(|found| &found[1] == "value");
        let title = label.and_then(|found| found.get(2).or(found.get(3))).map_or("", |title| title.as_str());
        Block::TabStart { title: title.to_owned() }
    }
}
