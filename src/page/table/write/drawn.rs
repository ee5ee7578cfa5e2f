//! Writes into a grid table or a simple table, whose columns are widened where a text does not fit.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::columns::{Columns, pad};
use super::plan::{Change, Plan};
use crate::page::Edit;
use crate::page::lines::{difference, expand_tabs, width};
use crate::page::table::cell::Origin;
use crate::page::table::drawing::{Drawing, Ruler, TAB};
use crate::page::table::model::Table;

pub struct Redrawing<'a> {
    page: &'a str,
    drawing: &'a Drawing,
    rulers: Vec<Ruler<'a>>,
    /// The new lines of each changed cell, by the index of its frame.
    texts: BTreeMap<usize, Vec<String>>,
    /// As they will be.
    pub columns: Columns,
}

impl<'a> Redrawing<'a> {
    pub fn of(page: &'a str, drawing: &'a Drawing, plan: &Plan) -> Self {
        let columns = Columns { is_grid: drawing.is_grid, ranges: drawing.columns.clone() };
        let mut this = Self { page, drawing, rulers: drawing.rulers(page), texts: BTreeMap::new(), columns };
        for change in &plan.changes {
            let Origin::Written(index) = change.cell.origin else { continue };
            let frame = &drawing.frames[index];
            let slots = drawing.slots(frame, &this.rulers);
            let (mut lines, edge) = (this.changed(&slots, change), drawing.indent + drawing.room(frame).start);
            lines.iter_mut().for_each(|line| *line = expand_tabs(line, edge, TAB));
            let widest = lines.iter().map(|line| width(line)).max().unwrap_or(0);
            if !drawing.is_grid || slots.iter().all(|slot| width(page[slot.clone()].trim_end()) < widest) {
                this.widen(&frame.columns, widest + usize::from(drawing.is_grid));
            }
            this.texts.insert(index, lines);
        }
        for (column, text) in plan.added.iter().flat_map(|(_, cells)| cells.iter().enumerate()) {
            this.widen(&(column..column + 1), this.columns.needed(column, text));
        }
        this
    }

    /// The edits of the lines that stay.
    pub fn edits(&self, table: &Table, plan: &Plan) -> Vec<Edit> {
        let Drawing { lines, frames, is_grid, .. } = self.drawing;
        let mut frames_in = vec![Vec::new(); lines.len()];
        for (index, frame) in frames.iter().enumerate() {
            frames_in[frame.lines.clone()].iter_mut().for_each(|line| line.push(index));
        }
        let removed = Vec::from_iter(plan.removed.iter().map(|row| &table.places[*row]));
        // A border that gets another neighbour needs a corner for each of that row's walls.
        let cuts =
            removed.iter().map(|place| place.start).chain(plan.added.iter().map(|(row, _)| table.places[*row].end));
        let cuts = BTreeSet::from_iter(cuts.filter(|_| *is_grid));
        let edit = |(index, line): (usize, &Range<usize>)| {
            if removed
                .get(removed.partition_point(|place| place.end < line.end))
                .is_some_and(|place| place.start < line.end)
            {
                return None;
            }
            let new = if cuts.contains(&line.end) {
                self.columns.border(char::from(self.rulers[index].at(1)))
            } else {
                self.line(index, &frames_in[index])
            };
            if new == self.rulers[index].expanded(0..usize::MAX) {
                return None;
            }
            let (span, new) = difference(&self.page[line.clone()], &new);
            Some((line.start + span.start..line.start + span.end, new.to_owned()))
        };
        lines.iter().enumerate().filter_map(edit).chain(self.without_gap(table, plan)).collect()
    }

    /// A blank line below the headings would end a simple table.
    fn without_gap(&self, table: &Table, plan: &Plan) -> Option<Edit> {
        let first = (1..table.rows.len()).find(|row| plan.removed.get(row - 1) != Some(row)).filter(|row| *row > 1)?;
        let start = table.places[first].start;
        let lines = self.drawing.lines.iter().skip_while(|line| line.end <= start);
        Some((start..lines.take_while(|line| line.is_empty()).last()?.end, String::new()))
    }

    /// The lines of a cell after a change. Those that the change joins make the later ones move up.
    fn changed(&self, slots: &[Range<usize>], Change { cell, text, column, .. }: &Change) -> Vec<String> {
        let text = self.columns.shown(*column, text);
        if cell.text.is_empty() {
            return vec![[if self.drawing.is_grid { " " } else { "" }, text].concat()];
        }
        let (span, new) = cell.edit(text);
        let holds = |offset: usize| slots.iter().position(|slot| offset <= slot.end).unwrap_or(slots.len() - 1);
        let (first, last) = (holds(span.start), holds(span.end));
        let line = [&self.page[slots[first].start..span.start], &new, &self.page[span.end..slots[last].end]].concat();
        let kept = |slots: &[Range<usize>]| Vec::from_iter(slots.iter().map(|slot| self.page[slot.clone()].to_owned()));
        let lines = [kept(&slots[..first]), vec![line], kept(&slots[last + 1..])].concat();
        lines.iter().map(|line| line.trim_end().to_owned()).collect()
    }

    fn widen(&mut self, columns: &Range<usize>, needed: usize) {
        let (ranges, last) = (&mut self.columns.ranges, columns.end - 1);
        let extra = needed.saturating_sub(ranges[last].end - ranges[columns.start].start);
        ranges[last].end += extra;
        ranges[last + 1..].iter_mut().for_each(|range| *range = range.start + extra..range.end + extra);
    }

    /// `frames` are those that have text on the line. All else on it is walls, borders and gaps.
    fn line(&self, index: usize, frames: &[usize]) -> String {
        let (ruler, old, new) = (&self.rulers[index], &self.drawing.columns, &self.columns.ranges);
        let (mut line, mut done, mut column) = (String::new(), 0, 0);
        while column < old.len() {
            let frame = frames
                .iter()
                .map(|at| (at, &self.drawing.frames[*at]))
                .find(|(_, frame)| frame.columns.start == column);
            if let Some((at, frame)) = frame {
                let room = self.drawing.room(frame);
                let text =
                    self.texts.get(at).map(|lines| lines.get(index - frame.lines.start).map_or("", String::as_str));
                line.push_str(ruler.expanded(done..room.start).trim_end());
                pad(&mut line, new[column].start, ' ');
                line.push_str(text.unwrap_or(ruler.expanded(room.clone()).trim_end()));
                (done, column) = (room.end, frame.columns.end);
                pad(&mut line, new[column - 1].end, ' ');
            } else {
                line.push_str(&ruler.expanded(done..old[column].end));
                done = old[column].end;
                pad(
                    &mut line,
                    new[column].end,
                    match ruler.at(done - 1) {
                        sign @ (b'-' | b'=') => char::from(sign),
                        _ => ' ',
                    },
                );
                column += 1;
            }
        }
        (line + ruler.cut(done..usize::MAX)).trim_end().to_owned()
    }
}
