//! Finds failures inside scripts and pipes, whose last exit code hides what happened before it.
//!
//! Traps in the guide's shell and scripts send runbook a message, called a note, for each failure. `kit` holds those
//! traps. The other modules here read the notes.

pub mod kit;
mod note;
mod slip;
mod unseen;
mod written;

use super::Stop;
use note::Body;
pub use note::{Label, Note, Submission};
pub use slip::Slip;
pub use written::{Written, names_submit};

/// What went on inside one command or one job.
#[derive(Clone, Debug, Default)]
pub struct Inside {
    pub slips: Vec<Slip>,
    /// A warning for each thing that could not be watched.
    pub unseen: Vec<String>,
    /// The start of a note that cannot be read.
    pub unreadable: Option<String>,
    /// True if one of the guide's scripts ran.
    pub has_scripts: bool,
}

/// The text that a command's notes are about.
#[derive(Clone, Debug)]
pub enum Code {
    /// The command, and the functions that earlier ones defined.
    Typed {
        text: String,
        functions: String,
    },
    Script(String),
}

impl Inside {
    pub fn of_command(code: &Code, notes: &[Note], written: &Written) -> Self {
        match code {
            Code::Typed { text, functions } => {
                Self::new(notes, &format!("{text}\n{functions}"), unseen::in_command(text, false, notes, written))
            }
            Code::Script(text) => {
                Self { has_scripts: true, ..Self::new(notes, "", unseen::in_command(text, true, notes, written)) }
            }
        }
    }

    /// `submissions` are those that the job may have come from.
    pub fn of_job(notes: &[Note], submissions: &[Submission], written: &Written) -> Self {
        Self::new(notes, "", unseen::in_job(notes, submissions, written))
    }

    fn new(notes: &[Note], typed: &str, unseen: Vec<String>) -> Self {
        let unreadable =
            |note: &Note| if let Body::Unreadable(start) = &note.body { Some(start.clone()) } else { None };
        Self {
            slips: slip::slips(notes, typed),
            has_scripts: !unseen.is_empty() || notes.iter().any(|note| matches!(note.body, Body::Began { .. })),
            unseen,
            unreadable: notes.iter().find_map(unreadable),
        }
    }

    /// The failures whose exit code was lost. If the step has failed with `wrong_status`, those that explain it are
    /// left out.
    pub fn hidden(&self, wrong_status: Option<i32>) -> impl Iterator<Item = &Slip> {
        self.slips.iter().filter(move |slip| slip.is_hidden && Some(slip.status) != wrong_status)
    }

    /// The line of a script that `status` came from.
    pub fn cause_of(&self, status: i32) -> Option<&Slip> {
        let same =
            || self.slips.iter().filter(|slip| slip.status == status && (slip.line.is_some() || slip.is_fatal()));
        same().rfind(|slip| slip.line.is_some()).or_else(|| same().next())
    }

    pub(super) fn check_readable(&self) -> Result<(), Stop> {
        let unreadable =
            |start| Err(Stop::Unavailable(format!("a report from inside the step cannot be read: `{start}`")));
        self.unreadable.as_ref().map_or(Ok(()), unreadable)
    }
}
