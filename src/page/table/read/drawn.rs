//! Reads the text of a grid table or a simple table.

use crate::page::table::arrange::{Written, WrittenRow};
use crate::page::table::cell::Cell;
use crate::page::table::drawing::{Drawing, EMPTY};
use crate::page::table::model::{Kind, Refusal, Table};

const CROOKED: Refusal = Refusal {
    cause: "its columns are not straight",
    help: "line up its borders and texts , or make it a `list-table`",
};

/// `prefix` is what a new line of the table must start with.
pub fn drawn(page: &str, drawing: Drawing, prefix: String) -> Table {
    let (rulers, lines) = (drawing.rulers(page), &drawing.lines);
    let row = |(above, last): &(usize, usize)| WrittenRow::without_spans([], lines[*above].end..lines[*last].end);
    let mut rows: Vec<WrittenRow> = drawing.rows.iter().map(row).collect();
    for frame in &drawing.frames {
        let slots = drawing.slots(frame, &rulers);
        let start = slots.first().map_or(rows[frame.rows.start].place.end, |slot| slot.start);
        let mut cell = Cell::of(slots.into_iter().map(|slot| (slot.start, &page[slot])), start);
        if cell.text == EMPTY {
            cell.text.clear();
        }
        rows[frame.rows.start].cells.push((cell, frame.rows.len(), frame.columns.len()));
    }
    let span = lines[0].start..lines[lines.len() - 1].end;
    let is_crooked = drawing.is_crooked;
    let heading_rows = drawing.heading_rows;
    Written { rows, heading_rows, span, kind: Kind::Drawn(drawing), prefix, is_rst: true }
        .arranged()
        .refusing(is_crooked.then_some(CROOKED))
}
