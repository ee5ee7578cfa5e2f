//! The table of what one scheduler's commands print: what changes from run to run, and whose jobs it is about.

use crate::names::is_in;

pub struct Printed {
    /// Messages that appear only in some states of the queue. Each pair is the start of the line and a text inside it.
    pub chatter: &'static [(&'static str, &'static str)],
    /// Regular expressions whose first group changes from run to run.
    pub changing: &'static [&'static str],
    /// A table comes from this scheduler if it has one of these headings. All headings here are in upper case.
    pub known_headings: &'static str,
    /// The headings of columns that show the current load.
    pub load: &'static str,
    /// The headings of columns that show a limit, which may look like a measured time.
    pub limits: &'static str,
    /// The names of the states of ended jobs, or the start of each name.
    pub endings: &'static [&'static str],
    /// The reason that is shown for a waiting job before the scheduler has looked at it.
    pub no_reason: Option<&'static str>,
    /// The commands whose plain arguments are job ids.
    pub id_takers: &'static str,
    /// The options of those commands whose value is another number.
    pub number_options: &'static str,
    /// Their options whose value is a job id.
    pub id_options: &'static str,
    /// The options of a request for a job whose value may be just the id of another.
    pub dependency_options: &'static str,
    /// What a program lists with these arguments, if that is jobs or people.
    pub query: for<'a> fn(&str, &[&'a str]) -> Option<Query<'a>>,
    /// The other headings of such lists, besides those above.
    pub more_headings: &'static str,
    /// A regular expression for each usual form of a job's row, with the heading that it has.
    pub shapes: &'static [(&'static str, &'static str)],
    /// The text before the id, in the first line of all that is known about a job.
    pub records: &'static [&'static str],
    /// The starts of error messages that do not name their program.
    pub complaints: &'static [&'static str],
}

/// What the rows of a list are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Jobs,
    Processes,
    /// Users, with their accounts or their usage.
    People,
    /// Logins.
    Sessions,
}

/// What a command asks to have listed. Its words are as they were typed.
pub struct Query<'a> {
    pub subject: Subject,
    /// The ids or users that the list is limited to, if it is.
    pub only: Vec<&'a str>,
    /// The users whose jobs are listed. It is empty for everyone's.
    pub users: Vec<&'a str>,
    /// True if a row can be recognised without its heading.
    pub has_known_rows: bool,
    /// True if only the number of rows is printed.
    pub is_counted: bool,
    /// True if the order of the rows depends on the load, and only the first may be printed.
    pub is_cut: bool,
}

impl Query<'_> {
    pub fn of(subject: Subject) -> Self {
        Self { subject, only: Vec::new(), users: Vec::new(), has_known_rows: false, is_counted: false, is_cut: false }
    }
}

/// The values of these `options`, whether they are given as `-j 1`, `-j1` or `--jobs=1`.
pub fn values<'a>(arguments: &[&'a str], options: &str) -> Vec<&'a str> {
    let value = |(index, word): (usize, &&'a str)| match word.split_once('=') {
        _ if is_in(options, word) => arguments.get(index + 1).copied(),
        Some((name, value)) if is_in(options, name) => Some(value),
        _ => word
            .split_at_checked(2)
            .filter(|(name, _)| name.starts_with('-') && is_in(options, name))
            .map(|(_, value)| value),
    };
    arguments.iter().enumerate().filter_map(value).collect()
}

/// What a column of a table shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Plain,
    Load,
    Limit,
    /// The column shows the current load while a job waits or runs, and the job's result once it has ended.
    State,
    /// The column shows four counts: allocated, idle, other and total.
    Counts,
}
