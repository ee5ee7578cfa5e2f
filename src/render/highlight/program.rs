//! One lexer for all languages that are made of words, numbers, strings and comments.

use super::languages::{Language, Vocabulary};
use super::shell::comment_token;
use super::token::{Cursor, Token, is_word, quoted};

pub fn program(cursor: &mut Cursor, language: &Language) {
    let vocabulary = language.vocabulary();
    while let Some(byte) = cursor.peek() {
        let (token, length) = match byte {
            b' ' | b'\t' | b'\n' => (Token::Plain, cursor.run(0, |byte| byte.is_ascii_whitespace())),
            b'0'..=b'9' => (Token::Number, number(cursor)),
            _ if is_word(byte) => word(cursor, language, vocabulary),
            _ if !vocabulary.may_open(byte) => (Token::Plain, 1),
            _ => comment(cursor, language)
                .or_else(|| string(cursor, language))
                .or_else(|| marked_word(cursor, language))
                .unwrap_or((Token::Plain, 1)),
        };
        let includes = token == Token::Preprocessor && cursor.rest[..length].ends_with("include");
        cursor.emit(token, length);
        if includes && cursor.rest.starts_with(" <") {
            cursor.emit(Token::Plain, 1);
            cursor.emit(Token::String, cursor.line().find('>').map_or(0, |at| at + 1));
        }
    }
}

fn number(cursor: &Cursor) -> usize {
    let digits = |from| cursor.run(from, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
    let end = digits(0);
    match cursor.rest.as_bytes()[end - 1..] {
        [b'e' | b'E' | b'd' | b'D', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 1),
        _ => end,
    }
}

fn word(cursor: &Cursor, language: &Language, vocabulary: &Vocabulary) -> (Token, usize) {
    let length = cursor.run(0, is_word);
    let call = cursor.rest[length..].starts_with('(');
    // A name after a `.` is a member, even if it is spelt like a keyword.
    let known =
        if cursor.previous == b'.' && !language.any_case { None } else { vocabulary.get(&cursor.rest[..length]) };
    (known.unwrap_or(if call { Token::Function } else { Token::Plain }), length)
}

fn comment(cursor: &Cursor, language: &Language) -> Option<(Token, usize)> {
    let rest = cursor.rest;
    if let Some((open, close)) = language.syntax.block_comment.filter(|(open, _)| rest.starts_with(open)) {
        return Some((Token::Comment, cursor.through(open.len(), close)));
    }
    let opens = language.syntax.line_comments.iter().any(|open| rest.starts_with(open));
    opens.then(|| {
        let line = cursor.line();
        // In Fortran, `!$` starts an OpenMP or OpenACC directive.
        (if line.starts_with("!$") { Token::Preprocessor } else { comment_token(line) }, line.len())
    })
}

fn string(cursor: &Cursor, language: &Language) -> Option<(Token, usize)> {
    let (rest, syntax) = (cursor.rest, &language.syntax);
    if let Some((open, close)) = syntax.long_strings.iter().find(|(open, _)| rest.starts_with(open)) {
        return Some((Token::String, cursor.through(open.len(), close)));
    }
    let quote = rest.get(..1).filter(|quote| syntax.quotes.contains(quote))?;
    if quote == "'" && syntax.transposes && (is_word(cursor.previous) || b")].'".contains(&cursor.previous)) {
        return None;
    }
    let length = quoted(rest, quote, syntax.escapes, false).unwrap_or_else(|| cursor.line().len());
    let is_key = syntax.quoted_keys && rest[length..].trim_start_matches(' ').starts_with(':');
    Some((if is_key { Token::Key } else { Token::String }, length))
}

/// Reads a word that starts with a sign: `#include`, `@decorator`, `$variable`, `\command`.
fn marked_word(cursor: &Cursor, language: &Language) -> Option<(Token, usize)> {
    let sign = cursor.peek()?;
    let &(_, token) = language.syntax.signs.iter().find(|(known, _)| *known == sign)?;
    if cursor.rest.starts_with("${") {
        let end = cursor.run(2, |byte| !matches!(byte, b'}' | b'$' | b'\n'));
        return Some((token, end + usize::from(cursor.rest[end..].starts_with('}'))));
    }
    let length = cursor.run(1, is_word);
    // `\%` in TeX opens no comment.
    if sign == b'\\' && length == 1 {
        return Some((Token::Plain, 2));
    }
    (length > 1).then_some((token, length))
}
