//! Finds failures inside scripts and pipes, whose last exit code hides what happened before it.
//!
//! Traps in the guide's shell and scripts send runbook a message, called a note, for each failure. The bash files here
//! are those traps, and the modules read the notes.

mod answers;
mod failed_command;
mod note;
mod notes;
mod unseen;
mod written;

use super::Stop;
use crate::bash::without_comments;
use crate::output::Redactor;
use crate::record::is_unfollowed_job;
pub use failed_command::FailedCommand;
pub use note::{Body, Note, Submission};
pub use notes::Notes;
pub use written::{Written, names_submit};

const LONGEST_QUOTE: usize = 80;

/// The functions that watch a shell or a script.
pub fn traps() -> String {
    [include_str!("traps.bash"), include_str!("background.bash"), include_str!("paths.bash")]
        .map(without_comments)
        .concat()
}

/// The script that starts to watch a guide's shell. The shell must have read [`traps`] first.
pub fn for_the_shell() -> String {
    without_comments(include_str!("shell.bash"))
}

/// What went on inside one command or one job.
#[derive(Clone, Debug, Default)]
pub struct TrapReports {
    pub failed_commands: Vec<FailedCommand>,
    /// A warning for each thing that could not be watched.
    pub unseen: Vec<String>,
    /// A sentence for each job that was sent to a scheduler which runbook cannot follow.
    pub unfollowed: Vec<String>,
    /// A note that says why the step cannot pass, whatever its commands did.
    obstacle: Option<Body>,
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

impl TrapReports {
    pub fn of_command(code: &Code, notes: &[Note], written: &Written) -> Self {
        match code {
            Code::Typed { text, functions } => {
                let unseen = unseen::in_command(text, false, notes, written);
                Self::new(notes, &format!("{text}\n{functions}"), unseen, written)
            }
            Code::Script(text) => Self::new(notes, "", unseen::in_command(text, true, notes, written), written),
        }
    }

    /// `submissions` are those that the job may have come from.
    pub fn of_job(notes: &[Note], submissions: &[Submission], written: &Written) -> Self {
        Self::new(notes, "", unseen::in_job(notes, submissions, written), written)
    }

    fn new(notes: &[Note], typed: &str, sentences: Vec<String>, written: &Written) -> Self {
        let is_obstacle =
            |body: &&Body| matches!(body, Body::Refused(_) | Body::Unavailable(_) | Body::Lost | Body::Unreadable(_));
        let (unfollowed, unseen) = sentences.into_iter().partition(|sentence| is_unfollowed_job(sentence));
        let obstacle = notes.iter().map(|note| &note.body).find(is_obstacle).cloned();
        Self {
            failed_commands: failed_command::failed_commands(notes, typed, written.may_signal),
            unseen,
            unfollowed,
            obstacle,
        }
    }

    /// Takes the secrets out of all text that a message will cut short.
    pub fn cleaned(mut self, redactor: &Redactor) -> Self {
        self.failed_commands.iter_mut().for_each(|failed| failed.command = redactor.clean(&failed.command));
        if let Some(Body::Unreadable(text)) = &mut self.obstacle {
            *text = redactor.clean(text);
        }
        self
    }

    /// The failures whose exit code was lost. If the step has failed with `wrong_status`, those that explain it are
    /// left out.
    pub fn hidden(&self, wrong_status: Option<i32>) -> impl Iterator<Item = &FailedCommand> {
        self.failed_commands.iter().filter(move |failed| failed.is_hidden && Some(failed.status) != wrong_status)
    }

    /// The line of a script that `status` came from.
    pub fn cause_of(&self, status: i32) -> Option<&FailedCommand> {
        let same = || {
            self.failed_commands
                .iter()
                .filter(|failed| failed.status == status && (failed.line.is_some() || failed.is_fatal()))
        };
        same().rfind(|failed| failed.line.is_some()).or_else(|| same().next())
    }

    /// Fails if a command was refused, or if what happened cannot be known.
    pub(super) fn check_notes(&self) -> Result<(), Stop> {
        Err(match &self.obstacle {
            Some(Body::Refused(sentence)) => Stop::Fail(sentence.clone()),
            Some(Body::Unavailable(reason)) => Stop::Unavailable(reason.clone()),
            Some(Body::Unreadable(text)) => {
                let start: String = text.chars().take(LONGEST_QUOTE).collect();
                Stop::Unavailable(format!("a report from inside the step cannot be read: `{start}`"))
            }
            Some(_) => Stop::Unavailable(
                "a report from inside the step could not be written; the disk or the quota may be full".to_owned(),
            ),
            None => return Ok(()),
        })
    }
}
