//! Handles line ends. A page may use LF, CRLF or CR.

use std::borrow::Cow;

/// Replaces each carriage return that ends a line by itself with a line feed. No offset moves.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let mut lone = memchr::memchr_iter(b'\r', text.as_bytes()).filter(|at| !text[at + 1..].starts_with('\n'));
    match lone.next() {
        None => text.into(),
        Some(_) => text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into(),
    }
}

pub fn without_line_end(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}
