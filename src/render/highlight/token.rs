//! The kinds of token, and the cursor that writes them out as HTML.

use crate::bytes::{copy_until, find_any};
use crate::render::escape::entity;

/// The bytes to escape. Code is never in an attribute, so its many quotes can stay as they are.
const SPECIAL: [u8; 3] = *b"&<>";

/// The kinds of token use Pygments' class names, so that style sheets written for MkDocs still apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Plain,
    Keyword,
    Type,
    Constant,
    Function,
    Variable,
    Key,
    Flag,
    String,
    Number,
    Comment,
    Preprocessor,
    /// An `#SBATCH` or `#PBS` line, which only looks like a comment.
    Batch,
    Prompt,
    Output,
    Inserted,
    Deleted,
    Heading,
}

impl Token {
    fn start_tag(self) -> Option<&'static str> {
        Some(match self {
            Self::Plain => return None,
            Self::Keyword => r#"<span class="k">"#,
            Self::Type => r#"<span class="kt">"#,
            Self::Constant => r#"<span class="kc">"#,
            Self::Function => r#"<span class="nf">"#,
            Self::Variable => r#"<span class="nv">"#,
            Self::Key => r#"<span class="nt">"#,
            Self::Flag => r#"<span class="na">"#,
            Self::String => r#"<span class="s">"#,
            Self::Number => r#"<span class="m">"#,
            Self::Comment => r#"<span class="c">"#,
            Self::Preprocessor => r#"<span class="cp">"#,
            Self::Batch => r#"<span class="batch">"#,
            Self::Prompt => r#"<span class="gp">"#,
            Self::Output => r#"<span class="go">"#,
            Self::Inserted => r#"<span class="gi">"#,
            Self::Deleted => r#"<span class="gd">"#,
            Self::Heading => r#"<span class="gh">"#,
        })
    }
}

/// Walks through code from start to end. Every byte is written exactly once, whatever a lexer makes of it.
pub struct Cursor<'a, 'o> {
    pub rest: &'a str,
    /// The byte before `rest`.
    pub previous: u8,
    /// The code that is not written yet. It starts with `plain` bytes that get no colour, which are written in one go.
    unwritten: &'a str,
    plain: usize,
    out: &'o mut String,
}

impl<'a, 'o> Cursor<'a, 'o> {
    pub fn new(code: &'a str, out: &'o mut String) -> Self {
        Self { rest: code, previous: b'\n', unwritten: code, plain: 0, out }
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    /// Returns the rest of this line, without its end.
    pub fn line(&self) -> &'a str {
        &self.rest[..find_any(self.rest.as_bytes(), *b"\n").unwrap_or(self.rest.len())]
    }

    /// Returns the end of the run of bytes that starts at `from` and that `belongs` accepts.
    pub fn run(&self, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let bytes = self.rest.as_bytes().get(from..).unwrap_or_default();
        from + bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
    }

    /// Returns the end of the first `close` at or after `from`, or the end of the code if there is none.
    pub fn through(&self, from: usize, close: &str) -> usize {
        self.rest[from..].find(close).map_or(self.rest.len(), |at| from + at + close.len())
    }

    /// Writes the next `length` bytes, rounded up to a whole character. No element spans two lines, so that the
    /// result can be cut into lines.
    #[inline(always)]
    pub fn emit(&mut self, token: Token, length: usize) {
        let (text, rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        self.rest = rest;
        self.previous = text.bytes().next_back().unwrap_or(self.previous);
        match token.start_tag() {
            Some(start_tag) => self.write_span(start_tag, text.len()),
            None => self.plain += text.len(),
        }
    }

    /// Writes the plain bytes, and then the `length` bytes after them in colour.
    #[inline(never)]
    fn write_span(&mut self, start_tag: &str, mut length: usize) {
        while self.plain > 0 {
            self.plain -= self.write_up_to(self.plain, SPECIAL);
        }
        while length > 0 {
            if self.unwritten.starts_with('\n') {
                self.out.push('\n');
                (self.unwritten, length) = (&self.unwritten[1..], length - 1);
                continue;
            }
            self.out.push_str(start_tag);
            while length > 0 && !self.unwritten.starts_with('\n') {
                length -= self.write_up_to(length, *b"&<>\n");
            }
            self.out.push_str("</span>");
        }
    }

    /// Writes at most `length` bytes, and returns how many. It ends before a line end among the `stops`, and after any
    /// other of them, which it escapes.
    #[inline(always)]
    fn write_up_to<const N: usize>(&mut self, length: usize, stops: [u8; N]) -> usize {
        let mut done = copy_until(self.unwritten, length, stops, self.out);
        if done < length && self.unwritten.as_bytes()[done] != b'\n' {
            self.out.push_str(entity(self.unwritten.as_bytes()[done]));
            done += 1;
        }
        self.unwritten = &self.unwritten[done..];
        done
    }

    /// Writes what is left after the last coloured token.
    pub fn finish(mut self) {
        while !self.unwritten.is_empty() {
            self.write_up_to(self.unwritten.len(), SPECIAL);
        }
    }

    /// Writes the rest of this line, and its end.
    pub fn emit_line(&mut self, token: Token) {
        self.emit(token, self.line().len() + 1);
    }

    /// Hands the next `length` bytes to another lexer.
    pub fn embed(&mut self, length: usize, lexer: impl FnOnce(&mut Cursor)) {
        let (text, rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        self.rest = text;
        lexer(self);
        self.rest = rest;
    }
}

/// Every byte outside ASCII counts as part of a word, so that no run ends inside a character.
pub fn is_word(byte: u8) -> bool {
    const IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

/// Returns the length of the string that `text` opens with `quote`, or `None` if it is not closed where it must be.
pub fn quoted(text: &str, quote: &str, escapes: bool, multiline: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if escapes => at += 1,
            b'\n' if !multiline => return None,
            _ if byte == quote.as_bytes()[0] && bytes[at..].starts_with(quote.as_bytes()) => {
                return Some(at + quote.len());
            }
            _ => {}
        }
        at += 1;
    }
    None
}
