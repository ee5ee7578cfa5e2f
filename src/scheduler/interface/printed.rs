//! The table of what changes from run to run in the output of one scheduler's commands.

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
