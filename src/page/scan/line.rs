//! One line of a file, less the indentation and the markers of the blocks around it.

use std::ops::Range;

use crate::page::lines::end_of_line;

#[derive(Clone, Copy, Debug)]
pub struct Line<'t> {
    /// The whole line, without its line end.
    whole: &'t str,
    /// The offset of the line in the page's text.
    start: usize,
    /// The offset after its line end.
    end: usize,
    /// The number of bytes before [`Self::text`].
    skipped: usize,
    /// The columns from one tab stop to the next.
    tab: usize,
    /// The column in the file at which the text starts.
    pub column: usize,
    /// The columns from the edge of the enclosing block to the text.
    pub indent: usize,
    /// The column in the file at which a new line beside this one would start, if that is not its own.
    pub margin: Option<usize>,
}

/// The lines of `text`, which stands at the offset `base` of the page's text.
pub fn lines(text: &str, base: usize, tab: usize) -> impl Iterator<Item = Line<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let (start, ending) = (position, end_of_line(text, position));
        position = ending.end;
        let (whole, start, end) = (&text[start..ending.start], base + start, base + ending.end);
        (start < end).then(|| Line { whole, start, end, skipped: 0, tab, column: 0, indent: 0, margin: None }.after(0))
    })
}

impl<'t> Line<'t> {
    /// The text, without white space at either end.
    pub fn text(&self) -> &'t str {
        self.whole[self.skipped..].trim_end()
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_empty()
    }

    /// The span of [`Self::text`].
    pub fn text_span(&self) -> Range<usize> {
        self.start + self.skipped..self.start + self.skipped + self.text().len()
    }

    /// The span of [`Self::text`] with the indentation from a column on. It has all of a tab that the column divides.
    pub fn span_from(&self, column: usize) -> Range<usize> {
        let (mut reached, text) = (0, self.text_span());
        let passes = |(_, character): &(usize, char)| {
            reached = self.next_column(reached, *character);
            reached > column
        };
        let start = self.whole[..self.skipped].char_indices().find(passes).filter(|_| !text.is_empty());
        start.map_or(text.start, |(index, _)| self.start + index)..text.end
    }

    /// The span of the whole line, with its line end.
    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The offset of the line end.
    pub fn last_offset(&self) -> usize {
        self.start + self.whole.len()
    }

    /// What follows the first `length` bytes of the text, and the spaces after them.
    #[must_use]
    pub fn after(&self, length: usize) -> Self {
        let rest = self.whole[self.skipped + length..].trim_start_matches([' ', '\t']);
        let skipped = self.whole.len() - rest.len();
        let column = self.whole[self.skipped..skipped].chars().fold(self.column, |at, c| self.next_column(at, c));
        Self { skipped, column, indent: self.indent + column - self.column, ..*self }
    }

    /// A part of the text as a line of its own, as in the cell of a table.
    #[must_use]
    pub fn part(&self, range: Range<usize>) -> Self {
        let (whole, start) = (&self.text()[range.clone()], self.text_span().start + range.start);
        Self { whole, start, end: start + whole.len(), skipped: 0, column: 0, indent: 0, margin: None, ..*self }
            .after(0)
    }

    /// The line from a column of its indentation on. A tab that the column divides becomes spaces.
    pub fn code_from(&self, column: usize) -> String {
        let mut reached = 0;
        for (index, character) in self.whole[..self.skipped].char_indices() {
            if reached >= column {
                return " ".repeat(reached - column) + &self.whole[index..];
            }
            reached = self.next_column(reached, character);
        }
        " ".repeat(reached.saturating_sub(column)) + &self.whole[self.skipped..]
    }

    /// What a new line must start with to reach `column` inside the same blocks. List markers become spaces.
    pub fn prefix_to(&self, column: usize) -> String {
        let (mut prefix, mut reached) = (String::new(), 0);
        for character in self.whole[..self.skipped].chars() {
            if self.next_column(reached, character) > column {
                break;
            }
            reached = self.next_column(reached, character);
            prefix.push(if matches!(character, '>' | '\t') { character } else { ' ' });
        }
        // A quote's `>` would take the first space of the content as its own.
        let spaces = if prefix.ends_with('>') && reached == column { 1 } else { column - reached };
        prefix + &" ".repeat(spaces)
    }

    /// What a new line beside this one must start with.
    pub fn prefix(&self) -> String {
        self.prefix_to(self.margin.unwrap_or(self.column))
    }

    fn next_column(&self, column: usize, character: char) -> usize {
        if character == '\t' { column / self.tab * self.tab + self.tab } else { column + 1 }
    }
}

/// The lines without the blank ones at either end.
pub fn trimmed<'l, 't>(lines: &'l [Line<'t>]) -> &'l [Line<'t>] {
    let start = lines.iter().position(|line| !line.is_blank()).unwrap_or(lines.len());
    let end = lines.iter().rposition(|line| !line.is_blank()).map_or(start, |last| last + 1);
    &lines[start..end]
}

/// How many lines come before the first blank one.
pub fn until_blank(lines: &[Line]) -> usize {
    lines.iter().position(Line::is_blank).unwrap_or(lines.len())
}

pub fn least_indent(lines: &[Line]) -> Option<usize> {
    lines.iter().filter(|line| !line.is_blank()).map(|line| line.indent).min()
}

/// Moves the edge of the enclosing block to the right.
pub fn dedent(lines: &mut [Line], columns: usize) {
    for line in lines {
        line.indent = line.indent.saturating_sub(columns);
    }
}

/// How many lines are blank or indented before the first that is neither.
pub fn indented(lines: &[Line]) -> usize {
    lines.iter().take_while(|line| line.is_blank() || line.indent > 0).count()
}

/// Opens a block whose content starts after a marker of `length` bytes. Its other lines decide where its edge is.
pub fn open_after(lines: &mut [Line], length: usize) {
    let (first, rest) = lines.split_at_mut(1);
    dedent(rest, least_indent(rest).unwrap_or(0));
    let edge = rest.iter().find(|line| !line.is_blank()).map(|line| line.column - line.indent);
    first[0] = first[0].after(length);
    (first[0].indent, first[0].margin) = (0, edge);
}
