//! Where the cells of a drawn table are.

use std::ops::Range;

use super::ruler::Ruler;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Drawing {
    pub is_grid: bool,
    /// The column of the file that the table's left edge is in.
    pub indent: usize,
    /// The spans of its lines, each from the table's left edge on.
    pub lines: Vec<Range<usize>>,
    /// The part of a line that each column takes.
    pub columns: Vec<Range<usize>>,
    /// Row by row, and from left to right.
    pub frames: Vec<Frame>,
    /// For each row, the index of the line above it and that of its last. A border below it counts as its own.
    pub rows: Vec<(usize, usize)>,
    pub heading_rows: usize,
    /// True if a wall is missing, or text stands between two columns.
    pub is_crooked: bool,
}

/// One cell. All are ranges of indexes into the drawing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub lines: Range<usize>,
}

impl Drawing {
    pub fn rulers<'t>(&self, page: &'t str) -> Vec<Ruler<'t>> {
        self.lines.iter().map(|line| Ruler::new(&page[line.clone()], self.indent)).collect()
    }

    /// The part of a line that a cell takes. The last cell of a simple table may run on.
    pub fn room(&self, frame: &Frame) -> Range<usize> {
        let runs_on = !self.is_grid && frame.columns.end == self.columns.len();
        self.columns[frame.columns.start].start..if runs_on {
            usize::MAX
        } else {
            self.columns[frame.columns.end - 1].end
        }
    }

    /// The span of each line of a cell, with its padding.
    pub fn slots(&self, frame: &Frame, rulers: &[Ruler]) -> Vec<Range<usize>> {
        let slot = |index: usize| {
            let (bytes, start) = (rulers[index].bytes(self.room(frame)), self.lines[index].start);
            start + bytes.start..start + bytes.end
        };
        frame.lines.clone().map(slot).collect()
    }
}
