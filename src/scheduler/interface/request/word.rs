//! A word of a script or a command, with its place, and the option that it gives.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The word without its quotes.
    pub text: String,
    /// The place of the word, with its quotes, in the text that holds the script.
    pub span: Range<usize>,
}

/// Where one line of a script stands in the text that holds it, such as a page.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The place of the line, without the white space around it.
    span: Range<usize>,
    /// The length of the line's indentation in the script. It is `None` if the text does not contain the line
    /// unchanged, for example because the line is included from another file.
    indent: Option<usize>,
}

impl Origin {
    /// `within` is the part of `text` that holds `line`. It may start with the markers of a list or a block quote.
    pub fn of(text: &str, line: &str, within: Range<usize>) -> Self {
        let (there, own) = (text.get(within.clone()).unwrap_or_default(), line.trim_ascii());
        let (start, length, indent) = match if own.is_empty() { Some(0) } else { there.rfind(own) } {
            Some(at) => (at, own.len(), Some(line.len() - line.trim_ascii_start().len())),
            None => (there.len() - there.trim_ascii_start().len(), there.trim_ascii().len(), None),
        };
        Self { span: within.start + start..within.start + start + length, indent }
    }

    /// Returns the place of some `bytes` of the line in the text. If that is unknown, returns the place of the whole
    /// line.
    pub fn span(&self, bytes: Range<usize>) -> Range<usize> {
        let moved = |at: usize, indent: usize| (self.span.start + at).saturating_sub(indent);
        self.indent.map_or(self.span.clone(), |indent| moved(bytes.start, indent)..moved(bytes.end, indent))
    }
}

/// An option that contains such a dash is reported for the dash, and not as an unknown option.
pub fn is_typographic_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// One option, as the page gives it.
#[derive(Debug)]
pub struct Given<'a> {
    pub word: &'a Word,
    pub name: Name,
    pub value: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// Slurm's long name, or PBS's letter.
    Known(&'static str),
    /// The name is certainly wrong. The text says what to do about it.
    Wrong(String),
    /// The name is certainly wrong, and `meant` is certainly the option that the author meant.
    Misspelt { help: String, meant: String },
    /// The scheduler has no such option, but a plugin at the site may add it.
    Foreign,
}

impl Given<'_> {
    /// Returns the option as it is written, without its value.
    pub fn written(&self) -> &str {
        self.word.text.split('=').next().unwrap_or_default()
    }
}
