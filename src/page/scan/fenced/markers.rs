//! The signs with which a line of CommonMark starts a block.

use crate::markdown::html;
use crate::names::is_in;

/// The elements that start a block of HTML even in the middle of a paragraph.
const BLOCK_TAGS: &str = "address article aside base basefont blockquote body caption center col colgroup dd details \
    dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html \
    iframe legend li link main menu menuitem nav noframes ol optgroup option p param search section summary table \
    tbody td tfoot th thead title tr track ul";

/// The run of signs with which `text` opens a fence.
pub fn fence(text: &str, may_be_colons: bool) -> Option<&str> {
    let sign = text.chars().next().filter(|sign| matches!(sign, '`' | '~') || may_be_colons && *sign == ':')?;
    let (signs, info) = text.split_at(text.len() - text.trim_start_matches(sign).len());
    (signs.len() >= 3 && !(sign == '`' && info.contains('`'))).then_some(signs)
}

pub fn closes(text: &str, signs: &str) -> bool {
    text.starts_with(signs) && text.bytes().all(|byte| byte == signs.as_bytes()[0])
}

pub fn heading(text: &str) -> Option<u8> {
    let level = text.bytes().take(7).take_while(|byte| *byte == b'#').count();
    ((1..=6).contains(&level) && ends_word(&text[level..])).then_some(level as u8)
}

/// The level of the heading that this line makes of the paragraph above it.
pub fn underline(text: &str) -> Option<u8> {
    [("=", 1), ("-", 2)].into_iter().find_map(|(sign, level)| closes(text, sign).then_some(level))
}

pub fn is_rule(text: &str) -> bool {
    let signs = || text.bytes().filter(|byte| !matches!(byte, b' ' | b'\t'));
    text.starts_with(['-', '*', '_']) && signs().all(|byte| byte == text.as_bytes()[0]) && signs().count() >= 3
}

/// The length of a list item's marker.
pub fn item(text: &str) -> Option<usize> {
    let digits = text.bytes().take(9).take_while(u8::is_ascii_digit).count();
    let signs: &[char] = if digits == 0 { &['-', '+', '*'] } else { &['.', ')'] };
    text[digits..].strip_prefix(signs).is_some_and(ends_word).then_some(digits + 1)
}

/// The length of `[^name]:`.
pub fn footnote(text: &str) -> Option<usize> {
    let (name, _) = text.strip_prefix("[^")?.split_once("]:")?;
    (!name.is_empty() && !name.contains([' ', ']'])).then_some(name.len() + "[^]:".len())
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t'])
}

/// What ends the block of HTML that `text` starts: a text in a later line, or a blank line if that is empty.
pub fn html_end(text: &str, is_in_paragraph: bool) -> Option<&'static str> {
    let rest = text.strip_prefix('<')?;
    let name = rest.strip_prefix('/').unwrap_or(rest).split([' ', '\t', '>', '/']).next()?.to_ascii_lowercase();
    let verbatim = [("pre", "</pre>"), ("script", "</script>"), ("style", "</style>"), ("textarea", "</textarea>")];
    if let Some((_, end)) = verbatim.into_iter().find(|(tag, _)| *tag == name && !rest.starts_with('/')) {
        return Some(end);
    }
    let is_lone_tag = || html::markup(text).is_some_and(|(_, length)| length == text.len());
    (is_in(BLOCK_TAGS, &name) || !is_in_paragraph && is_lone_tag()).then_some("")
}
