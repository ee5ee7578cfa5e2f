//! Reads the anchors of a rendered page, and its text section by section. They are read from the HTML, so that raw
//! HTML, includes and real output count like everything else.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::bytes::{copy_until, find_any};

/// Nothing between these starts and ends is text or a tag.
const OPAQUE: [(&str, &str); 3] = [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>")];

/// The attribute that keeps an element out of the search.
static EXCLUDE: LazyLock<Finder> = LazyLock::new(|| Finder::new("data-search-exclude"));

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub id: String,
    pub heading: String,
    pub text: String,
    /// Where the code blocks are in `text`, in order.
    pub code: Vec<Range<usize>>,
}

#[derive(Debug, Default)]
pub struct PageText {
    pub anchors: Vec<String>,
    pub sections: Vec<Section>,
}

impl PageText {
    pub fn read(mut html: &str) -> Self {
        let mut page = Self::default();
        let mut section = Section::default();
        let (mut in_heading, mut code_start) = (false, None);
        // This is the name of the element being skipped, and how many elements of that name are open.
        let mut unread: Option<(&str, usize)> = None;
        let may_exclude = EXCLUDE.find(html.as_bytes()).is_some();
        loop {
            let target = if in_heading { &mut section.heading } else { &mut section.text };
            html = match unread {
                None => read_text(html, target),
                Some(_) => &html[find_any(html.as_bytes(), *b"<").unwrap_or(html.len())..],
            };
            let Some((tag, rest)) = Tag::first(html) else { break };
            html = rest;
            let id = tag.anchor();
            if let Some(id) = &id {
                page.anchors.push(id.clone());
            }
            match &mut unread {
                Some((name, open)) if *name == tag.name => {
                    *open = if tag.closes { *open - 1 } else { *open + 1 };
                    unread = unread.filter(|(_, open)| *open > 0);
                }
                Some(_) => {}
                None if tag.is_unread(may_exclude) => unread = Some((tag.name, 1)),
                None if tag.is_heading() => {
                    (in_heading, code_start) = (!tag.closes, None);
                    if in_heading {
                        let next = Section {
                            id: id.unwrap_or_default(),
                            text: String::with_capacity(2 << 10),
                            ..Section::default()
                        };
                        page.finish(std::mem::replace(&mut section, next));
                    }
                }
                None if tag.name == "pre" => {
                    section.text.push(' ');
                    section.code.extend(code_start.take().map(|start| start..section.text.len()));
                    code_start = (!tag.closes).then_some(section.text.len());
                }
                None if tag.is_inline() || target.ends_with([' ', '\n']) => {}
                None => target.push(' '),
            }
        }
        page.finish(section);
        page
    }

    fn finish(&mut self, section: Section) {
        if !section.heading.is_empty() || !section.text.trim().is_empty() {
            self.sections.push(section);
        }
    }
}

/// Appends the text that `html` starts with, and returns the rest from the next tag on. Most tags of a page are those
/// of code and its highlighting. They say nothing about the text, so they are passed over here.
fn read_text<'h>(mut html: &'h str, out: &mut String) -> &'h str {
    loop {
        html = &html[copy_until(html, html.len(), *b"<&", out)..];
        let length = match html.as_bytes() {
            [b'&', ..] => read_entity(html, out),
            bytes if bytes.starts_with(b"</span>") => "</span>".len(),
            bytes if bytes.starts_with(b"</code>") => "</code>".len(),
            bytes if bytes.starts_with(b"<code>") => "<code>".len(),
            bytes => match bytes.strip_prefix(b"<span class=\"") {
                Some([_, b'"', b'>', ..]) => "<span class=\"k\">".len(),
                Some([_, _, b'"', b'>', ..]) => "<span class=\"nf\">".len(),
                _ => return html,
            },
        };
        html = &html[length..];
    }
}

struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    closes: bool,
}

impl<'a> Tag<'a> {
    /// Returns the tag or comment that `html` starts with, and what follows it.
    fn first(html: &'a str) -> Option<(Self, &'a str)> {
        let nothing = Self { name: "", attributes: "", closes: false };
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
        Some((Self { name, attributes, closes }, &html[end + 1..]))
    }

    fn is_heading(&self) -> bool {
        matches!(self.name.as_bytes(), [b'h', b'1'..=b'6'])
    }

    /// Whether the element leaves a word whole, as in `<b>S</b>lurm`.
    fn is_inline(&self) -> bool {
        matches!(
            self.name,
            "span" | "code" | "a" | "strong" | "em" | "b" | "i" | "abbr" | "mark" | "sub" | "sup" | "kbd"
        )
    }

    /// `may_exclude` is false if no tag of the page has [`EXCLUDE`].
    fn is_unread(&self, may_exclude: bool) -> bool {
        let is_marked = self.attributes.starts_with(" class=\"headerlink\"")
            || may_exclude && EXCLUDE.find(self.attributes.as_bytes()).is_some();
        let is_empty = || self.attributes.ends_with('/') || matches!(self.name, "img" | "input" | "br" | "hr");
        (is_marked || self.name == "svg") && !self.closes && !is_empty()
    }

    fn anchor(&self) -> Option<String> {
        if self.attributes.is_empty() {
            return None;
        }
        self.attribute("id").or_else(|| if self.name == "a" { self.attribute("name") } else { None })
    }

    #[inline(always)]
    fn attribute(&self, name: &str) -> Option<String> {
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
        let value = match value.chars().next()? {
            quote @ ('"' | '\'') => value[1..].split(quote).next()?,
            _ => value.split_whitespace().next()?,
        };
        let mut text = String::new();
        unescape(value, &mut text);
        Some(text)
    }
}

fn unescape(mut html: &str, out: &mut String) {
    while let Some(at) = find_any(html.as_bytes(), *b"&") {
        out.push_str(&html[..at]);
        html = &html[at + read_entity(&html[at..], out)..];
    }
    out.push_str(html);
}

/// Appends the character that the `&` at the start of `html` stands for, and returns how many bytes that took.
fn read_entity(html: &str, out: &mut String) -> usize {
    let end = html.bytes().take(11).position(|byte| byte == b';' || byte == b'<');
    let Some(end) = end.filter(|&end| html.as_bytes()[end] == b';') else {
        out.push('&');
        return 1;
    };
    let numbered = |digits, radix| u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
    out.push(match &html[1..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        name if name.starts_with("#x") => numbered(&name[2..], 16).unwrap_or(' '),
        name if name.starts_with('#') => numbered(&name[1..], 10).unwrap_or(' '),
        _ => ' ',
    });
    end + 1
}

#[cfg(test)]
mod tests {
    use super::{PageText, Section};

    #[test]
    fn text_is_cut_at_headings_and_leaves_out_what_is_not_content() {
        let page = PageText::read(
            "<h2 id=\"a\">A<a class=\"headerlink\" href=\"#a\">¶</a></h2><p>x<span>y</span> &lt;z&gt;</p><p>w</p>\
             <div data-search-exclude><div id=b>no</div>no</div><!-- <i id=\"no\"> --><script>a<b</script><<a name='c'></a>end",
        );
        assert_eq!(page.anchors, ["a", "b", "c"]);
        assert_eq!(
            page.sections,
            [Section { id: "a".into(), heading: "A".into(), text: " xy <z> w end".into(), code: Vec::new() }]
        );
    }
}
