//! Colours shell scripts, in which a word's position decides what it is.

use super::token::{Cursor, Token, is_word};
use crate::bash::HereDocument;
use crate::scheduler::request::is_option_line;

/// A command follows each of these keywords.
const BEFORE_COMMAND: [&str; 9] = ["if", "then", "elif", "else", "while", "until", "do", "time", "!"];
const OTHER_KEYWORDS: [&str; 7] = ["fi", "done", "for", "case", "esac", "select", "function"];
const DECLARATIONS: [&str; 4] = ["export", "local", "declare", "readonly"];

/// For each byte, whether it ends a word.
const ENDS_WORD: [bool; 256] = {
    let (mut table, mut signs) = ([false; 256], b" \t\n\\'\"$;|&()<>`".as_slice());
    while let [sign, rest @ ..] = signs {
        (table[*sign as usize], signs) = (true, rest);
    }
    table
};

/// What the next word is.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Command,
    Argument,
    Declaration,
    /// The value of an assignment, after which a command may still come.
    Value,
    In,
}

pub fn comment_token(line: &str) -> Token {
    if is_option_line(line) { Token::Batch } else { Token::Comment }
}

pub fn shell(cursor: &mut Cursor) {
    let mut expect = Expect::Command;
    let mut heredoc = None;
    while let Some(byte) = cursor.peek() {
        match byte {
            b'\n' => {
                cursor.emit(Token::Plain, 1);
                expect = Expect::Command;
                if let Some(HereDocument { end, .. }) = heredoc.take() {
                    heredoc_body(cursor, end);
                }
            }
            b' ' | b'\t' => {
                cursor.emit(Token::Plain, cursor.run(0, |byte| matches!(byte, b' ' | b'\t')));
                if expect == Expect::Value {
                    expect = Expect::Command;
                }
            }
            b'#' if cursor.previous.is_ascii_whitespace() => {
                let line = cursor.line();
                cursor.emit(comment_token(line), line.len());
            }
            b'\\' => cursor.emit(Token::Plain, 2),
            b'\'' => cursor.emit(Token::String, cursor.through(1, "'")),
            b'"' => double_quoted(cursor),
            b'$' if cursor.rest.starts_with("$((") => cursor.emit(Token::Variable, cursor.through(3, "))")),
            b'$' => {
                let length = variable(cursor);
                cursor.emit(if length > 1 { Token::Variable } else { Token::Plain }, length);
            }
            b'&' if matches!(cursor.previous, b'>' | b'<') => cursor.emit(Token::Plain, 1),
            b';' | b'|' | b'&' | b'(' | b'`' => {
                cursor.emit(Token::Plain, 1);
                expect = Expect::Command;
            }
            b'<' | b'>' | b')' => {
                heredoc = heredoc.or_else(|| HereDocument::at(cursor.rest));
                cursor.emit(Token::Plain, cursor.run(0, |next| next == byte));
                expect = Expect::Argument;
            }
            _ => expect = word(cursor, expect),
        }
    }
}

fn word(cursor: &mut Cursor, expect: Expect) -> Expect {
    let length = cursor.run(1, |byte| !ENDS_WORD[usize::from(byte)]);
    let (word, name) = (&cursor.rest[..length], cursor.run(0, is_word));
    let assigns = name > 0 && (word[name..].starts_with('=') || word[name..].starts_with("+="));
    let (token, length, next) = match expect {
        Expect::Command if assigns => (Token::Variable, name, Expect::Value),
        Expect::Declaration if assigns => (Token::Variable, name, expect),
        Expect::Command if BEFORE_COMMAND.contains(&word) => (Token::Keyword, length, Expect::Command),
        Expect::Command if OTHER_KEYWORDS.contains(&word) => (Token::Keyword, length, Expect::In),
        Expect::Command if DECLARATIONS.contains(&word) => (Token::Keyword, length, Expect::Declaration),
        Expect::Command if word == "{" || word == "}" => (Token::Plain, length, Expect::Command),
        Expect::Command => (Token::Function, length, Expect::Argument),
        Expect::In if word == "in" => (Token::Keyword, length, Expect::Argument),
        _ if word.starts_with('-') && length > 1 && cursor.previous.is_ascii_whitespace() => {
            (Token::Flag, word.find('=').unwrap_or(length), expect)
        }
        _ => (Token::Plain, length, expect),
    };
    cursor.emit(token, length);
    next
}

/// Returns the length of the expansion that starts at the cursor's `$`.
fn variable(cursor: &Cursor) -> usize {
    match cursor.rest.as_bytes().get(1) {
        Some(b'{') => cursor.run(2, |byte| !matches!(byte, b'}' | b'\n')) + 1,
        Some(b'?' | b'#' | b'@' | b'*' | b'!' | b'$') => 2,
        _ => cursor.run(1, is_word),
    }
}

fn double_quoted(cursor: &mut Cursor) {
    let mut at = 1;
    loop {
        at = cursor.run(at, |byte| !matches!(byte, b'"' | b'\\' | b'$'));
        match cursor.rest.as_bytes().get(at..).unwrap_or_default() {
            [b'\\', ..] => at += 2,
            [b'$', next, ..] if is_word(*next) || *next == b'{' => {
                cursor.emit(Token::String, at);
                cursor.emit(Token::Variable, variable(cursor));
                at = 0;
            }
            [b'$', ..] => at += 1,
            _ => return cursor.emit(Token::String, at + 1),
        }
    }
}

fn heredoc_body(cursor: &mut Cursor, end: &str) {
    while !cursor.rest.is_empty() {
        let line = cursor.line();
        if line.trim() == end {
            return cursor.emit_line(Token::Plain);
        }
        cursor.emit_line(if comment_token(line) == Token::Batch { Token::Batch } else { Token::String });
    }
}
