//! A word of a script or a command, with its place.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// Where it is written, quotes included, in the text that holds the script.
    pub span: Range<usize>,
}

/// Where one line of a script stands in the text that holds it, such as a page.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The line without the white space around it.
    span: Range<usize>,
    /// The length of the white space before it, in the script. `None` if the text does not hold the line as it is,
    /// as for a line that another file supplies.
    indent: Option<usize>,
}

impl Origin {
    /// `within` is the part of `text` that holds `line`, perhaps after the signs of a list or a quote.
    pub fn of(text: &str, line: &str, within: Range<usize>) -> Self {
        let (there, own) = (text.get(within.clone()).unwrap_or_default(), line.trim_ascii());
        let (start, length, indent) = match if own.is_empty() { Some(0) } else { there.rfind(own) } {
            Some(at) => (at, own.len(), Some(line.len() - line.trim_ascii_start().len())),
            None => (there.len() - there.trim_ascii_start().len(), there.trim_ascii().len(), None),
        };
        Self { span: within.start + start..within.start + start + length, indent }
    }

    /// The place in the text of some bytes of the line, or else of the whole line.
    pub fn span(&self, bytes: Range<usize>) -> Range<usize> {
        let moved = |at: usize, indent: usize| (self.span.start + at).saturating_sub(indent);
        self.indent.map_or(self.span.clone(), |indent| moved(bytes.start, indent)..moved(bytes.end, indent))
    }
}

/// An option that has one is reported as that, and not as unknown.
pub fn is_typographic_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}
