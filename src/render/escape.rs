//! Writes text so that HTML reads it as text.

/// Safe both between tags and in an attribute in double quotes.
pub fn escape(text: &str, out: &mut String) {
    let mut written = 0;
    for (index, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            _ => continue,
        };
        out.extend([&text[written..index], entity]);
        written = index + 1;
    }
    out.push_str(&text[written..]);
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

/// Makes sure that nothing in `html` from the index `from` is a `data-verdict` attribute, which only a step may have.
///
/// A character reference is decoded in text and values but not in names. So this needs no knowledge of where a
/// browser thinks that tags start and end, and text about the attribute still reads the same.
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
