//! Takes the shell back to where a step began, so that the step can run again.
//!
//! Only the open shells and the current directory are restored. Files, variables and modules stay as they are.

use super::{Attempt, Live, Stage};
use crate::guide::Step;
use crate::record::FailedTry;
use crate::shell::quote;
use crate::verify::jobs::Own;
use crate::verify::plan::Task;
use crate::verify::{Stop, signals};

/// Where the guide was before a step.
#[derive(Clone, Debug)]
pub struct Bookmark {
    /// The shells that were open. The list is empty if the step was to log in first.
    shells: Vec<String>,
    /// The current directory. `None` if a program, and not the shell, was waiting for the step.
    directory: Option<String>,
}

impl Bookmark {
    /// Whether its shell is still among the `open` ones.
    pub fn is_reachable(&self, open: &[String]) -> bool {
        open.starts_with(&self.shells)
    }

    pub fn is_nested(&self) -> bool {
        self.shells.len() > 1
    }
}

impl<'a> Live<'a> {
    pub fn bookmark(&mut self) -> Bookmark {
        let terminal = self.terminal.as_mut().filter(|terminal| terminal.is_idle());
        let reply =
            terminal.and_then(|terminal| terminal.glance("builtin pwd").ok()).filter(|text| text.starts_with('/'));
        Bookmark { directory: reply.map(|text| text.trim_end_matches('\n').to_owned()), shells: self.shells() }
    }

    /// Returns whether the guide is now where the bookmark says.
    pub fn return_to(&mut self, bookmark: &Bookmark) -> bool {
        if !bookmark.is_reachable(&self.shells()) {
            return false;
        }
        // A program that waits at its prompt in that shell keeps its state.
        if bookmark.directory.is_some() || self.shells() != bookmark.shells {
            self.leave_to(bookmark.shells.len());
        }
        let has_moved = bookmark.directory.as_ref().zip(self.terminal.as_mut()).is_none_or(|(directory, terminal)| {
            let script = format!(r#"[[ $PWD == {0} ]] || builtin cd -- {0}"#, quote(directory));
            terminal.source(&script).is_ok_and(|reply| reply.status == 0)
        });
        has_moved && self.shells() == bookmark.shells
    }

    /// Runs a step, and after a failure runs it again as often as its `retries` allow. Returns the last attempt.
    pub fn attempt_with_retries(&mut self, task: Task<'a>, next: Option<&'a Step>) -> Attempt<'a> {
        let bookmark = (task.step.options.retries > 0).then(|| self.bookmark());
        let mut attempt = self.attempt(task, next);
        while let Some(bookmark) = bookmark.as_ref().filter(|_| attempt.failed_tries.len() < task.step.options.retries)
        {
            if self.is_open(&attempt) {
                break;
            }
            let mut failed = self.conclude(&mut attempt, Stage::Forecast);
            let Some(Stop::Fail(reason)) = failed.stop().filter(|_| attempt.clock.check_signals().is_ok()) else {
                break;
            };
            // After this listing, no job of the failed try can be taken for one of the next.
            self.list_before_leaving();
            if !self.cancel_jobs(Some(&attempt)) || !self.return_to(bookmark) {
                break;
            }
            self.progress.retry(&failed);
            let mut evidence = failed.record.evidence.take().unwrap_or_default();
            let mut failed_tries = std::mem::take(&mut evidence.failed_tries);
            failed_tries.push(FailedTry { reason, evidence });
            attempt = self.attempt(task, next);
            attempt.failed_tries = failed_tries;
        }
        attempt
    }

    /// Notices the shells that have closed while nothing was typed, as an allocation does at its time limit.
    pub fn notice_closed_shells(&mut self) {
        if let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_idle()) {
            let _ = terminal.glance(":");
        }
    }

    /// Cancels the unfinished batch jobs of one attempt, or of all. Returns whether they have gone.
    pub fn cancel_jobs(&mut self, of: Option<&Attempt>) -> bool {
        let is_chosen = |own: &Own| of.is_none_or(|attempt| own.attempts.contains(&attempt.number));
        let ids: Vec<_> =
            self.queue.jobs.own.iter().filter(|own| is_chosen(own)).map(|own| own.job.id.clone()).collect();
        self.queue.cancel_all(self.terminal.as_mut(), |job| job.is_batch && ids.contains(&job.id), false).is_ok()
    }

    /// Hands the innermost shell to the user, until they leave it.
    pub fn hand_over(&mut self) {
        // After this listing, no job that the user submits can be taken for a step's. It also ends a program that
        // waits at its prompt.
        self.list_before_leaving();
        let bookmark = self.bookmark();
        if let Some(terminal) = &mut self.terminal {
            terminal.session.visit(|| signals::received().is_some());
            terminal.follow();
        }
        // A `cleanup` step with a relative path must not run in a directory that the user has moved to.
        if bookmark.directory.is_none() || !self.return_to(&bookmark) {
            self.leave_to(self.shells().len().min(bookmark.shells.len().saturating_sub(1)));
        }
    }
}
