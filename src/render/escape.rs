//! Escapes text, so that a browser does not read it as markup.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::bytes::find_any;

/// The result is safe between tags, and in an attribute in double quotes.
pub fn escape(mut text: &str, out: &mut String) {
    while let Some(at) = find_any(text.as_bytes(), *b"&<>\"") {
        out.push_str(&text[..at]);
        out.push_str(entity(text.as_bytes()[at]));
        text = &text[at + 1..];
    }
    out.push_str(text);
}

/// `byte` is one of `&<>"`.
pub fn entity(byte: u8) -> &'static str {
    match byte {
        b'&' => "&amp;",
        b'<' => "&lt;",
        b'>' => "&gt;",
        _ => "&quot;",
    }
}

pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    escape(text, &mut out);
    out
}

/// Writes ` name="value"`.
pub fn attribute(name: &str, value: &str, out: &mut String) {
    out.push(' ');
    out.push_str(name);
    out.push_str("=\"");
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
    static MIDDLES: LazyLock<[Finder; 2]> = LazyLock::new(|| ["-v", "-V"].map(Finder::new));
    let bytes = &html.as_bytes()[from..];
    let starts = MIDDLES.iter().flat_map(|middle| middle.find_iter(bytes)).filter_map(|at| at.checked_sub(HYPHEN));
    let is_name = |start: &usize| bytes.get(*start..start + NAME.len()).is_some_and(|at| at.eq_ignore_ascii_case(NAME));
    let mut hyphens: Vec<usize> = starts.filter(is_name).map(|start| start + HYPHEN).collect();
    if hyphens.is_empty() {
        return;
    }
    hyphens.sort_unstable();
    let tail = html.split_off(from);
    let mut written = 0;
    for hyphen in hyphens {
        html.extend([&tail[written..hyphen], "&#45;"]);
        written = hyphen + 1;
    }
    html.push_str(&tail[written..]);
}
