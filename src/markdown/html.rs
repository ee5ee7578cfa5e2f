//! The only tokeniser of HTML. It reads just enough to find the tags and comments in a page.

use std::ops::Range;

use super::limits::MOST_ATTRIBUTES;
use super::node::Node;
use crate::bytes::find_any;

/// The content of these elements is shown or run as it is written, so `<!--` inside them starts no comment.
const VERBATIM: [&str; 4] = ["script", "style", "textarea", "pre"];

/// Python-Markdown never wraps these elements in a paragraph.
const BLOCKS: &str = "address article aside blockquote body canvas center colgroup dd details div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html iframe legend li main map math menu nav \
    noscript object ol option output p pre progress script section style summary table tbody td textarea tfoot th \
    thead tr ul video";

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Text,
    /// The content of a script or style.
    Program,
    Comment,
    Start(Tag<'a>),
    End(&'a str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: Vec<Attribute<'a>>,
}

/// An attribute of a start tag. Its `span` counts from the tag's `<`.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub span: Range<usize>,
}

impl<'a> Tag<'a> {
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }

    pub fn is_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }
}

/// Returns whether `line` starts with the start or end tag of a block.
pub fn starts_block(line: &str) -> bool {
    let name = line.strip_prefix('<').and_then(|rest| rest.trim_start_matches('/').split([' ', '\t', '>', '/']).next());
    name.is_some_and(|name| BLOCKS.split(' ').any(|block| block.eq_ignore_ascii_case(name)))
}

/// Splits `html` into tokens, whose spans cover it.
pub fn tokens(html: &str) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut position = 0;
    let mut program: Option<&str> = None;
    // Knowing the last possible ends avoids searching to the end of the text again and again, which takes quadratic
    // time.
    let (last_bracket, last_comment_end) = (html.rfind('>'), html.rfind("-->"));
    std::iter::from_fn(move || {
        let rest = html.get(position..).filter(|rest| !rest.is_empty())?;
        let may_end = if rest.starts_with("<!--") { last_comment_end } else { last_bracket } > Some(position);
        let (token, length) = match program.take() {
            Some(name) => (Token::Program, find_end_tag(rest, name).unwrap_or(rest.len())),
            None => may_end.then(|| markup(rest)).flatten().unwrap_or_else(|| {
                (Token::Text, memchr::memchr(b'<', &rest.as_bytes()[1..]).map_or(rest.len(), |found| found + 1))
            }),
        };
        if let Token::Start(tag) = &token {
            program = tag.is_any(&["script", "style"]).then_some(tag.name);
        }
        position += length;
        Some((token, position - length..position))
    })
}

/// Adds a block of HTML, with a separate node for each comment. `place` turns a range of `html` into a span of the
/// page.
pub fn push_block(nodes: &mut Vec<Node>, html: &str, place: impl Fn(Range<usize>) -> Range<usize>) {
    let between = |span: Range<usize>| {
        let piece = Some(&html[span.clone()]).filter(|piece| !piece.trim().is_empty())?;
        Some(Node::Html { html: piece.to_owned().into(), offset: place(span).start })
    };
    let mut position = 0;
    for comment in comments(html) {
        nodes.extend(between(position..comment.start));
        position = comment.end;
        let span = place(comment.clone());
        nodes.push(Node::Comment { text: comment_text(&html[comment]), span });
    }
    nodes.extend(between(position..html.len()));
}

/// Returns the spans of the comments in `html`, delimiters included.
fn comments(html: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut verbatim: Option<&str> = None;
    for (token, span) in tokens(if html.contains("<!--") { html } else { "" }) {
        match (token, verbatim) {
            (Token::Comment, None) => found.push(span),
            (Token::Start(tag), None) if tag.is_any(&VERBATIM) => verbatim = Some(tag.name),
            (Token::End(name), Some(open)) if name.eq_ignore_ascii_case(open) => verbatim = None,
            _ => {}
        }
    }
    found
}

/// Returns what stands between the delimiters of a comment.
pub fn comment_text(comment: &str) -> String {
    comment.get(4..comment.len().saturating_sub(3)).unwrap_or_default().replace("\r\n", "\n")
}

fn find_end_tag(html: &str, name: &str) -> Option<usize> {
    let named = |start: &usize| html[start + 2..].get(..name.len()).is_some_and(|at| at.eq_ignore_ascii_case(name));
    html.match_indices("</").map(|(start, _)| start).find(named)
}

/// Returns the tag or comment that `html` starts with, and its length.
pub fn markup(html: &str) -> Option<(Token<'_>, usize)> {
    if html.starts_with("<!--") {
        return Some((Token::Comment, html[2..].find("-->")? + 5));
    }
    let mut attributes = Vec::new();
    let (name, length) = tag(html, |attribute| attributes.push(attribute))?;
    Some((if html.starts_with("</") { Token::End(name) } else { Token::Start(Tag { name, attributes }) }, length))
}

/// Returns the name and the length of the start or end tag that `html` starts with, and gives each attribute to `visit`.
/// A build reads every tag of every page, so this allocates nothing.
#[inline(always)]
pub fn tag<'a>(html: &'a str, mut visit: impl FnMut(Attribute<'a>)) -> Option<(&'a str, usize)> {
    let bytes = html.as_bytes();
    let start = 1 + usize::from(html.strip_prefix('<')?.starts_with('/'));
    let mut at = end_of(bytes, start, |byte| byte.is_ascii_alphanumeric() || byte == b'-')?;
    let name = bytes[start].is_ascii_alphabetic().then(|| &html[start..at])?;
    if !is_gap(bytes[at]) {
        return (bytes[at] == b'>').then_some((name, at + 1));
    }
    for _ in 0..MOST_ATTRIBUTES {
        let start = end_of(bytes, at, is_gap)?;
        if bytes[start] == b'>' {
            return Some((name, start + 1));
        }
        at = end_of(bytes, start, |byte| byte > b'>' || !is_gap(byte) && !matches!(byte, b'<'..=b'>'))?;
        let (name, mut value) = (&html[start..at], "");
        let sign = end_of(bytes, at, |byte| byte.is_ascii_whitespace())?;
        if bytes[sign] == b'=' {
            (value, at) = value_at(html, end_of(bytes, sign + 1, |byte| byte.is_ascii_whitespace())?)?;
        } else if name.is_empty() {
            return None;
        }
        visit(Attribute { name, value, span: start..at });
    }
    None
}

/// Returns the value of an attribute without its quotes, and where it ends.
#[inline(always)]
fn value_at(html: &str, start: usize) -> Option<(&str, usize)> {
    let bytes = html.as_bytes();
    if let quote @ (b'"' | b'\'') = bytes[start] {
        let end = start + 1 + find_any(&bytes[start + 1..], [quote])?;
        return Some((&html[start + 1..end], end + 1));
    }
    let end = end_of(bytes, start, |byte| !byte.is_ascii_whitespace() && byte != b'<' && byte != b'>')?;
    Some((&html[start..end], end))
}

#[inline(always)]
fn end_of(bytes: &[u8], start: usize, goes_on: impl Fn(u8) -> bool) -> Option<usize> {
    Some(start + bytes[start..].iter().position(|byte| !goes_on(*byte))?)
}

fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'/'
}
