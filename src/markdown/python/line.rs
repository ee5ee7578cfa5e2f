//! One line of a page, without the indentation and the markers of the blocks around it.

pub const TAB: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'t> {
    /// The width of its indentation, in columns.
    pub indent: usize,
    /// The text has no indentation and no line end.
    pub text: &'t str,
    /// The index of `text` in the page after its includes were expanded.
    pub index: usize,
    /// If this line stands for a fence, a comment or a block of HTML, the index of that in `Parser::held`.
    pub held: Option<usize>,
}

impl<'t> Line<'t> {
    pub fn new(line: &'t str, index: usize) -> Self {
        let text = line.trim_start_matches([' ', '\t']);
        let indentation = &line[..line.len() - text.len()];
        Self { indent: width(indentation), text, index: index + indentation.len(), held: None }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// Returns what follows the first `length` bytes, with the space before it as its indentation.
    pub fn after(&self, length: usize) -> Self {
        Self { held: self.held, ..Self::new(&self.text[length..], self.index + length) }
    }

    /// Returns the content that follows a marker of `length` bytes.
    pub fn content(&self, length: usize) -> Self {
        Self { indent: 0, ..self.after(length) }
    }

    /// Removes `columns` of indentation. A line that has less stays as it is.
    pub fn dedented(&self, columns: usize) -> Self {
        Self { indent: self.indent.checked_sub(columns).unwrap_or(self.indent), ..*self }
    }
}

pub fn dedented<'t>(lines: &[Line<'t>], columns: usize) -> Vec<Line<'t>> {
    lines.iter().map(|line| line.dedented(columns)).collect()
}

/// Returns the first line, and the lines after it for as long as they are `wanted`.
pub fn run<'l, 't>(lines: &'l [Line<'t>], wanted: impl Fn(&Line) -> bool) -> &'l [Line<'t>] {
    &lines[..lines.iter().skip(1).position(|line| !wanted(line)).map_or(lines.len(), |index| index + 1)]
}

pub fn next_column(column: usize, byte: u8) -> usize {
    if byte == b'\t' { column / TAB * TAB + TAB } else { column + 1 }
}

pub fn width(prefix: &str) -> usize {
    prefix.bytes().fold(0, next_column)
}
