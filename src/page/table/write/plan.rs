//! What must change in a table for it to have some rows, whatever its kind.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::page::table::cell::{Cell, Origin};
use crate::page::table::model::{Refusal, Row, Table};

/// A refusal, and the part of the table that it is about.
pub type Objection = (Range<usize>, Refusal);

const SPLIT: &str = "give each row and column a cell of its own, or make the change by hand";
const DISAGREES: Refusal =
    Refusal { cause: "this cell spans several places, which now need different texts", help: SPLIT };
const IN_SPAN: Refusal =
    Refusal { cause: "a row must be added or removed among those that this cell spans", help: SPLIT };
pub const DERIVED: Refusal = Refusal {
    cause: "this heading must change, and it stands in several rows or in an option",
    help: "change it by hand, or put the headings into the table's first row",
};
const DISORDER: Refusal =
    Refusal { cause: "its rows would have to change their order", help: "remove it to have a new one written" };

pub struct Change<'a> {
    pub row: usize,
    pub column: usize,
    pub cell: &'a Cell,
    pub text: &'a str,
}

#[derive(Default)]
pub struct Plan<'a> {
    /// In the order of the rows. A cell that spans is here once.
    pub changes: Vec<Change<'a>>,
    pub removed: Vec<usize>,
    /// Each new row, with the old one that it follows.
    pub added: Vec<(usize, &'a [String])>,
}

impl<'a> Plan<'a> {
    /// `rows` are as wide as the table.
    pub fn of(table: &'a Table, rows: &'a [Row]) -> Result<Self, Objection> {
        let (mut plan, mut last, mut texts) = (Self::default(), 0, BTreeMap::new());
        for (index, Row { from, cells }) in rows.iter().enumerate() {
            let Some(row) = (index == 0).then_some(0).or(*from) else {
                plan.added.push((last, cells));
                continue;
            };
            let Some(old) = table.rows.get(row).filter(|_| index == 0 || row > last) else {
                return Err((table.span.clone(), DISORDER));
            };
            plan.removed.extend(last + 1..row);
            last = row;
            for (column, (cell, text)) in old.iter().zip(cells).enumerate() {
                let text = text.trim();
                let earlier = if let Origin::Written(number) = cell.origin { texts.insert(number, text) } else { None };
                match earlier {
                    Some(earlier) if earlier != text => return Err((cell.span.clone(), DISAGREES)),
                    None if text != cell.text && cell.origin == Origin::Derived => {
                        return Err((cell.span.clone(), DERIVED));
                    }
                    None if text != cell.text => plan.changes.push(Change { row, column, cell, text }),
                    _ => {}
                }
            }
        }
        plan.removed.extend(last + 1..table.rows.len());
        plan.check_spans(table)?;
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.removed.is_empty() && self.added.is_empty()
    }

    /// Rows that a cell joins can only go together, and nothing can come between them.
    fn check_spans(&self, table: &Table) -> Result<(), Objection> {
        let is_removed = |row: usize| self.removed.binary_search(&row).is_ok();
        let edges = self.removed.iter().flat_map(|row| [row - 1, *row]);
        let cuts = edges.filter(|above| is_removed(*above) != is_removed(above + 1));
        for above in cuts.chain(self.added.iter().map(|(above, _)| *above)) {
            let mut pairs = table.rows[above].iter().zip(table.rows.get(above + 1).into_iter().flatten());
            if let Some((cell, _)) =
                pairs.find(|(cell, below)| matches!(cell.origin, Origin::Written(_)) && cell.origin == below.origin)
            {
                return Err((cell.span.clone(), IN_SPAN));
            }
        }
        Ok(())
    }
}
