//! Reads the anchors of a rendered page, and its text section by section. They are read from the HTML, so that raw
//! HTML, includes and real output count like everything else.

use std::ops::Range;

use super::html_tag::{self, Kind, Tag};
use crate::bytes::{copy_until, find_any};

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
        let may_exclude = html_tag::may_exclude(html);
        loop {
            let target = if in_heading { &mut section.heading } else { &mut section.text };
            html = match unread {
                None => read_text(html, target),
                Some(_) => &html[find_any(html.as_bytes(), *b"<").unwrap_or(html.len())..],
            };
            let Some((tag, rest)) = Tag::first(html) else { break };
            html = rest;
            let id = tag.anchor().map(|id| &*page.anchors.push_mut(unescaped(id)));
            match &mut unread {
                Some((name, open)) if *name == tag.name => {
                    *open = if tag.closes { *open - 1 } else { *open + 1 };
                    unread = unread.filter(|(_, open)| *open > 0);
                }
                Some(_) => {}
                None if tag.is_unread(may_exclude) => unread = Some((tag.name, 1)),
                None if tag.kind == Kind::Heading => {
                    (in_heading, code_start) = (!tag.closes, None);
                    if in_heading {
                        let next = Section {
                            id: id.cloned().unwrap_or_default(),
                            heading: String::with_capacity(64),
                            text: String::with_capacity(1 << 10),
                            ..Section::default()
                        };
                        page.finish(std::mem::replace(&mut section, next));
                    }
                }
                None if tag.kind == Kind::Code => {
                    section.text.push(' ');
                    section.code.extend(code_start.take().map(|start| start..section.text.len()));
                    code_start = (!tag.closes).then_some(section.text.len());
                }
                None if tag.kind == Kind::Inline || matches!(target.as_bytes(), [.., b' ' | b'\n']) => {}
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

fn unescaped(mut html: &str) -> String {
    let mut out = String::with_capacity(html.len());
    while let Some(at) = find_any(html.as_bytes(), *b"&") {
        out.push_str(&html[..at]);
        html = &html[at + read_entity(&html[at..], &mut out)..];
    }
    out + html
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
