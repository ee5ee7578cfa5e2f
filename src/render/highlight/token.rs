//! The kinds of token, and the cursor that writes them out as HTML.

use crate::bytes::find_any;
use crate::render::escape::escape_these;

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
    fn class(self) -> Option<&'static str> {
        Some(match self {
            Self::Plain => return None,
            Self::Keyword => "k",
            Self::Type => "kt",
            Self::Constant => "kc",
            Self::Function => "nf",
            Self::Variable => "nv",
            Self::Key => "nt",
            Self::Flag => "na",
            Self::String => "s",
            Self::Number => "m",
            Self::Comment => "c",
            Self::Preprocessor => "cp",
            Self::Batch => "batch",
            Self::Prompt => "gp",
            Self::Output => "go",
            Self::Inserted => "gi",
            Self::Deleted => "gd",
            Self::Heading => "gh",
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
    #[inline]
    pub fn emit(&mut self, token: Token, length: usize) {
        let (text, rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        self.rest = rest;
        self.previous = text.bytes().next_back().unwrap_or(self.previous);
        match token.class() {
            Some(class) => self.write_span(class, text),
            None => self.plain += text.len(),
        }
    }

    fn write_span(&mut self, class: &str, mut text: &str) {
        escape(&self.unwritten[..self.plain], self.out);
        (self.unwritten, self.plain) = (&self.unwritten[self.plain + text.len()..], 0);
        loop {
            let special = find_any(text.as_bytes(), *b"\n&<>");
            let length =
                special.and_then(|at| Some(at + find_any(&text.as_bytes()[at..], *b"\n")?)).unwrap_or(text.len());
            if length > 0 {
                self.out.push_str("<span class=\"");
                self.out.push_str(class);
                self.out.push_str("\">");
                if special.is_some() {
                    escape(&text[..length], self.out)
                } else {
                    self.out.push_str(text)
                }
                self.out.push_str("</span>");
            }
            let Some(next_line) = text.get(length + 1..) else { return };
            self.out.push('\n');
            text = next_line;
        }
    }

    /// Writes what is left after the last coloured token.
    pub fn finish(self) {
        escape(self.unwritten, self.out);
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

/// Code is never in an attribute, so its many quotes can stay as they are.
fn escape(text: &str, out: &mut String) {
    escape_these(*b"&<>", text, out);
}

/// Every byte outside ASCII counts as part of a word, so that no run ends inside a character.
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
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
