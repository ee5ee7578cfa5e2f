//! Finds the cells of a simple table, whose borders are runs of `=`.

use std::ops::Range;

use super::frame::{Drawing, Frame};
use super::ruler::Ruler;
use crate::page::table::limits::MOST_COLUMNS;

/// An empty comment. A line with nothing in its first column would continue the row above it.
pub const EMPTY: &str = "..";

pub fn scan(page: &str, lines: Vec<Range<usize>>, indent: usize) -> Drawing {
    let columns = runs(&page[lines[0].clone()]);
    let mut drawing = Drawing { indent, columns, lines, ..Drawing::default() };
    let (rulers, count) = (drawing.rulers(page), drawing.lines.len());
    // The lines of the row that is being read.
    let mut row: Option<Range<usize>> = None;
    for (index, line) in rulers.iter().enumerate().skip(1) {
        let text = line.cut(0..usize::MAX);
        let is_rule = |sign: char| text.starts_with(sign) && text.chars().all(|c| c == sign || c == ' ');
        if is_rule('=') || is_rule('-') {
            row.take().into_iter().for_each(|lines| add_row(&mut drawing, &rulers, lines, Some(text)));
            if let Some((_, last)) = drawing.rows.last_mut().filter(|_| index + 1 < count) {
                *last = index;
            }
            if is_rule('=') && index + 1 < count {
                drawing.heading_rows = drawing.rows.len();
            }
        } else if !line.cut(drawing.columns[0].clone()).trim().is_empty() {
            row.replace(index..index + 1).into_iter().for_each(|lines| add_row(&mut drawing, &rulers, lines, None));
        } else if !text.is_empty() {
            row.get_or_insert(index..index).end = index + 1;
        }
    }
    drawing
}

/// The runs of the `rule` below a row say which of its cells span.
fn add_row(drawing: &mut Drawing, rulers: &[Ruler], lines: Range<usize>, rule: Option<&str>) {
    let (columns, row) = (&drawing.columns, drawing.rows.len());
    let runs = rule.map(runs);
    let starts_cell = |index: &usize| {
        *index == 0 || runs.as_ref().is_none_or(|runs| runs.iter().any(|run| run.start == columns[*index].start))
    };
    let starts = Vec::from_iter((0..columns.len()).filter(starts_cell).chain([columns.len()]));
    for pair in starts.windows(2) {
        let gap = columns.get(pair[1]).map_or(0..0, |next| columns[pair[1] - 1].end..next.start);
        drawing.is_crooked |= rulers[lines.clone()].iter().any(|line| !line.cut(gap.clone()).trim().is_empty());
        drawing.frames.push(Frame { rows: row..row + 1, columns: pair[0]..pair[1], lines: lines.clone() });
    }
    drawing.rows.push((drawing.rows.last().map_or(0, |(_, last)| *last), lines.end - 1));
}

fn runs(border: &str) -> Vec<Range<usize>> {
    let run = |at: &mut usize, run: &str| Some(std::mem::replace(at, *at + run.len() + 1)..*at - 1);
    border.split(' ').scan(0, run).filter(|run| !run.is_empty()).take(MOST_COLUMNS + 1).collect()
}
