//! A line, addressed by the columns that a reader sees and not by bytes.

use std::borrow::Cow;
use std::ops::Range;

use crate::page::lines::width;

pub const TAB: usize = 8;

pub struct Ruler<'t> {
    text: &'t str,
    /// Where the character in each column starts. In ASCII that is the column itself.
    starts: Option<Vec<usize>>,
}

impl<'t> Ruler<'t> {
    /// `indent` is the column of the file that `text` starts in, which tabs depend on.
    pub fn new(text: &'t str, indent: usize) -> Self {
        let starts = (!text.is_ascii() || text.contains('\t')).then(|| {
            let mut starts = Vec::with_capacity(text.len());
            for (at, sign) in text.char_indices() {
                let columns = if sign == '\t' {
                    TAB - (indent + starts.len()) % TAB
                } else {
                    width(&text[at..at + sign.len_utf8()])
                };
                starts.extend(std::iter::repeat_n(at, columns));
            }
            starts
        });
        Self { text, starts }
    }

    /// A space for a column past the end.
    pub fn at(&self, column: usize) -> u8 {
        self.text.as_bytes().get(self.byte(column)).copied().unwrap_or(b' ')
    }

    /// With spaces for its tabs.
    pub fn expanded(&self, columns: Range<usize>) -> Cow<'t, str> {
        let Some(starts) = self.starts.as_ref().filter(|_| self.cut(columns.clone()).contains('\t')) else {
            return self.cut(columns).into();
        };
        let column = |at: usize| if self.at(at) == b'\t' { " " } else { self.cut(at..at + 1) };
        (columns.start..columns.end.min(starts.len())).map(column).collect()
    }

    pub fn bytes(&self, columns: Range<usize>) -> Range<usize> {
        self.byte(columns.start)..self.byte(columns.end.max(columns.start))
    }

    pub fn cut(&self, columns: Range<usize>) -> &'t str {
        &self.text[self.bytes(columns)]
    }

    fn byte(&self, column: usize) -> usize {
        match &self.starts {
            Some(starts) if column > 0 => starts.get(column).copied().unwrap_or(self.text.len()),
            _ => column.min(self.text.len()),
        }
    }
}
