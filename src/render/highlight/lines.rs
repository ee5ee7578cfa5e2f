//! Lexers for formats in which the start of a line says what the line is.

use super::languages::VALUES;
use super::program::program;
use super::shell::shell;
use super::token::{Cursor, Token, is_word, quoted};

fn blanks(cursor: &mut Cursor) {
    cursor.emit(Token::Plain, cursor.run(0, |byte| matches!(byte, b' ' | b'\t')));
}

pub fn diff(cursor: &mut Cursor) {
    while let Some(byte) = cursor.peek() {
        let is_heading = ["+++ ", "--- ", "@@", "diff ", "index "].iter().any(|start| cursor.rest.starts_with(start));
        cursor.emit_line(match byte {
            _ if is_heading => Token::Heading,
            b'+' | b'>' => Token::Inserted,
            b'-' | b'<' => Token::Deleted,
            _ => Token::Plain,
        });
    }
}

pub fn yaml(cursor: &mut Cursor) {
    // This is the indentation of the key whose `|` or `>` text is being read.
    let mut text_under = None;
    while !cursor.rest.is_empty() {
        let line = cursor.line();
        let depth = line.len() - line.trim_start_matches(' ').len();
        if text_under.is_some_and(|outer| depth > outer || line.trim().is_empty()) {
            cursor.emit_line(Token::String);
            continue;
        }
        blanks(cursor);
        while cursor.rest.starts_with("- ") {
            cursor.emit(Token::Plain, 2);
            blanks(cursor);
        }
        let key_depth = line.len() - cursor.line().len();
        let key = yaml_key(cursor.line());
        if let Some(length) = key {
            cursor.emit(Token::Key, length);
            cursor.emit(Token::Plain, 1);
            blanks(cursor);
        }
        let opens_text = matches!(cursor.line().trim_end(), "|" | "|-" | "|+" | ">" | ">-" | ">+");
        text_under = opens_text.then_some(if key.is_some() { key_depth } else { depth });
        yaml_value(cursor);
    }
}

fn yaml_key(line: &str) -> Option<usize> {
    let length = line.find(": ").or_else(|| line.trim_end().strip_suffix(':').map(str::len))?;
    let key = &line[..length];
    let is_whole = !key.starts_with(['"', '\'']) || key.ends_with(['"', '\'']);
    (is_whole && !key.starts_with(['#', '{', '[']) && !key.contains(" #")).then_some(length)
}

fn yaml_value(cursor: &mut Cursor) {
    let line = cursor.line();
    if line.starts_with(['"', '\'', '[', '{', '#']) {
        return cursor.embed(line.len() + 1, |cursor| program(cursor, VALUES));
    }
    let value = line.split(" #").next().unwrap_or_default().trim_end();
    let token = match value {
        "true" | "false" | "True" | "False" | "null" | "~" => Token::Constant,
        _ if value.parse::<f64>().is_ok() => Token::Number,
        _ if value.starts_with(['&', '*', '!']) => Token::Variable,
        _ if value.starts_with(['|', '>']) || value == "---" => Token::Plain,
        _ => Token::String,
    };
    cursor.emit(token, value.len());
    blanks(cursor);
    cursor.emit_line(Token::Comment);
}

/// Colours TOML and INI.
pub fn sections(cursor: &mut Cursor) {
    while !cursor.rest.is_empty() {
        let is_section = cursor.peek() == Some(b'[');
        blanks(cursor);
        let line = cursor.line();
        if line.starts_with(['#', ';']) {
            cursor.emit_line(Token::Comment);
            continue;
        }
        if is_section {
            cursor.emit(Token::Heading, line.split('#').next().unwrap_or_default().trim_end().len());
        } else if let Some((key, _)) = line.split_once('=').filter(|(key, _)| !key.contains(['{', '[', '#'])) {
            cursor.emit(Token::Key, key.trim_end().len());
        }
        let line = cursor.line();
        let long_string = ["\"\"\"", "'''"].iter().find_map(|quote| Some(cursor.through(line.find(quote)? + 3, quote)));
        cursor.embed(long_string.unwrap_or(0).max(line.len()) + 1, |cursor| program(cursor, VALUES));
    }
}

pub fn make(cursor: &mut Cursor) {
    const KEYWORDS: [&str; 10] =
        ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif", "include", "define", "endef", "export"];
    while !cursor.rest.is_empty() {
        let line = cursor.line();
        let first = line.split(' ').next().unwrap_or_default();
        if KEYWORDS.contains(&first) {
            cursor.emit(Token::Keyword, first.len());
        } else if let Some(at) = line.find([':', '=']).filter(|_| !line.starts_with(['\t', ' ', '#'])) {
            let assigns = line[at..].trim_start_matches(':').starts_with('=');
            let name = line[..at].trim_end_matches([' ', '\t', '+', '?']);
            cursor.emit(if assigns { Token::Variable } else { Token::Function }, name.len());
        }
        cursor.embed(cursor.line().len() + 1, make_text);
    }
}

fn make_text(cursor: &mut Cursor) {
    while !cursor.rest.is_empty() {
        match cursor.rest.as_bytes() {
            [b'#', ..] => cursor.emit_line(Token::Comment),
            [b'$', b'(' | b'{', ..] => {
                cursor.emit(Token::Variable, cursor.run(2, |byte| !matches!(byte, b')' | b'}' | b'\n')) + 1);
            }
            [b'$', ..] => cursor.emit(Token::Variable, 2),
            _ => cursor.emit(Token::Plain, cursor.run(1, |byte| !matches!(byte, b'$' | b'#'))),
        }
    }
}

/// Colours Dockerfiles and Apptainer definitions, which have a keyword followed by shell code.
pub fn recipe(cursor: &mut Cursor) {
    while !cursor.rest.is_empty() {
        let first = cursor.line().split(' ').next().unwrap_or_default();
        let is_instruction = !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_uppercase());
        if is_instruction || first.starts_with('%') || first.ends_with(':') {
            cursor.emit(Token::Keyword, first.len());
            if first != "RUN" {
                cursor.emit_line(Token::Plain);
                continue;
            }
        }
        let continued = cursor.rest.split_inclusive('\n').take_while(|line| line.ends_with("\\\n")).map(str::len).sum();
        cursor.embed(cursor.through(continued, "\n"), shell);
    }
}

pub fn markdown(cursor: &mut Cursor) {
    let mut fenced = false;
    while !cursor.rest.is_empty() {
        let line = cursor.line().trim_start();
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        fenced ^= is_fence;
        cursor.emit_line(match line {
            _ if is_fence => Token::Comment,
            _ if fenced => Token::Plain,
            _ if line.starts_with("<!--") => Token::Preprocessor,
            _ if line.starts_with('#') => Token::Heading,
            _ if ["!!! ", "??? ", "=== "].iter().any(|marker| line.starts_with(marker)) => Token::Keyword,
            _ => Token::Plain,
        });
    }
}

/// Colours HTML and XML, with template tags.
pub fn markup(cursor: &mut Cursor) {
    let is_name = |byte| is_word(byte) || matches!(byte, b'-' | b':' | b'.');
    let mut in_tag = false;
    while !cursor.rest.is_empty() {
        let (token, length) = match cursor.rest.as_bytes() {
            [b'<', b'!', b'-', b'-', ..] => (Token::Comment, cursor.through(4, "-->")),
            [b'{', b'{', ..] => (Token::Variable, cursor.through(2, "}}")),
            [b'{', b'%', ..] => (Token::Keyword, cursor.through(2, "%}")),
            [b'<', next, ..] if next.is_ascii_alphabetic() || b"/?!".contains(next) => {
                in_tag = true;
                (Token::Key, cursor.run(2, is_name))
            }
            [b'>', ..] if std::mem::take(&mut in_tag) => (Token::Key, 1),
            [b'"' | b'\'', ..] if in_tag => {
                (Token::String, quoted(cursor.rest, &cursor.rest[..1], false, true).unwrap_or(cursor.rest.len()))
            }
            [byte, ..] if in_tag && is_name(*byte) => (Token::Flag, cursor.run(0, is_name)),
            _ => (Token::Plain, 1),
        };
        cursor.emit(token, length);
    }
}
