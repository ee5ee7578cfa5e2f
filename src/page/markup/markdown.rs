//! Writes words as Markdown, MyST, MDX or HTML.
//!
//! Signs become entities. Python-Markdown lets a backslash escape only a few, `\[` starts a formula there, and a
//! template engine pays no heed to backslashes.

use super::piece::{Piece, as_url};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    /// The words may start a line, where some signs start a block.
    Prose,
    PipeCell,
    HtmlCell,
}

pub fn written(pieces: &[Piece], within: Within) -> String {
    let piece = |(index, piece): (usize, &Piece)| match (piece, within) {
        (Piece::Text(text), _) => {
            let text = escaped(text, within, index == 0 && within == Within::Prose);
            // It would make a picture of the link after it.
            let before_link = text.strip_suffix('!').filter(|_| index + 1 < pieces.len());
            before_link.map_or_else(|| text.clone(), |rest| format!("{rest}&#33;"))
        }
        (Piece::Code(code), _) if within != Within::HtmlCell && fits_backticks(code) => format!("`{code}`"),
        (Piece::Code(code), _) => format!("<code>{}</code>", escaped(code, within, false)),
        (Piece::Link { text, url }, Within::HtmlCell) => {
            format!("<a href=\"{}\">{}</a>", url.replace('&', "&amp;"), escaped(text, within, false))
        }
        // No builder turns the path of a source into that of its page inside HTML.
        (Piece::Page { text, .. }, Within::HtmlCell) => escaped(text, within, false),
        (Piece::Link { text, url }, _) => format!("[{}]({url})", escaped(text, within, false)),
        (Piece::Page { text, path }, _) => format!("[{}]({})", escaped(text, within, false), as_url(path)),
    };
    pieces.iter().enumerate().map(piece).collect()
}

/// Nothing can be escaped between backticks, but tables, templates and includes still look there.
fn fits_backticks(code: &str) -> bool {
    !code.contains(['`', '|', '\\'])
        && ["{{", "{%", "{#", "{!", "{/*", "8<", "<!", "-->"].iter().all(|signs| !code.contains(signs))
        && !["#!", ":::"].iter().any(|signs| code.starts_with(signs))
}

fn escaped(text: &str, within: Within, starts_line: bool) -> String {
    let block_sign = starts_line.then(|| block_sign(text)).flatten();
    let mut written = String::with_capacity(text.len());
    for (index, sign) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + sign.len_utf8()..]);
        match sign {
            _ if block_sign != Some(index) && !is_markup(before, sign, after) => written.push(sign),
            '&' => written.push_str("&amp;"),
            '<' => written.push_str("&lt;"),
            '>' => written.push_str("&gt;"),
            '|' if within == Within::PipeCell => written.push_str("\\|"),
            _ => written.push_str(&format!("&#{};", u32::from(sign))),
        }
    }
    written
}

fn is_markup(before: &str, sign: char, after: &str) -> bool {
    match sign {
        '\\' | '`' | '*' | '[' | ']' | '{' | '}' | '<' | '|' | '$' | '~' | '^' | '†' | '‡' => true,
        '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
        '&' => !after.starts_with(' '),
        '>' => before.ends_with("--"),
        '=' => after.starts_with('='),
        // As in `++ctrl+c++`, which shows keys.
        '+' => before.ends_with('+') && after.starts_with(|c: char| c.is_alphanumeric() || "\"'-_".contains(c)),
        ':' => after.starts_with("//") || starts_shortcode(before, after),
        _ => false,
    }
}

/// `:smile:` is a picture, but `1:00:00` and `gpu:a100:4` are not.
fn starts_shortcode(before: &str, after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-_".contains(c));
    let name = &after[..after.len() - rest.len()];
    let is_icon = || name.contains(['-', '_']) || emojis::get_by_shortcode(name).is_some();
    !name.is_empty() && rest.starts_with(':') && (!before.ends_with(char::is_alphanumeric) || is_icon())
}

/// The index of the character that would make a line with this text start a block.
fn block_sign(text: &str) -> Option<usize> {
    let word = text.split(' ').next().unwrap_or_default();
    let number = word.strip_suffix(['.', ')']).filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
    let is_sign = text.starts_with(['#', '>', '%', ':'])
        || text.starts_with(['-', '+', '=', '!', '?', '/']) && !word.contains(char::is_alphanumeric)
        || ["///", "!!!", "???", "import ", "export "].iter().any(|signs| text.starts_with(signs))
        || text.starts_with('(') && text.ends_with(")=");
    if is_sign { Some(0) } else { number.filter(|number| !number.is_empty()).map(str::len) }
}
