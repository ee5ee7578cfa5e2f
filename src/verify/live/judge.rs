//! Whether a command passed, by how it ended and by what it printed.

use super::command::Typed;
use super::terminal::Terminal;
use crate::guide::{Intent, Move, Prompt, Status, special_space};
use crate::shell::Ending;
use crate::verify::Stop;
use crate::verify::output::Trouble;

pub struct Ended<'a> {
    pub typed: &'a Typed<'a>,
    /// Not that of `typed` if the line went to a program.
    pub intent: &'a Intent,
    pub trouble: &'a Trouble,
    /// The step's `expect` options.
    pub expected: &'a [String],
}

impl Ended<'_> {
    /// `terminal` tells what the loss of a shell means.
    pub fn judge(&self, ending: &Ending, terminal: Option<&Terminal>) -> Result<(), Stop> {
        let objection = match (ending, self.intent.shell) {
            // With `exit=N`, a page may show that a shell is refused.
            (&Ending::Status(status), Move::Opens | Move::Replaces) if self.wanted_failure() != Some(status) => {
                Some(format!("no shell opened: the command exited {status}"))
            }
            // A bare `exit` passes on the status of the command before it, which has been judged.
            (&(Ending::Left(status) | Ending::Closed(Some(status))), Move::Leaves { bare }) => {
                let error = self.trouble.missing_command.as_ref().or(self.trouble.module_error.as_ref());
                self.wrong_status(status).filter(|_| !bare).or_else(|| self.printed(error))
            }
            (&Ending::Status(status), _) => self.wrong_status(status).or_else(|| self.printed(self.error_line())),
            (Ending::Entered, _) => self.printed(self.error_line()),
            (Ending::AtPrompt, _) => match self.wanted_failure() {
                Some(wanted) => Some(format!("the program is still running, so it has no status, not {wanted}")),
                None => self.printed(self.error_line()),
            },
            (Ending::Question(question), _) if question.is_empty() => {
                Some("the command waits for input that nobody gives".to_owned())
            }
            (Ending::Question(question), _) => Some(format!("no `answer` for the question `{question}`")),
            (Ending::Unsupported(reason), _) => Some(reason.clone()),
            _ if let Some(line) = &self.trouble.dropped_connection => return Err(Stop::Unavailable(line.clone())),
            _ if let Some(terminal) = terminal => return Err(terminal.loss(ending)),
            _ => Some("the shell has ended".to_owned()),
        };
        objection.map_or(Ok(()), |reason| Err(Stop::Fail(reason)))
    }

    /// A site may print advice as an error, so one counts only now that no job has come of the command.
    pub fn judge_without_a_job(&self) -> Result<(), Stop> {
        let counts = |line: &&String| self.intent.names_submit && !self.intent.handles_failure && !self.is_meant(line);
        self.printed(self.trouble.submission_error.as_ref().filter(counts))
            .map_or(Ok(()), |reason| Err(Stop::Fail(reason)))
    }

    fn wanted_failure(&self) -> Option<i32> {
        if let Status::Exactly(wanted @ 1..) = self.typed.status { Some(wanted.into()) } else { None }
    }

    fn wrong_status(&self, status: i32) -> Option<String> {
        (!self.typed.status.accepts(status)).then(|| {
            let wanted = self.wanted_failure().map(|wanted| format!(", not {wanted}"));
            let cause = self.trouble.missing_command.as_ref().map(|line| {
                let space = special_space(line).map(|(_, space)| space);
                let note = space.map(|space| format!(" (U+{:04X} in it is no space to the shell)", u32::from(space)));
                format!(": {}{}", line.trim_start_matches("bash: "), note.unwrap_or_default())
            });
            format!("the command exited {status}{}{}", wanted.unwrap_or_default(), cause.unwrap_or_default())
        })
    }

    /// A printed error counts only against a command that was meant to succeed.
    fn printed(&self, error: Option<&String>) -> Option<String> {
        error.filter(|_| self.typed.status == Status::Exactly(0)).map(|line| format!("the output has an error: {line}"))
    }

    /// The page shows this error, or asserts it.
    fn is_meant(&self, line: &str) -> bool {
        self.typed.shown.contains(line) || self.expected.iter().any(|text| line.contains(text))
    }

    /// A line that tells of a failure which left no status behind.
    fn error_line(&self) -> Option<&String> {
        self.shells_error().or_else(|| self.exception()).or_else(|| self.jobs_error())
    }

    fn shells_error(&self) -> Option<&String> {
        let Trouble { refusal, missing_command, module_error, .. } = self.trouble;
        [refusal, missing_command, module_error].into_iter().flatten().next().filter(|_| !self.intent.only_shows)
    }

    fn exception(&self) -> Option<&String> {
        let in_python = self.typed.prompt.and_then(Prompt::of_program) == Some(Prompt::PYTHON);
        self.trouble.python_error.as_ref().filter(|line| in_python && !self.typed.shown.contains(line.as_str()))
    }

    /// What `srun` runs is a job too.
    fn jobs_error(&self) -> Option<&String> {
        let in_srun = self.trouble.missing_in_script.as_ref().filter(|_| self.typed.text.contains("srun"));
        let refusal = self.trouble.refused_job.as_ref().filter(|line| !self.is_meant(line));
        let error = self.trouble.failed_task.as_ref().or(in_srun).or(refusal);
        error.filter(|_| self.intent.may_submit && !self.intent.handles_failure)
    }
}
