//! The table of what changes from run to run in the output of one scheduler's commands.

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
