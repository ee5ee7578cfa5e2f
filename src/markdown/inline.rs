//! Turns pulldown-cmark's inline events into nodes, for every dialect.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag};

use super::html;
use super::node::{Element, Kind, Node};

/// Borrows `text` from `source` if `source` has exactly that text at `span`, and copies it otherwise.
pub fn keep<'a>(source: &'a str, text: CowStr, span: Range<usize>) -> Cow<'a, str> {
    let there = source.get(span).filter(|there| std::ptr::eq(*there, &*text) || *there == &*text);
    there.map_or_else(|| Cow::Owned(text.into_string()), Cow::Borrowed)
}

/// Joins `text` to a text node before it, so that an extension never sees a word cut in two.
pub fn push_text<'a>(nodes: &mut Vec<Node<'a>>, text: Cow<'a, str>) {
    match nodes.last_mut() {
        _ if text.is_empty() => {}
        Some(Node::Text(before)) => before.to_mut().push_str(&text),
        _ => nodes.push(Node::Text(text)),
    }
}

/// Adds an inline event. `span` is its place in the page, and `source` is text that it may borrow from.
pub fn push<'a>(nodes: &mut Vec<Node<'a>>, event: Event, source: &'a str, span: Range<usize>) {
    let offset = span.start;
    match event {
        Event::Text(text) => push_text(nodes, keep(source, text, span)),
        Event::SoftBreak => push_text(nodes, "\n".into()),
        Event::HardBreak => nodes.extend([Node::tag("br"), Node::Close, Node::Literal("\n".into())]),
        Event::Code(code) => {
            let code = keep(source, code, offset + 1..span.end.saturating_sub(1));
            nodes.extend([Node::Open(Element::new(Kind::Tag("code"), offset)), Node::Literal(code), Node::Close]);
        }
        Event::InlineHtml(html) if html.starts_with("<!--") => {
            nodes.push(Node::Comment { text: html::comment_text(&html), span });
        }
        Event::InlineHtml(html) => nodes.push(Node::Html { html: keep(source, html, span), offset }),
        Event::FootnoteReference(label) => nodes.push(Node::FootnoteReference(label.into_string())),
        Event::TaskListMarker(done) => nodes.push(Node::Task { done }),
        Event::Start(tag) => nodes.push(Node::Open(element(tag, offset))),
        Event::End(_) => nodes.push(Node::Close),
        _ => {}
    }
}

fn element(tag: Tag, offset: usize) -> Element<'static> {
    let (kind, title) = match tag {
        Tag::Link { link_type: LinkType::Email, dest_url, title, .. } => {
            (Kind::Link(format!("mailto:{dest_url}").into()), title)
        }
        Tag::Link { dest_url, title, .. } => (Kind::Link(dest_url.into_string().into()), title),
        Tag::Image { dest_url, title, .. } => (Kind::Image(dest_url.into_string().into()), title),
        Tag::Strong => return Element::tag("strong"),
        Tag::Strikethrough => return Element::tag("del"),
        _ => return Element::tag("em"),
    };
    let element = Element::new(kind, offset);
    if title.is_empty() { element } else { element.with("title", &title) }
}

/// Parses one line of inline text, such as a box's title, which stands at `offset` in the page.
pub fn push_line(nodes: &mut Vec<Node>, line: &str, offset: usize) {
    // The line is parsed as a heading's content, so it cannot start any other block.
    let heading = format!("# {line} #");
    let events: Vec<Event> = Parser::new_ext(&heading, Options::ENABLE_STRIKETHROUGH).collect();
    let inside = events.into_iter().skip(1);
    for event in inside.take_while(|event| !matches!(event, Event::End(pulldown_cmark::TagEnd::Heading(_)))) {
        push(nodes, event, "", offset..offset);
    }
}
