//! Words to be written into a page, whatever its format.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const IN_URL: &AsciiSet = &IN_PATH
    .remove(b':')
    .remove(b'?')
    .remove(b'#')
    .remove(b'%')
    .remove(b'&')
    .remove(b'=')
    .remove(b'+')
    .remove(b',')
    .remove(b'@')
    .remove(b'~');

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// It stays text, whatever signs it has.
    Text(String),
    Code(String),
    /// It is only text unless `url` starts with `http://` or `https://`.
    Link {
        text: String,
        url: String,
    },
    /// `path` is the source of another page, from the directory of this one.
    Page {
        text: String,
        path: String,
    },
}

/// The pieces on one line, with single spaces, no empty piece, and no two texts or two pieces of code in a row.
pub fn tidied(pieces: &[Piece]) -> Vec<Piece> {
    let mut tidy: Vec<Piece> = Vec::new();
    for piece in pieces {
        let label = |text: &str, target: &str| {
            [text, target].map(|text| one_line(text).trim().to_owned()).into_iter().find(|text| !text.is_empty())
        };
        let piece = match piece {
            Piece::Text(text) => Some(Piece::Text(one_line(text))),
            Piece::Code(code) => label(code, "").map(Piece::Code),
            Piece::Link { text, url } if is_web(url) => {
                label(text, url).map(|text| Piece::Link { text, url: encoded(url.trim(), IN_URL) })
            }
            Piece::Page { text, path } if !path.trim().is_empty() && !path.starts_with("//") => {
                label(text, path).map(|text| Piece::Page { text, path: one_line(path).trim().to_owned() })
            }
            Piece::Link { text, url: target } | Piece::Page { text, path: target } => {
                label(text, target).map(Piece::Text)
            }
        };
        match (tidy.last_mut(), piece) {
            (Some(Piece::Text(text)), Some(Piece::Text(more))) | (Some(Piece::Code(text)), Some(Piece::Code(more))) => {
                text.push_str(if text.ends_with(' ') { more.trim_start() } else { &more });
            }
            (None, Some(Piece::Text(text))) if text.trim().is_empty() => {}
            (None, Some(Piece::Text(text))) => tidy.push(Piece::Text(text.trim_start().to_owned())),
            (_, Some(Piece::Text(text))) if text.is_empty() => {}
            (_, piece) => tidy.extend(piece),
        }
    }
    if let Some(Piece::Text(last)) = tidy.last_mut() {
        last.truncate(last.trim_end().len());
    }
    tidy.pop_if(|last| *last == Piece::Text(String::new()));
    tidy
}

/// The path of a file as the target of a link.
pub fn as_url(path: &str) -> String {
    encoded(path, IN_PATH)
}

/// reStructuredText takes a target that ends in `_` for the name of another.
fn encoded(target: &str, signs: &'static AsciiSet) -> String {
    let encoded = utf8_percent_encode(target, signs).to_string();
    encoded.strip_suffix('_').map_or_else(|| encoded.clone(), |rest| format!("{rest}%5F"))
}

fn is_web(url: &str) -> bool {
    let parts = url.trim().split_once("://").filter(|(_, rest)| !rest.is_empty());
    parts.is_some_and(|(scheme, _)| ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known)))
}

/// Characters that cannot be seen, or that turn the direction of the line, are left out.
fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => {}
            _ if character.is_whitespace() || character.is_control() => {
                line.extend((!line.ends_with(' ')).then_some(' '))
            }
            _ => line.push(character),
        }
    }
    line
}
