//! Whether one command went as its step asks.

use super::{Asked, CommandSeen, Doubts, Place, Queue, unproven};
use crate::guide::{Move, Status, special_space};
use crate::output::ErrorsInOutput;
use crate::scheduler::words::asks_for_a_job;
use crate::shell::Ending;
use crate::verify::Stop;
use crate::verify::inside::FailedCommand;

/// Judges one command. The scheduler's listing is checked apart from this, because it may come as late as the end of
/// the guide.
pub fn judge_command(asked: &Asked, seen: &CommandSeen) -> Result<(), Stop> {
    let errors = seen.errors.as_ref().ok_or_else(|| unproven("the command's output was not read"))?;
    let ended = Ended { asked, seen, errors };
    let judged = seen.halted.clone().map_or_else(|| seen.inside.check_notes().and_then(|()| ended.judge()), Err);
    if let Some(line) = errors.job_limit.as_ref().filter(|line| !is_meant(asked, seen, line)) {
        return Err(unproven(line));
    }
    // A wrapper may swallow the exit code of a command that found no controller.
    let is_affected = matches!(judged, Err(Stop::Fail(_))) || judged.is_ok() && seen.typed.intent.may_submit();
    if let Some(outage) =
        errors.outage.as_ref().or(errors.delay.as_ref()).filter(|line| is_affected && !seen.typed.shown.contains(*line))
    {
        return Err(unproven(outage));
    }
    judged?;
    if seen.taken_by != Some(seen.meant_for) {
        return Err(unproven("the shell that the command was meant for did not say that it took it"));
    }
    if let Some(failed) = hidden_failures(seen).find(|failed| failed.is_fatal()) {
        return Err(Stop::Fail(failed.to_string()));
    }
    ended.judge_discovery()?;
    doubts(asked, seen).refuse(asked)
}

/// Fails unless the scheduler has said what the command submitted.
pub(super) fn judge_listing(seen: &CommandSeen) -> Result<(), Stop> {
    match &seen.queue {
        Queue::Unlisted(cause) if seen.typed.intent.may_submit() || seen.shows_a_job => {
            let cause = cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
            Err(Stop::Unavailable(format!("the scheduler did not say whether this step submitted a job{cause}")))
        }
        _ if seen.shows_a_job && seen.discovery.is_none() => Err(unproven("the command's jobs were not looked for")),
        _ => Ok(()),
    }
}

pub(super) fn doubts(asked: &Asked, seen: &CommandSeen) -> Doubts {
    let mut unfollowed = seen.inside.unfollowed.clone();
    let foreign = seen.errors.as_ref().and_then(|errors| errors.foreign_job).filter(|_| seen.typed.intent.may_submit());
    if let Some(scheduler) = foreign.filter(|scheduler| !unfollowed.iter().any(|known| known.contains(scheduler))) {
        unfollowed.push(format!("a job was sent to {scheduler}, which runbook cannot follow"));
    }
    if seen.discovery.as_ref().is_some_and(|found| found.went_elsewhere && (found.jobs == 0 || !found.lost.is_empty()))
    {
        unfollowed.push("a job was sent to another cluster, where runbook cannot follow it".to_owned());
    }
    // A page may show that the scheduler refuses a job. And Python exits 1 where other programs end by SIGPIPE.
    let refusal = seen.errors.as_ref().and_then(|errors| errors.refused_job.as_ref());
    let is_shown = |failed: &FailedCommand| {
        failed.in_pipe && seen.errors.as_ref().is_some_and(|errors| errors.has_broken_pipe)
            || refusal.is_some_and(|line| is_meant(asked, seen, line)) && failed.command.split(' ').any(asks_for_a_job)
    };
    let failures = hidden_failures(seen)
        .filter(|failed| !failed.is_fatal() && !is_shown(failed))
        .map(FailedCommand::as_warning)
        .collect();
    Doubts { failures, unfollowed, unseen: seen.inside.unseen.clone() }
}

/// True if the page shows this error, or an `expect` asks for it.
fn is_meant(asked: &Asked, seen: &CommandSeen, line: &str) -> bool {
    seen.typed.shown.contains(line) || asked.expected.iter().any(|text| line.contains(text))
}

fn hidden_failures(seen: &CommandSeen) -> impl Iterator<Item = &FailedCommand> {
    let status = if let Ending::Status(status) = seen.ending { Some(status) } else { None };
    seen.inside.hidden(status.filter(|status| !seen.typed.status.accepts(*status)))
}

/// What it means that a shell has gone, or does not answer.
pub fn loss(place: &Place, ending: &Ending) -> Stop {
    let shell = place.node.as_ref().map_or("the shell".to_owned(), |node| format!("the shell on {node}"));
    match ending {
        Ending::Lost | Ending::Left(255) | Ending::Closed(None | Some(255)) if place.by_ssh => {
            Stop::Unavailable(format!("the connection to {shell} dropped"))
        }
        Ending::Left(status) | Ending::Closed(Some(status)) => {
            Stop::Fail(format!("{shell} ended, with exit code {status}"))
        }
        Ending::Lost | Ending::Closed(None) => Stop::Fail(format!("{shell} has ended")),
        Ending::Question(question) => Stop::Fail(format!("{shell} waits for input after `{question}`")),
        _ => Stop::Fail(format!("{shell} does not answer")),
    }
}

struct Ended<'a> {
    asked: &'a Asked,
    seen: &'a CommandSeen,
    errors: &'a ErrorsInOutput,
}

impl Ended<'_> {
    fn judge(&self) -> Result<(), Stop> {
        let (ending, intent) = (&self.seen.ending, &self.seen.typed.intent);
        let objection = match (ending, intent.shell) {
            (Ending::Status(255), _)
                if let Some(line) =
                    self.errors.dropped_connection.as_ref().filter(|_| !self.seen.typed.status.accepts(255)) =>
            {
                return Err(unproven(line));
            }
            // With `exit=N`, a page may show that a shell is refused.
            (&Ending::Status(status), Move::Opens | Move::Replaces) if self.wanted_failure() != Some(status) => {
                Some(format!("no shell opened: the command exited {status}"))
            }
            (&Ending::Status(status), _) => self.wrong_status(status).or_else(|| self.printed(self.error_line())),
            // A bare `exit` returns the exit code of the command before it, which has been judged already.
            (Ending::Left(_) | Ending::Closed(Some(_)), Move::Leaves) if intent.only_exits() => None,
            (&(Ending::Left(status) | Ending::Closed(Some(status))), Move::Leaves) => {
                // Some schedulers' interactive jobs end with 0 whatever their shell did.
                let handed_on =
                    self.seen.inside.failed_commands.iter().find(|failed| !failed.is_hidden && failed.line.is_none());
                let error = self.errors.missing_command.as_ref().or(self.errors.module_error.as_ref());
                self.wrong_status(handed_on.map_or(status, |failed| failed.status)).or_else(|| self.printed(error))
            }
            (Ending::Entered, Move::Opens | Move::Replaces) => self.printed(self.error_line()),
            (Ending::AtPrompt, _) => match self.wanted_failure() {
                Some(wanted) => {
                    Some(format!("the program is still running, so it has no exit code, and {wanted} was expected"))
                }
                None => self.printed(self.error_line()),
            },
            (Ending::Question(question), _) if question.is_empty() => {
                Some("the command waits for input that nobody gives".to_owned())
            }
            (Ending::Question(question), _) => Some(format!("no `answer` for the question `{question}`")),
            (Ending::Unsupported(reason), _) => Some(reason.clone()),
            _ if let Some(line) = &self.errors.dropped_connection => return Err(unproven(line)),
            _ => return Err(loss(&self.seen.place, ending)),
        };
        objection.map_or(Ok(()), |reason| Err(Stop::Fail(reason)))
    }

    /// Fails unless the jobs that the command announced are in the listing.
    fn judge_discovery(&self) -> Result<(), Stop> {
        let (Some(found), intent) = (&self.seen.discovery, &self.seen.typed.intent) else { return Ok(()) };
        if found.went_elsewhere && found.jobs == 0 && self.errors.submission_error.is_none() {
            return Ok(());
        }
        let is_accepted = self.seen.ending == Ending::Status(0) && self.errors.refused_job.is_none();
        // A short number alone on a line is more often an exit code or a count than a job id.
        let is_a_job = |number: &&String| {
            intent.only_submits() && is_accepted || intent.names_submit() && found.jobs == 0 && number.len() > 3
        };
        if let Some(number) = found.lost.first().or_else(|| found.unlisted.iter().find(is_a_job)) {
            return Err(Stop::Unavailable(format!("cannot follow job {number}: the scheduler here does not list it")));
        }
        // A site may print advice as an error. So an error counts only if the command submitted no job.
        let counts = |line: &&String| intent.names_submit() && !intent.handles_failure() && !self.is_meant(line);
        match &self.errors.submission_error {
            _ if found.jobs > 0 => Ok(()),
            None if intent.must_submit() && is_accepted || found.expected > 0 => Err(unproven(
                "cannot follow the job: it was refused in silence, or the scheduler here does not list it",
            )),
            error => self.printed(error.as_ref().filter(counts)).map_or(Ok(()), |reason| Err(Stop::Fail(reason))),
        }
    }

    fn wanted_failure(&self) -> Option<i32> {
        if let Status::Exactly(wanted @ 1..) = self.seen.typed.status { Some(wanted.into()) } else { None }
    }

    fn wrong_status(&self, status: i32) -> Option<String> {
        (!self.seen.typed.status.accepts(status)).then(|| {
            let wanted = self.wanted_failure().map(|wanted| format!(", not {wanted}"));
            let missing = self.errors.missing_command.as_ref().map(|line| {
                let space = special_space(line).map(|(_, space)| space);
                let note = space.map(|space| format!(" (U+{:04X} in it is no space to the shell)", u32::from(space)));
                format!("{}{}", line.trim_start_matches("bash: "), note.unwrap_or_default())
            });
            let cause = missing.or_else(|| self.seen.inside.cause_of(status).map(FailedCommand::to_string));
            let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
            format!("the command exited {status}{}{cause}", wanted.unwrap_or_default())
        })
    }

    /// Returns the reason to fail for a printed error, which counts only if the command was meant to succeed. If a trap
    /// saw the failure too, its message is used, because it names the line.
    fn printed(&self, error: Option<&String>) -> Option<String> {
        let line = error.filter(|_| self.seen.typed.status == Status::Exactly(0))?;
        let in_script = hidden_failures(self.seen).find(|failed| failed.is_fatal() && failed.line.is_some());
        Some(in_script.map_or_else(|| format!("the output has an error: {line}"), FailedCommand::to_string))
    }

    fn is_meant(&self, line: &str) -> bool {
        is_meant(self.asked, self.seen, line)
    }

    /// Finds a line of output that reveals a failure which the exit code does not, perhaps where no trap could watch.
    fn error_line(&self) -> Option<&String> {
        self.shells_error().or_else(|| self.exception()).or_else(|| self.programs_error())
    }

    fn shells_error(&self) -> Option<&String> {
        let ErrorsInOutput { refusal, missing_command, module_error, .. } = self.errors;
        let only_shows = self.seen.typed.intent.only_shows();
        [refusal, missing_command, module_error].into_iter().flatten().next().filter(|_| !only_shows)
    }

    fn exception(&self) -> Option<&String> {
        let typed = &self.seen.typed;
        self.errors.python_error.as_ref().filter(|line| typed.in_python && !typed.shown.contains(line.as_str()))
    }

    fn programs_error(&self) -> Option<&String> {
        let (intent, errors) = (&self.seen.typed.intent, self.errors);
        let missing = errors.missing_in_script.as_ref().filter(|line| !self.is_meant(line));
        let refusal = errors.refused_job.as_ref().filter(|line| !self.is_meant(line));
        let error = errors.failed_task.as_ref().or(missing).or(refusal).filter(|_| !intent.handles_failure());
        let error = error.or(errors.ended_job.as_ref().filter(|_| intent.names_job() && !intent.handles_failure()));
        error.or(errors.crash.as_ref().filter(|line| !self.is_meant(line))).filter(|_| intent.may_submit())
    }
}
