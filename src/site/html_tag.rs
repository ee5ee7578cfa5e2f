//! Reads one tag of a rendered page, as far as the search and the link check need.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::bytes::find_any;

/// Nothing between these starts and ends is text or a tag.
const OPAQUE: [(&str, &str); 3] = [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>")];

/// The attribute that keeps an element out of the search.
static EXCLUDE: LazyLock<Finder> = LazyLock::new(|| Finder::new("data-search-exclude"));

/// If this is false, no tag in `html` asks to be left out of the search. One test of a page is faster than one of each tag.
pub fn may_exclude(html: &str) -> bool {
    EXCLUDE.find(html.as_bytes()).is_some()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Heading,
    Code,
    Picture,
    /// An element that leaves a word whole, as in `<b>S</b>lurm`.
    Inline,
    Other,
}

impl Kind {
    fn of(name: &str) -> Self {
        match name.as_bytes() {
            [b'h', b'1'..=b'6'] => Self::Heading,
            b"pre" => Self::Code,
            b"svg" => Self::Picture,
            b"span" | b"code" | b"a" | b"strong" | b"em" | b"b" | b"i" | b"abbr" | b"mark" | b"sub" | b"sup"
            | b"kbd" => Self::Inline,
            _ => Self::Other,
        }
    }
}

pub struct Tag<'a> {
    pub name: &'a str,
    pub kind: Kind,
    attributes: &'a str,
    pub closes: bool,
}

impl<'a> Tag<'a> {
    /// Returns the tag or comment that `html` starts with, and what follows it.
    #[inline(always)]
    pub fn first(html: &'a str) -> Option<(Self, &'a str)> {
        let nothing = Self { name: "", kind: Kind::Other, attributes: "", closes: false };
        let next = *html.as_bytes().get(1)?;
        if matches!(next, b'!' | b's')
            && let Some((_, end)) = OPAQUE.iter().find(|(start, _)| html.starts_with(start))
        {
            return Some((nothing, html.split_once(end)?.1));
        }
        let closes = next == b'/';
        if !closes && !next.is_ascii_alphabetic() {
            return Some((nothing, &html[1..]));
        }
        let end = find_any(html.as_bytes(), *b">")?;
        let inside = &html[1 + usize::from(closes)..end];
        let (name, attributes) = inside.split_at(inside.bytes().take_while(u8::is_ascii_alphanumeric).count());
        Some((Self { name, kind: Kind::of(name), attributes, closes }, &html[end + 1..]))
    }

    /// Whether the element's content is no part of the page's text. `may_exclude` is [`may_exclude`] of the page.
    pub fn is_unread(&self, may_exclude: bool) -> bool {
        let is_marked =
            self.attributes.starts_with(" class=\"headerlink\"") || may_exclude && self::may_exclude(self.attributes);
        let is_empty = || self.attributes.ends_with('/') || matches!(self.name, "img" | "input" | "br" | "hr");
        (is_marked || self.kind == Kind::Picture) && !self.closes && !is_empty()
    }

    /// The id that a link can lead to, still escaped.
    pub fn anchor(&self) -> Option<&'a str> {
        if self.attributes.is_empty() {
            return None;
        }
        self.attribute("id").or_else(|| if self.name == "a" { self.attribute("name") } else { None })
    }

    #[inline(always)]
    fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut value = self.attributes;
        loop {
            let equals = find_any(value.as_bytes(), *b"=")?;
            let is_named = value.as_bytes()[..equals].ends_with(name.as_bytes())
                && value[..equals - name.len()].ends_with(char::is_whitespace);
            value = &value[equals + 1..];
            if is_named {
                break;
            }
        }
        match value.chars().next()? {
            quote @ ('"' | '\'') => value[1..].split(quote).next(),
            _ => value.split_whitespace().next(),
        }
    }
}
