//! Copies a page's own HTML, and resolves its links like any other link.

use super::article::Hooks;
use super::escape::attribute;
use crate::markdown::html::{self, Token};

/// An element, and the attribute that holds its URL.
const LINKS: [(&str, &str); 6] =
    [("a", "href"), ("iframe", "src"), ("img", "src"), ("source", "src"), ("video", "src"), ("audio", "src")];

/// A browser shows nothing as it should until such an element ends. In a sentence, `<script>` is often a placeholder.
const HIDING: [&str; 11] =
    ["script", "style", "title", "textarea", "template", "iframe", "noscript", "xmp", "plaintext", "select", "dialog"];

/// `html` stands at `offset` in the text of the `page`.
pub fn write(html: &str, offset: usize, page: &str, hooks: &mut dyn Hooks, out: &mut String) {
    let mut written = 0;
    for (token, span) in html::tokens(html) {
        // The tag's exact place is known only if the page holds this HTML unchanged. Otherwise the start of the HTML is
        // used.
        let is_as_typed = || page.get(offset + span.start..offset + span.end) == Some(&html[span.clone()]);
        // What is never closed would hide the rest of the page, including the theme's footer and navigation.
        let is_closed = |name: &str| {
            let end = format!("</{}", name.to_ascii_lowercase());
            [html, page.get(offset..).unwrap_or_default()].iter().any(|text| text.to_ascii_lowercase().contains(&end))
        };
        let hides_the_rest = match &token {
            Token::Start(tag) => tag.is_any(&HIDING) && !is_closed(tag.name),
            _ => token == Token::Text && html[span.clone()].starts_with("<!--"),
        };
        if hides_the_rest {
            out.extend([&html[written..span.start], "&lt;"]);
            written = span.start + 1;
        }
        if let Token::Start(tag) = token
            && !hides_the_rest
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
