//! Reads the anchors of a rendered page, and its text section by section. They are read from the HTML, so that raw
//! HTML, includes and real output count like everything else.

use std::ops::Range;

use crate::bytes::{fill_until, find_any};
use crate::markdown::html;

/// Nothing between these starts and ends is text or a tag.
const OPAQUE: [(&str, &str); 3] = [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>")];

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
        let mut page = Self { anchors: Vec::with_capacity(16), sections: Vec::with_capacity(16) };
        let (mut section, mut sheet) = (Section::default(), Sheet { bytes: vec![0; html.len()], length: 0 });
        let (mut in_heading, mut code_start) = (false, None);
        // This is the name of the element being skipped, and how many elements of that name are open.
        let mut unread: Option<(&str, usize)> = None;
        loop {
            html = match unread {
                None => &html[sheet.read_text(html.as_bytes())..],
                Some(_) => &html[find_any(html.as_bytes(), *b"<").unwrap_or(html.len())..],
            };
            let Some((tag, rest)) = Tag::first(html) else { break };
            html = rest;
            let id = tag.anchor.map(|id| &*page.anchors.push_mut(unescaped(id)));
            match &mut unread {
                Some((name, open)) if *name == tag.name => {
                    *open = if tag.closes { *open - 1 } else { *open + 1 };
                    unread = unread.filter(|(_, open)| *open > 0);
                }
                Some(_) => {}
                None if tag.is_unread => unread = Some((tag.name, 1)),
                None if tag.kind == Kind::Heading => {
                    if in_heading || !tag.closes {
                        sheet.move_into(&mut section, in_heading);
                    }
                    (in_heading, code_start) = (!tag.closes, None);
                    if in_heading {
                        let next = Section { id: id.cloned().unwrap_or_default(), ..Section::default() };
                        page.finish(std::mem::replace(&mut section, next));
                    }
                }
                None if tag.kind == Kind::Code && !in_heading => {
                    sheet.push(' ');
                    section.code.extend(code_start.take().map(|start| start..sheet.length));
                    code_start = (!tag.closes).then_some(sheet.length);
                }
                None if tag.kind == Kind::Inline || matches!(sheet.bytes[..sheet.length], [.., b' ' | b'\n']) => {}
                None => sheet.push(' '),
            }
        }
        sheet.move_into(&mut section, in_heading);
        page.finish(section);
        page
    }

    fn finish(&mut self, section: Section) {
        if !section.heading.is_empty() || !section.text.trim().is_empty() {
            self.sections.push(section);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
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

/// What the search and the link check need of a tag.
struct Tag<'a> {
    name: &'a str,
    kind: Kind,
    closes: bool,
    /// The id that a link can lead to, still escaped.
    anchor: Option<&'a str>,
    /// True if the element's content is no part of the page's text.
    is_unread: bool,
}

impl<'a> Tag<'a> {
    /// Returns the tag or comment that `html` starts with, and what follows it.
    #[inline(always)]
    fn first(html: &'a str) -> Option<(Self, &'a str)> {
        let nothing = Self { name: "", kind: Kind::Other, closes: false, anchor: None, is_unread: false };
        let next = *html.as_bytes().get(1)?;
        if matches!(next, b'!' | b's')
            && let Some((_, end)) = OPAQUE.iter().find(|(start, _)| html.starts_with(start))
        {
            return Some((nothing, html.split_once(end)?.1));
        }
        let (closes, mut id, mut old_id, mut is_marked) = (next == b'/', None, None, false);
        let found = html::tag(html, |attribute| match attribute.name {
            "id" => id = id.or(Some(attribute.value)),
            "name" => old_id = Some(attribute.value),
            name => is_marked |= name == "data-search-exclude" || name == "class" && attribute.value == "headerlink",
        });
        let Some((name, length)) = found else {
            // A browser shows nothing of a malformed tag either.
            let rest = if closes || next.is_ascii_alphabetic() { html.split_once('>')?.1 } else { &html[1..] };
            return Some((nothing, rest));
        };
        let kind = Kind::of(name);
        let is_empty = || html[..length].ends_with("/>") || matches!(name, "img" | "input" | "br" | "hr");
        let is_unread = (is_marked || kind == Kind::Picture) && !closes && !is_empty();
        Some((Self { name, kind, closes, anchor: id.or(old_id.filter(|_| name == "a")), is_unread }, &html[length..]))
    }
}

/// Collects one heading, or the text below it. Text is never longer than its HTML, so the sheet never has to grow.
struct Sheet {
    bytes: Vec<u8>,
    length: usize,
}

impl Sheet {
    /// Adds the text that `html` starts with, and returns where the next tag is. Most tags of a page are those of code and
    /// its highlighting. They say nothing about the text, so they are passed over here.
    fn read_text(&mut self, html: &[u8]) -> usize {
        let mut rest = html;
        loop {
            let copied = fill_until(rest, *b"<&", &mut self.bytes[self.length..]);
            (rest, self.length) = (&rest[copied..], self.length + copied);
            let length = match rest {
                [b'&', ..] => {
                    let (character, length) = entity(rest);
                    self.push(character);
                    length
                }
                _ if rest.starts_with(b"</span>") || rest.starts_with(b"</code>") => "</span>".len(),
                _ if rest.starts_with(b"<code>") => "<code>".len(),
                _ => match rest.strip_prefix(b"<span class=\"") {
                    Some([_, b'"', b'>', ..]) => "<span class=\"k\">".len(),
                    Some([_, _, b'"', b'>', ..]) => "<span class=\"nf\">".len(),
                    _ => return html.len() - rest.len(),
                },
            };
            rest = &rest[length..];
        }
    }

    fn push(&mut self, character: char) {
        self.length += character.encode_utf8(&mut self.bytes[self.length..]).len();
    }

    fn move_into(&mut self, section: &mut Section, is_heading: bool) {
        let text = String::from_utf8(self.bytes[..self.length].to_vec()).expect("HTML is cut only at ASCII signs");
        *(if is_heading { &mut section.heading } else { &mut section.text }) = text;
        self.length = 0;
    }
}

fn unescaped(mut html: &str) -> String {
    let mut out = String::with_capacity(html.len());
    while let Some(at) = find_any(html.as_bytes(), *b"&") {
        let (character, length) = entity(&html.as_bytes()[at..]);
        out.push_str(&html[..at]);
        out.push(character);
        html = &html[at + length..];
    }
    out + html
}

/// Returns the character that the `&` at the start of `html` stands for, and how many bytes that takes.
fn entity(html: &[u8]) -> (char, usize) {
    let end = html.iter().take(11).position(|&byte| byte == b';' || byte == b'<');
    let Some(end) = end.filter(|&end| html[end] == b';') else { return ('&', 1) };
    let numbered = |digits, radix| char::from_u32(u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?);
    let character = match &html[1..end] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        [b'#', b'x', digits @ ..] => numbered(digits, 16).unwrap_or(' '),
        [b'#', digits @ ..] => numbered(digits, 10).unwrap_or(' '),
        _ => ' ',
    };
    (character, end + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::proptest;

    use super::{PageText, Section};

    proptest! {
        #[test]
        fn any_html_can_be_read(html in r#"(</?(h2|pre|p|svg|code|span class="k")>?|&(#x?[0-9f]{1,6}|é)?;?|[<>" aé計]){0,30}"#) {
            for section in PageText::read(&html).sections {
                assert!(section.code.into_iter().all(|code| section.text.get(code).is_some()));
            }
        }
    }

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
