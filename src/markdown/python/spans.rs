//! Parses the inside of a paragraph. The places where Python-Markdown differs are rewritten, and pulldown-cmark does
//! the rest.

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Tag, TagEnd};

use super::code_span::{REACH, code_span_length};
use super::mapped::Mapped;
use super::parser::Parser;
use crate::markdown::node::{Element, Kind, Node};
use crate::markdown::slug::Slug;
use crate::markdown::{html, inline, math};

/// This is put before the text, so that pulldown-cmark cannot read the text as the start of a block.
const LEAD: &str = "a ";
/// A *carrier* is a piece of inline HTML that takes a finished node through pulldown-cmark. It is this text, the node's
/// number and `>`.
const CARRIER: &str = "<!N\u{1}";
/// This marks a link's destination as an autoref. No page can hold a NUL.
const AUTOREF: char = '\0';

pub fn push(nodes: &mut Vec<Node<'static>>, text: &Mapped, parser: &Parser) {
    if !text.as_str().bytes().any(|byte| is_sign(byte) || matches!(byte, b'*' | b'_' | b'\n' | b'\r')) {
        return inline::push_text(nodes, text.as_str().trim().to_owned().into());
    }
    let (text, carried) = prepared(text, parser);
    let resolve = |link: BrokenLink| reference(&link, text.as_str(), parser);
    let events = pulldown_cmark::Parser::new_with_broken_link_callback(text.as_str(), Options::empty(), Some(resolve));
    for (event, range) in events.into_offset_iter() {
        let event = match event {
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => continue,
            Event::Text(first) if range.start == 0 => {
                Event::Text(first.get(LEAD.len()..).unwrap_or("").to_owned().into())
            }
            Event::SoftBreak if parser.extensions.line_breaks => Event::HardBreak,
            Event::Code(code) => Event::Code(code_text(&code, parser).to_owned().into()),
            Event::InlineHtml(html) if html.starts_with(CARRIER) => {
                let number = html[CARRIER.len()..].trim_end_matches('>').parse::<usize>();
                nodes.extend(number.ok().and_then(|number| carried.get(number)).cloned());
                continue;
            }
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with(AUTOREF) => {
                nodes.push(Node::Open(Element::new(Kind::Autoref(dest_url[1..].to_owned()), text.offset(range.start))));
                continue;
            }
            event => event,
        };
        inline::push(nodes, event, "", text.span(range));
    }
}

/// Returns the destination and title of `[text][label]` or `[label]`.
fn reference<'i>(link: &BrokenLink, text: &str, parser: &Parser) -> Option<(CowStr<'i>, CowStr<'i>)> {
    if let Some((url, title)) = parser.definitions.link(&link.reference) {
        return Some((url.clone().into(), title.clone().into()));
    }
    let id = match link.link_type {
        _ if !parser.extensions.autorefs || text[link.span.start..].starts_with('!') => return None,
        LinkType::Reference => link.reference.to_string(),
        LinkType::Collapsed if link.reference.starts_with('`') => link.reference.trim_matches('`').to_owned(),
        LinkType::Collapsed if link.reference.contains(|c: char| c == ' ' || c.is_uppercase()) => {
            Slug::default().of(&link.reference)
        }
        LinkType::Collapsed => link.reference.to_string(),
        _ => return None,
    };
    Some((format!("{AUTOREF}{id}").into(), "".into()))
}

/// Drops the `#!python` that asks for inline highlighting.
fn code_text<'c>(code: &'c str, parser: &Parser) -> &'c str {
    let marked = code.strip_prefix("#!").or(code.strip_prefix(":::")).filter(|_| parser.extensions.inline_highlight);
    let is_language = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "_#.+-".contains(c));
    marked
        .and_then(|rest| rest.split_once(' '))
        .filter(|(word, _)| is_language(word))
        .map_or(code, |(_, code)| code)
        .trim()
}

/// Returns whether a `step` may start at `byte`.
fn is_sign(byte: u8) -> bool {
    matches!(byte, b'\\' | b'`' | b'$' | b'[' | b']' | b'<' | b'&')
}

enum Step {
    Keep,
    Replace(String),
    Carry(Node<'static>),
}

/// Returns the text to give to pulldown-cmark, and the nodes that its carriers stand for.
fn prepared(text: &Mapped, parser: &Parser) -> (Mapped, Vec<Node<'static>>) {
    let whole = text.as_str().trim_end();
    let mut prepared = Mapped::generated(LEAD, text.span(0..0));
    let (mut carried, mut copied, mut position) = (Vec::new(), 0, 0);
    while let Some(found) = whole.as_bytes()[position..].iter().position(|byte| is_sign(*byte)) {
        let start = position + found;
        let (step, length) = step(whole, start, text.offset(start), parser).unwrap_or((Step::Keep, 1));
        position = start + length;
        let replacement = match step {
            Step::Keep => continue,
            Step::Replace(replacement) => replacement,
            Step::Carry(node) => {
                carried.push(node);
                format!("{CARRIER}{}>", carried.len() - 1)
            }
        };
        prepared.copy(text, copied..start);
        prepared.insert(&replacement, text.span(start..position));
        copied = position;
    }
    prepared.copy(text, copied..whole.len());
    prepared.blank_out('\r');
    (prepared, carried)
}

/// Decides what to do with the text at `start`, and returns how many bytes that concerns.
fn step(whole: &str, start: usize, offset: usize, parser: &Parser) -> Option<(Step, usize)> {
    let rest = &whole[start..whole.floor_char_boundary(start + REACH)];
    if parser.extensions.math
        && let Some((tex, length, display)) = math::dollars(whole, start, true).or_else(|| brackets(whole, start))
    {
        return Some((Step::Carry(Node::Math { tex: tex.to_owned(), display, offset }), length));
    }
    match rest.as_bytes()[0] {
        b'`' => Some((Step::Keep, code_span_length(&whole[start..]))),
        b'<' if let Some((address, _)) = rest.strip_prefix("<mailto:").and_then(|rest| rest.split_once('>'))
            && !address.contains('<') =>
        {
            Some((Step::Replace(format!("<{address}>")), address.len() + "<mailto:>".len()))
        }
        b'<' => html::markup(rest).map(|(_, length)| (Step::Keep, length)),
        b'\\' => {
            let escaped = rest[1..].chars().next().filter(|next| can_escape(*next, parser));
            let literal = Node::Literal(escaped.unwrap_or('\\').to_string().into());
            Some((Step::Carry(literal), 1 + escaped.map_or(0, char::len_utf8)))
        }
        b'&' => {
            // A browser needs no `;` after a numbered character.
            let after = rest.strip_prefix("&#")?.trim_start_matches(|c: char| c.is_ascii_digit());
            let typed = &rest[..rest.len() - after.len()];
            (typed.len() > 2 && !after.starts_with(';')).then(|| (Step::Replace(format!("{typed};")), typed.len()))
        }
        b'[' => {
            let (label, _) = rest.strip_prefix("[^")?.split_once(']')?;
            let reference = Node::FootnoteReference(parser.definitions.footnotes.get(label)?.clone());
            Some((Step::Carry(reference), label.len() + "[^]".len()))
        }
        b']' if rest.starts_with("] [") => {
            parser.definitions.link(rest["] [".len()..].split_once(']')?.0).map(|_| (Step::Replace("]".into()), 2))
        }
        b']' => destination(rest.strip_prefix("](")?),
        _ => None,
    }
}

fn can_escape(character: char, parser: &Parser) -> bool {
    let extensions = parser.extensions;
    "\\`*_{}[]()>#+-.!|".contains(character)
        || extensions.escape_all
        || (character == '$' && extensions.math)
        || (extensions.text.smart_quotes && "'\"".contains(character))
        || extensions.text.pairs.iter().any(|(signs, _)| signs.starts_with(character))
}

/// Returns math as `\(…\)`, or a whole paragraph as `\[…\]` or `\begin{…}…\end{…}`.
fn brackets(whole: &str, start: usize) -> Option<(&str, usize, bool)> {
    if let Some(rest) = whole[start..].strip_prefix("\\(") {
        return rest[..rest.floor_char_boundary(REACH)].split_once("\\)").map(|(tex, _)| (tex, tex.len() + 4, false));
    }
    let is_environment = || whole.starts_with("\\begin{") && whole.ends_with('}') && whole.contains("\\end{");
    let tex = (start == 0).then(|| {
        whole.strip_prefix("\\[").and_then(|rest| rest.strip_suffix("\\]")).or(is_environment().then_some(whole))
    })??;
    Some((tex, whole.len(), true))
}

/// Reads a link's destination from `text`, which follows `](`. Python-Markdown allows spaces in a URL.
fn destination(text: &str) -> Option<(Step, usize)> {
    let mut depth = 1;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    let inside = text[..end].trim();
    let title_start = ['"', '\''].into_iter().find_map(|quote| inside.strip_suffix(quote)?.find(quote));
    let (url, title) = inside.split_at(title_start.unwrap_or(inside.len()));
    // The added brackets must neither hide a comment nor end one.
    let is_plain =
        !url.trim_end().contains([' ', '\n']) || inside.contains(['<', '>']) || url.trim_end().ends_with("--");
    let step =
        if is_plain { Step::Keep } else { Step::Replace(format!("](<{}> {title})", url.trim_end().replace('\n', ""))) };
    Some((step, end + "]()".len()))
}
