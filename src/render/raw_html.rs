//! Copies a page's own HTML, and resolves its links like any other link.

use super::article::Hooks;
use super::escape::attribute;
use crate::markdown::html::{self, Token};

/// An element, and the attribute that holds its URL.
const LINKS: [(&str, &str); 6] =
    [("a", "href"), ("iframe", "src"), ("img", "src"), ("source", "src"), ("video", "src"), ("audio", "src")];

/// `html` stands at `offset` in the text of the `page`.
pub fn write(html: &str, offset: usize, page: &str, hooks: &mut dyn Hooks, out: &mut String) {
    let mut written = 0;
    for (token, span) in html::tokens(html) {
        // The tag's exact place is known only if the page holds this HTML unchanged. Otherwise the start of the HTML is
        // used.
        let is_as_typed = || page.get(offset + span.start..offset + span.end) == Some(&html[span.clone()]);
        // A comment that is never closed would hide the rest of the page, including the theme's footer and navigation.
        if token == Token::Text && html[span.clone()].starts_with("<!--") {
            out.extend([&html[written..span.start], "&lt;"]);
            written = span.start + 1;
        }
        if let Token::Start(tag) = token
            && let Some((_, name)) = LINKS.iter().find(|(element, _)| tag.is_any(&[element]))
            && let Some(target) = tag.attribute(name).filter(|target| !target.value.is_empty())
            && let place = if is_as_typed() { offset + span.start } else { offset }
            && let Some(url) = hooks.link(&target.value.replace("&amp;", "&"), place)
        {
            out.push_str(html[written..span.start + target.span.start].trim_end());
            attribute(name, &url, out);
            written = span.start + target.span.end;
        }
    }
    out.push_str(&html[written..]);
}
