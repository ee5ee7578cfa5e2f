//! Escapes text, so that a browser does not read it as markup.

use crate::bytes::find_any;

/// The result is safe between tags, and in an attribute in double quotes.
pub fn escape(text: &str, out: &mut String) {
    escape_these(*b"&<>\"", text, out);
}

/// Escapes only the `special` bytes, each of which is one of `&<>"`.
#[inline(always)]
pub fn escape_these<const N: usize>(special: [u8; N], mut text: &str, out: &mut String) {
    while let Some(at) = find_any(text.as_bytes(), special) {
        out.push_str(&text[..at]);
        out.push_str(match text.as_bytes()[at] {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            _ => "&quot;",
        });
        text = &text[at + 1..];
    }
    out.push_str(text);
}

pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    escape(text, &mut out);
    out
}

/// Writes ` name="value"`.
pub fn attribute(name: &str, value: &str, out: &mut String) {
    out.extend([" ", name, "=\""]);
    escape(value, out);
    out.push('"');
}

/// Breaks every `data-verdict` in `html` from the index `from`, because only a step may have that attribute.
///
/// The hyphen becomes a character reference. A browser decodes that in text and in values, but not in names. So this
/// needs no knowledge of where tags start and end, and text about the attribute still reads the same.
pub fn disarm_verdicts(html: &mut String, from: usize) {
    const NAME: &[u8] = b"data-verdict";
    const HYPHEN: usize = 4;
    let bytes = &html.as_bytes()[from..];
    let starts = memchr::memchr2_iter(b'v', b'V', bytes).filter_map(|letter| letter.checked_sub(HYPHEN + 1));
    let is_name = |start: &usize| bytes.get(*start..start + NAME.len()).is_some_and(|at| at.eq_ignore_ascii_case(NAME));
    let hyphens: Vec<usize> = starts.filter(is_name).map(|start| start + HYPHEN).collect();
    if hyphens.is_empty() {
        return;
    }
    let tail = html.split_off(from);
    let mut written = 0;
    for hyphen in hyphens {
        html.extend([&tail[written..hyphen], "&#45;"]);
        written = hyphen + 1;
    }
    html.push_str(&tail[written..]);
}
