//! Finds the parts of a scheduler command's output that change from run to run, so that the rest can be compared with a
//! page.

pub use super::interface::Column;
use super::interface::Printed;
use super::known::KNOWN;
use super::{pbs, slurm};
use crate::names::is_in;
pub use pbs::headings;
pub use slurm::{has_odd_heading, lasting_columns};

fn all() -> impl Iterator<Item = &'static Printed> {
    KNOWN.into_iter().map(|family| family.printed)
}

pub fn is_chatter(line: &str) -> bool {
    let mut chatter = all().flat_map(|printed| printed.chatter);
    chatter.any(|(start, inside)| line.starts_with(start) && line.contains(inside))
}

pub fn changing() -> impl Iterator<Item = &'static str> {
    all().flat_map(|printed| printed.changing).copied()
}

pub fn is_ending(state: &str) -> bool {
    all().flat_map(|printed| printed.endings).any(|ending| state.starts_with(ending))
}

/// True if the note on a waiting job ends in the reason that means "not yet looked at".
pub fn has_no_reason(note: &str) -> bool {
    all().filter_map(|printed| printed.no_reason).any(|reason| note.ends_with(reason))
}

/// Whether these headings are those of a scheduler's table.
pub fn is_table(headings: &[String]) -> bool {
    headings.iter().any(|heading| all().any(|printed| is_in(printed.known_headings, heading)))
}

/// Returns `None` for a heading that no scheduler uses. `headings` are all the headings of the same table.
pub fn column(heading: &str, headings: &[String]) -> Option<Column> {
    let is_listed = |list: fn(&Printed) -> &str| all().any(|printed| is_in(list(printed), heading));
    let limit = is_listed(|printed| printed.limits).then_some(Column::Limit);
    let load = is_listed(|printed| printed.load).then_some(Column::Load);
    limit.or_else(|| slurm::column(heading, headings)).or(load)
}
