//! The option that says which lines of a code block are emphasised, in each builder's form.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::lines::end_of_line;
use super::{Edit, Fence};
use crate::markdown::Syntax;

/// Each form has one group, which is its list of lines. The whole match can be removed from the page.
static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let attribute = r#"\b(?:hl_lines|emphasize-lines) *= *("[-0-9, ]+"|'[-0-9, ]+'|\[[-0-9, "']+\]|[-0-9]+)"#;
    let forms = [
        // Sphinx and MyST.
        r#"^[ \t>]*:?emphasize-lines:[ \t]*(["']?[-0-9, ]*[-0-9]["']?)[ \t]*(?:\r\n|\r|\n|\z)"#,
        // MkDocs, Hugo and MyST's attributes: alone in braces, after another attribute, or first.
        &format!(r" *\{{ *{attribute} *\}}|[ ,]+{attribute}|{attribute}[ ,]*"),
        // Docusaurus.
        r" *\{([0-9][-0-9, ]*)\}",
    ];
    Regex::new(&format!("(?imR){}", forms.join("|"))).unwrap()
});

pub struct Emphasis<'a> {
    /// The option, with what parts it from its neighbours.
    pub span: Range<usize>,
    list: regex::Match<'a>,
    /// Where the text starts that `list` was found in.
    base: usize,
    has_spaces_for_commas: bool,
}

impl<'a> Emphasis<'a> {
    pub fn of(text: &'a str, fence: &Fence) -> Option<Self> {
        let head = head(text, fence);
        let groups = OPTION.captures(text.get(head.clone())?)?;
        let (whole, list) = (groups.get(0)?, groups.iter().skip(1).flatten().next()?);
        Some(Self {
            span: head.start + whole.start()..head.start + whole.end(),
            list,
            base: head.start,
            has_spaces_for_commas: whole.as_str().to_lowercase().contains("hl_") && !list.as_str().starts_with('['),
        })
    }

    /// The edit that keeps the same lines emphasised. `moved` has the new index of each old line, and `count` is the
    /// new number of lines. The option is removed with its last line, because Sphinx and MkDocs refuse an empty one.
    pub fn follow(&self, moved: &[Option<usize>], count: usize) -> Option<Edit> {
        let old = self.lines(moved.len());
        let lines: BTreeSet<usize> = old.iter().filter_map(|line| moved[*line]).collect();
        if lines.len() == old.len() && lines == self.lines(count) {
            return None;
        }
        Some(if lines.is_empty() {
            (self.span.clone(), String::new())
        } else {
            (self.base + self.list.start()..self.base + self.list.end(), self.written(&lines))
        })
    }

    /// The indexes of the emphasised lines, in a block of `count` lines. Sphinx lets a range lack either end.
    fn lines(&self, count: usize) -> BTreeSet<usize> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            first.parse().unwrap_or(1_usize).saturating_sub(1)..last.parse().unwrap_or(count).min(count)
        };
        let items = self.list.as_str().split(|c: char| !c.is_ascii_digit() && c != '-');
        items.filter(|item| !item.is_empty()).flat_map(range).collect()
    }

    /// A list of these lines, in the style of the old one.
    fn written(&self, lines: &BTreeSet<usize>) -> String {
        let (old, numbers) = (self.list.as_str(), Vec::from_iter(lines.iter().map(|line| line + 1)));
        let item = |run: &[usize]| match run {
            [first, .., last] if old.starts_with('[') => format!("\"{first}-{last}\""),
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let items: Vec<String> =
            numbers.chunk_by(|one, next| old.contains('-') && one + 1 == *next).map(item).collect();
        let list = items.join(match () {
            () if self.has_spaces_for_commas => " ",
            () if old.contains(", ") => ", ",
            () => ",",
        });
        match old.chars().next() {
            Some('[') => format!("[{list}]"),
            Some(quote @ ('"' | '\'')) => format!("{quote}{list}{quote}"),
            _ if self.has_spaces_for_commas && items.len() > 1 => format!("\"{list}\""),
            _ => list,
        }
    }
}

/// The text that may hold a block's options. MyST also takes them from a line in braces above the block.
fn head(text: &str, fence: &Fence) -> Range<usize> {
    let end = match fence.layout.as_deref().map(|layout| (layout.syntax, layout.content_start)) {
        Some((Syntax::Literal | Syntax::Doctest, _)) => return 0..0,
        Some((Syntax::Directive, content_start)) => content_start,
        Some((Syntax::File, _)) => end_of_line(text, fence.close.as_ref().unwrap_or(&fence.open).end).end,
        Some((Syntax::Fenced, _)) | None => end_of_line(text, fence.open.end).start,
    };
    let before = text[..fence.open.start].trim_end_matches([' ', '\t', '>', '\r', '\n']);
    let above = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let has_attributes = before.ends_with('}') && before[above..].contains("emphasize-lines=");
    (if has_attributes { above } else { fence.open.end })..end
}
