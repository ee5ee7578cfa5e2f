//! Writes words as reStructuredText.

use std::sync::LazyLock;

use regex::Regex;

use super::piece::Piece;

/// It shows nothing, and parts inline mark-up from a word that touches it.
const NOTHING: &str = "\\ ";

pub fn written(pieces: &[Piece]) -> String {
    let (mut written, mut follows_markup) = (String::new(), false);
    for piece in pieces {
        let new = match piece {
            Piece::Text(text) => escaped(text, false),
            Piece::Code(code) if !code.contains(['`', '{']) && !code.ends_with('\\') => format!("``{code}``"),
            Piece::Code(code) => format!(":literal:`{}`", escaped(code, true)),
            Piece::Link { text, url } => format!("`{} <{url}>`__", escaped(text, true)),
            Piece::Page { text, path } => {
                let name = path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(&**path, |p| p.0);
                format!(":doc:`{} <{}>`", escaped(text, true), escaped(name, true))
            }
        };
        let is_markup = !matches!(piece, Piece::Text(_));
        let touches = if is_markup {
            !written.is_empty() && !written.ends_with(' ')
        } else {
            follows_markup && !new.starts_with([' ', ',', '.', ';', ')'])
        };
        written.extend([if touches { NOTHING } else { "" }, &new]);
        follows_markup = is_markup;
    }
    if matches!(pieces.first(), Some(Piece::Text(_))) { as_paragraph(written) } else { written }
}

/// Keeps the start of a text from being read as that of a list, a comment, a table or a rule.
fn as_paragraph(text: String) -> String {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"\(?(?:[0-9]+|[a-zA-Z#]|[ivxlcdm]+|[IVXLCDM]+)[.)]";
        Regex::new(&format!(r"^(?:{number}|[-+•‣⁃]|[[:punct:]]{{2,}}|=)(?: |$)")).unwrap()
    });
    if text.starts_with("\\\\") && text.bytes().all(|byte| byte == b'\\') {
        format!("{NOTHING}{text}")
    } else if BLOCK.is_match(&text) && !text.starts_with('\\') {
        format!("\\{text}")
    } else {
        text
    }
}

fn escaped(text: &str, is_in_backticks: bool) -> String {
    let mut written = String::with_capacity(text.len());
    for (index, sign) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + sign.len_utf8()..]);
        let ends_word = after.is_empty() || after.starts_with(' ');
        let is_markup = match sign {
            '\\' | '`' | '*' | '|' | '[' | ']' | '†' | '‡' => true,
            '<' => is_in_backticks || after.starts_with("br"),
            '>' => is_in_backticks,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            // A word and a colon may be an address, even `javascript:`. Two colons announce code.
            ':' if is_in_backticks && after.is_empty() => true,
            ':' => before.is_empty() || before.ends_with(':') || !ends_word && !is_time(before),
            '@' | '$' => !is_in_backticks,
            '!' | '~' if is_in_backticks && index == 0 => true,
            // A `fact` would take what follows for a comment.
            '!' if before.ends_with('<') => true,
            // Some projects pass their pages through Jinja.
            _ => before.ends_with('{') && "{%#".contains(sign),
        };
        // A star that ends a word would be taken for the mark of a footnote.
        if sign == '*' && ends_word && !before.ends_with(' ') && (index > 0 || is_in_backticks) {
            written.push_str(NOTHING);
        }
        written.extend(is_markup.then_some('\\').into_iter().chain([sign]));
    }
    written
}

/// Whether `text` ends with a number that is no part of a word.
fn is_time(text: &str) -> bool {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit() || "-+.".contains(c));
    rest.len() < text.len() && !rest.ends_with(|c: char| c.is_alphabetic() || c == '_')
}
