//! What the schedulers' commands print that changes from run to run, for comparing output with a page.

use super::{pbs, slurm};
use crate::names::is_in;
pub use pbs::headings;
pub use slurm::{has_odd_heading, lasting_columns};

pub struct Printed {
    /// Lines that come and go with the state of the queue, by how they start and what they hold.
    pub chatter: &'static [(&'static str, &'static str)],
    /// Regular expressions whose first group changes from run to run.
    pub changing: &'static [&'static str],
    /// A table is the scheduler's if it has one of these headings. All headings here are in upper case.
    pub known_headings: &'static str,
    /// The headings of columns that show the current load.
    pub load: &'static str,
    /// The headings of columns that show a limit, which may look like a measured time.
    pub limits: &'static str,
    /// How the states of jobs that have ended start.
    pub endings: &'static [&'static str],
    /// The reason that a job has for waiting before the scheduler has looked at it.
    pub no_reason: Option<&'static str>,
}

const PRINTED: [&Printed; 2] = [&slurm::PRINTED, &pbs::PRINTED];

/// What a column of a table shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Plain,
    Load,
    Limit,
    /// Load while a job waits or runs, and a result once it has ended.
    State,
    /// Allocated, idle and other, and then the total.
    Counts,
}

pub fn is_chatter(line: &str) -> bool {
    let mut chatter = PRINTED.iter().flat_map(|printed| printed.chatter);
    chatter.any(|(start, inside)| line.starts_with(start) && line.contains(inside))
}

pub fn changing() -> impl Iterator<Item = &'static str> {
    PRINTED.into_iter().flat_map(|printed| printed.changing).copied()
}

pub fn is_ending(state: &str) -> bool {
    PRINTED.iter().flat_map(|printed| printed.endings).any(|ending| state.starts_with(ending))
}

/// Whether a note on a waiting job ends in a reason that tells nothing yet.
pub fn has_no_reason(note: &str) -> bool {
    PRINTED.iter().filter_map(|printed| printed.no_reason).any(|reason| note.ends_with(reason))
}

/// Whether these headings are those of a scheduler's table.
pub fn is_table(headings: &[String]) -> bool {
    headings.iter().any(|heading| PRINTED.iter().any(|printed| is_in(printed.known_headings, heading)))
}

/// `None` for a heading that no scheduler has. `headings` are all those of its table.
pub fn column(heading: &str, headings: &[String]) -> Option<Column> {
    let is_listed = |list: fn(&Printed) -> &str| PRINTED.iter().any(|printed| is_in(list(printed), heading));
    let limit = is_listed(|printed| printed.limits).then_some(Column::Limit);
    let load = is_listed(|printed| printed.load).then_some(Column::Load);
    limit.or_else(|| slurm::column(heading, headings)).or(load)
}
