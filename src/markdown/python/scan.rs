//! Cuts the page into lines, where one line stands for each fence, comment and block of HTML.

use std::ops::Range;

use super::line::{Line, TAB};
use super::parser::{Flow, Held, Parser};
use super::tree::{Part, Role};
use crate::diagnostic::Result;
use crate::markdown::html::{self, Tag, Token};
use crate::markdown::source::without_line_end;

/// With `markdown="1"`, these elements hold inline Markdown and no paragraphs.
const PHRASES: [&str; 15] =
    ["address", "dd", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "legend", "li", "p", "summary", "td", "th"];

impl<'t> Parser<'t> {
    pub fn page(&mut self) -> Result<Vec<Part<'t>>> {
        let lines = self.scan(0..self.text.as_str().len())?;
        let mut parts = Vec::new();
        self.more_blocks(&mut parts, &lines, Flow::Blocks)?;
        Ok(parts)
    }

    pub fn scan(&mut self, range: Range<usize>) -> Result<Vec<Line<'t>>> {
        let text = &self.text.as_str()[..range.end];
        let mut lines = Vec::new();
        let (mut position, mut line_end) = (range.start, 0);
        while position < range.end {
            let start = position;
            if line_end <= start {
                line_end =
                    memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(range.end, |found| start + found + 1);
            }
            let mut line = Line::new(without_line_end(&text[start..line_end]), start);
            let Some((part, end)) = self.lift(&line, start..range.end)? else {
                lines.push(line);
                position = line_end;
                continue;
            };
            // An indented comment must not end the list or box that its fence is in.
            let stands_apart = line.text.starts_with('<') && (line.indent == 0 || !line.text.starts_with("<!--"));
            let rest = text[end..].trim_start_matches([' ', '\t', '\r']);
            position = match rest.strip_prefix('\n') {
                _ if text[..end].ends_with('\n') => end,
                after => range.end - after.unwrap_or(rest).len(),
            };
            line.held = Some(self.held.len());
            self.held.push(Held { part: Some(part), range: start..end });
            if stands_apart {
                lines.extend([Line::default(), Line { indent: 0, ..line }, Line::default()]);
            } else {
                lines.push(line);
            }
        }
        Ok(lines)
    }

    /// Returns the fence, comment or HTML that starts on `line`, and where it ends.
    fn lift(&mut self, line: &Line, range: Range<usize>) -> Result<Option<(Part<'t>, usize)>> {
        if let Some(found) = self.fence_from(range.start).filter(|found| found.whole.start == range.start) {
            return Ok(Some((Part::Listing(Box::new(self.listing(found))), found.whole.end.min(range.end))));
        }
        let text = &self.text.as_str()[..range.end];
        if line.text.starts_with("<!--") {
            let end = self.comment_end(line.index..range.end);
            let is_block =
                |end: &usize| line.indent == 0 || text[*end..].lines().next().unwrap_or("").trim().is_empty();
            return Ok(end.filter(is_block).map(|end| (Part::Html(line.index..end), end)));
        }
        if line.indent >= TAB || !html::starts_block(line.text) {
            return Ok(None);
        }
        let Some((Token::Start(tag), length)) = html::markup(&text[line.index..]) else { return Ok(None) };
        let opening = line.index..line.index + length;
        let is_empty = tag.is_any(&["hr"]) || text[opening.clone()].ends_with("/>");
        let closing = if is_empty { opening.end..opening.end } else { self.end_tag(&tag, opening.end..range.end) };
        let parts = match tag.attribute("markdown").filter(|_| self.extensions.markdown_in_html) {
            Some(attribute) if attribute.value != "0" => {
                let typed = &text[opening.clone()];
                let start_tag = [typed[..attribute.span.start].trim_end(), &typed[attribute.span.end..]].concat();
                let is_phrase = attribute.value == "span" || (attribute.value != "block" && tag.is_any(&PHRASES));
                let mut parts = vec![Part::Markup(start_tag)];
                parts.push(Part::Container(Role::Group, self.inside(opening.end..closing.start, is_phrase)?));
                parts.push(Part::Markup(format!("</{}>\n", tag.name)));
                parts
            }
            _ => self.raw(opening.start..closing.end),
        };
        Ok(Some((Part::Container(Role::Group, parts), closing.end)))
    }

    fn inside(&mut self, range: Range<usize>, is_phrase: bool) -> Result<Vec<Part<'t>>> {
        self.nested(range.start, |parser| {
            let mut lines = parser.scan(range.clone())?;
            if is_phrase {
                lines.retain(|line| !line.is_blank());
                return Ok(vec![Part::Text(lines)]);
            }
            let mut parts = Vec::new();
            parser.more_blocks(&mut parts, &lines, Flow::Blocks)?;
            Ok(parts)
        })
    }

    /// Returns a block of HTML unchanged, except that the fences in it are still read as fences.
    fn raw(&self, mut range: Range<usize>) -> Vec<Part<'t>> {
        let mut parts = Vec::new();
        let later = &self.fences[self.fences.partition_point(|found| found.whole.start < range.start)..];
        for found in later.iter().take_while(|found| found.whole.end <= range.end) {
            parts.extend([Part::Html(range.start..found.whole.start), Part::Listing(Box::new(self.listing(found)))]);
            range.start = found.whole.end;
        }
        parts.extend([Part::Html(range), Part::Markup("\n".to_owned())]);
        parts
    }

    /// Returns the first fence that ends after `index`.
    fn fence_from(&self, index: usize) -> Option<&super::fences::Found> {
        self.fences.get(self.fences.partition_point(|found| found.whole.end <= index))
    }

    /// Returns the index of the first `needle` in `range` that is outside every fence.
    fn find(&self, needle: &str, mut range: Range<usize>) -> Option<usize> {
        loop {
            let index = range.start + self.text.as_str().get(range.clone())?.find(needle)?;
            match self.fence_from(index) {
                Some(found) if found.whole.start <= index => range.start = found.whole.end,
                _ => return Some(index),
            }
        }
    }

    fn comment_end(&mut self, range: Range<usize>) -> Option<usize> {
        if self.unclosed_comments.contains(&range.start) {
            return None;
        }
        let end = self.find("-->", range.start + 2..range.end).map(|index| index + 3);
        if end.is_none() {
            self.unclosed_comments = range;
        }
        end
    }

    /// Returns the end tag of the element whose content starts `range`, or else the end of `range`.
    fn end_tag(&mut self, element: &Tag, mut range: Range<usize>) -> Range<usize> {
        let text = &self.text.as_str()[..range.end];
        let mut depth = 0_usize;
        while let Some(index) = self.find("<", range.clone()) {
            range.start = index + 1;
            if text[index..].starts_with("<!--") {
                range.start = self.comment_end(index..range.end).unwrap_or(range.start);
                continue;
            }
            match html::markup(&text[index..]) {
                Some((Token::Start(tag), _)) if tag.is_any(&[element.name]) => depth += 1,
                Some((Token::End(name), length)) if element.is_any(&[name]) => match depth.checked_sub(1) {
                    Some(outer) => depth = outer,
                    None => return index..index + length,
                },
                _ => {}
            }
        }
        range.end..range.end
    }
}
