//! The full URLs in a page's text, whatever mark-up stands around them.

use std::ops::Range;

use super::text::Text;
use crate::page::Format;

const LONGEST_URL: usize = 2048;

#[derive(Debug, PartialEq, Eq)]
pub struct Url {
    /// Up to its fragment, with the page's escapes undone.
    pub address: String,
    /// That of the address.
    pub span: Range<usize>,
    pub fragment: Option<String>,
}

pub fn urls(text: &Text, format: Format) -> Vec<Url> {
    let (mut found, mut done) = (Vec::new(), 0);
    for (start, _) in text.match_indices("http") {
        let (before, rest) = (&text[..start], &text[start..text.floor_char_boundary(start + LONGEST_URL)]);
        if start < done || !rest.starts_with("http://") && !rest.starts_with("https://") {
            continue;
        }
        let written = extent(before, rest, format);
        let after = &text[start + written.len()..];
        done = start + written.len();
        if is_link(before, written, after) {
            let (address, fragment) = written.split_once('#').map_or((written, None), |(url, to)| (url, Some(to)));
            let span = start..start + address.len();
            found.push(Url { address: unescaped(address, format), span, fragment: fragment.map(str::to_owned) });
        }
    }
    found
}

/// The URL that `rest` starts with.
fn extent<'t>(before: &str, rest: &'t str, format: Format) -> &'t str {
    let closing = match before.as_bytes() {
        [.., b'<'] => Some('>'),
        [.., b'=', quote @ (b'"' | b'\'')] => Some(char::from(*quote)),
        _ => None,
    };
    if let Some((inside, after)) = closing.and_then(|closing| rest.split_once(closing)) {
        // reStructuredText lets a long URL go on in the next line.
        let may_wrap = format == Format::Rst && after.starts_with('`') && !inside.contains('|');
        if may_wrap || !inside.contains(['\n', '\r']) {
            return inside.trim_end();
        }
    }
    let mut depth = 0_usize;
    let ends = |c: char| {
        let closes = matches!(c, ')' | ']');
        let is_unopened = closes && depth == 0;
        depth = (depth + usize::from(matches!(c, '(' | '['))).saturating_sub(usize::from(closes));
        is_unopened || c.is_whitespace() || c.is_control() || "<>\"`|“”’".contains(c)
    };
    let url = &rest[..rest.find(ends).unwrap_or(rest.len())];
    if before.ends_with("](") { url } else { url.trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '\'']) }
}

/// False for the words of a link, for a pattern with a placeholder, and for a name in XML.
fn is_link(before: &str, url: &str, after: &str) -> bool {
    let next = after.trim_start_matches(['*', '_', '.']);
    let is_label = next.starts_with("](")
        || next.starts_with("][")
        || next.starts_with("</a>")
        || before.ends_with('`') && next.trim_start().starts_with('<');
    let is_pattern = url.contains(['{', '$', '*', '<', '…', '\u{1}'])
        || url.contains("...")
        || url.contains("&lt;")
        || after.starts_with('<') && !after.starts_with("</") && !after.starts_with("<br")
        || after.starts_with('\u{1}');
    !is_label && !is_pattern && !before.ends_with("xmlns=\"") && !before.ends_with(['+', '/'])
}

fn unescaped(url: &str, format: Format) -> String {
    let url = url.replace('\\', "").replace("&amp;", "&");
    if format == Format::Rst { url.split_whitespace().collect() } else { url }
}
