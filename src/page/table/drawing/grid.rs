//! Finds the cells of a grid table by following its walls from the top down.

use std::ops::Range;

use super::frame::{Drawing, Frame};
use super::ruler::Ruler;
use crate::page::table::limits::MOST_COLUMNS;

/// The columns of a cell's walls, and the lines of its borders.
struct Outline {
    left: usize,
    right: usize,
    top: usize,
    bottom: usize,
}

pub fn scan(page: &str, lines: Vec<Range<usize>>, indent: usize) -> Drawing {
    let mut drawing = Drawing { is_grid: true, indent, lines, ..Drawing::default() };
    let (rulers, last) = (drawing.rulers(page), drawing.lines.len() - 1);
    let right = drawing.lines[0].len() - 1;
    let (outlines, is_whole) = outlines(&rulers, right);
    let sorted = |edge: fn(&Outline) -> usize, end: usize| {
        let mut edges = Vec::from_iter(outlines.iter().map(edge).chain([end]));
        edges.sort_unstable();
        edges.dedup();
        edges
    };
    let (walls, borders) = (sorted(|cell| cell.left, right), sorted(|cell| cell.top, last));
    let index = |edges: &[usize], edge: usize| edges.partition_point(|other| *other < edge);
    let frame = |cell: &Outline| Frame {
        rows: index(&borders, cell.top)..index(&borders, cell.bottom),
        columns: index(&walls, cell.left)..index(&walls, cell.right),
        lines: cell.top + 1..cell.bottom,
    };
    drawing.frames = outlines.iter().map(frame).collect();
    drawing.columns = walls.windows(2).map(|pair| pair[0] + 1..pair[1]).collect();
    drawing.rows = borders.windows(2).map(|pair| (pair[0], pair[1])).collect();
    drawing.heading_rows = borders.iter().position(|line| rulers[*line].cut(0..2) == "+=").unwrap_or(0);
    drawing.is_crooked = !is_whole || rulers.iter().any(|line| !line.cut(right + 1..usize::MAX).is_empty());
    drawing
}

/// Also returns whether every cell has its walls and borders.
fn outlines(lines: &[Ruler], right: usize) -> (Vec<Outline>, bool) {
    let (mut cells, mut open, mut is_whole) = (Vec::<Outline>::new(), Vec::<usize>::new(), true);
    // The stretches of this line that are borders.
    let mut borders = vec![(0, right)];
    for (top, line) in lines.iter().enumerate() {
        open.retain(|index| {
            let cell = &mut cells[*index];
            cell.bottom = top;
            let is_border = [cell.left, cell.right].iter().all(|wall| line.at(*wall) == b'+')
                && line.cut(cell.left..cell.right).bytes().all(|byte| b"+-=".contains(&byte));
            is_whole &= [cell.left, cell.right].iter().all(|wall| b"|+".contains(&line.at(*wall)));
            match borders.last_mut() {
                Some((_, end)) if is_border && *end == cell.left => *end = cell.right,
                _ => borders.extend(is_border.then_some((cell.left, cell.right))),
            }
            !is_border
        });
        for (start, end) in borders.drain(..).filter(|_| top + 1 < lines.len()) {
            // A `|` in a command is no wall, because it does not lead down to a corner.
            let is_wall = |column: &usize| {
                let mut below = lines[top + 1..].iter().map(|line| line.at(*column));
                line.at(*column) == b'+' && below.find(|sign| *sign != b'|') == Some(b'+')
            };
            let walls = (start + 1..end).filter(is_wall).take(MOST_COLUMNS.saturating_sub(open.len()));
            for pair in Vec::from_iter([start].into_iter().chain(walls).chain([end])).windows(2) {
                open.push(cells.len());
                cells.push(Outline { left: pair[0], right: pair[1], top, bottom: top });
            }
        }
        open.sort_by_key(|index| cells[*index].left);
    }
    (cells, is_whole && open.is_empty())
}
