//! Reads just enough of HTML's syntax to find the tags and comments in a page.

use std::ops::Range;

use super::limits::MOST_ATTRIBUTES;
use super::node::Node;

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
    let inside = html.strip_prefix('<')?;
    let named = inside.strip_prefix('/').unwrap_or(inside);
    let (name, mut rest) = named.split_at(named.find(|c: char| !c.is_ascii_alphanumeric() && c != '-')?);
    let ends_name = |c: char| c.is_ascii_whitespace() || c == '>' || c == '/';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !rest.starts_with(ends_name) {
        return None;
    }
    let mut attributes = Vec::new();
    for _ in 0..MOST_ATTRIBUTES {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '/');
        let start = html.len() - rest.len();
        if rest.starts_with('>') {
            let token = if inside.starts_with('/') { Token::End(name) } else { Token::Start(Tag { name, attributes }) };
            return Some((token, start + 1));
        }
        let (name, value, after) = attribute(rest)?;
        rest = after;
        attributes.push(Attribute { name, value, span: start..html.len() - rest.len() });
    }
    None
}

/// Returns the name and value that `text` starts with, and what follows them.
fn attribute(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| c.is_ascii_whitespace() || "=></".contains(c))?);
    let Some(value) = rest.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start) else {
        return (!name.is_empty()).then_some((name, "", rest));
    };
    let (value, rest) = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split_once(quote)?,
        _ => value.split_at(value.find(|c: char| c.is_ascii_whitespace() || c == '>' || c == '<')?),
    };
    Some((name, value, rest))
}
