//! Takes the shell back to where a step began, so that the step can run again.
//!
//! Only the open shells and the current directory are restored. Files, variables and modules stay as they are.

use super::{Attempt, PartRun, Stage};
use crate::guide::Step;
use crate::record::FailedTry;
use crate::verify::jobs::OwnJob;
use crate::verify::plan::Task;
use crate::verify::shells::Bookmark;
use crate::verify::{Stop, signals};

impl<'a> PartRun<'a> {
    /// Returns whether the guide is now where the bookmark says.
    pub fn return_to(&mut self, bookmark: &Bookmark) -> bool {
        if !bookmark.is_reachable(&self.shells.names()) {
            return false;
        }
        // A program that waits at its prompt in that shell keeps its state.
        if bookmark.directory.is_some() || self.shells.names() != bookmark.shells {
            self.leave_to(bookmark.shells.len());
        }
        self.shells.enter_directory(bookmark)
    }

    /// Runs a step, and after a failure runs it again as often as its `retries` allow. Returns the last attempt.
    pub fn attempt_with_retries(&mut self, task: Task<'a>, next: Option<&'a Step>) -> Attempt<'a> {
        let bookmark = (task.step.options.retries > 0).then(|| self.shells.bookmark());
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
            self.queue.progress.retry(&failed);
            let mut evidence = failed.record.evidence.take().unwrap_or_default();
            let mut failed_tries = std::mem::take(&mut evidence.failed_tries);
            failed_tries.push(FailedTry { reason, evidence });
            attempt = self.attempt(task, next);
            attempt.failed_tries = failed_tries;
        }
        attempt
    }

    /// Cancels the unfinished batch jobs of one attempt, or of all. Returns whether they have gone.
    pub fn cancel_jobs(&mut self, of: Option<&Attempt>) -> bool {
        let is_chosen = |own: &OwnJob| of.is_none_or(|attempt| own.attempts.contains(&attempt.number));
        let ids: Vec<_> =
            self.queue.jobs.own.iter().filter(|own| is_chosen(own)).map(|own| own.job.id.clone()).collect();
        self.queue.cancel_all(self.shells.terminal.as_mut(), |job| job.is_batch && ids.contains(&job.id), false).is_ok()
    }

    /// Hands the innermost shell to the user, until they leave it.
    pub fn hand_over(&mut self) {
        // After this listing, no job that the user submits can be taken for a step's. It also ends a program that
        // waits at its prompt.
        self.list_before_leaving();
        let bookmark = self.shells.bookmark();
        if let Some(terminal) = &mut self.shells.terminal {
            terminal.session.visit(|| signals::received().is_some());
            terminal.follow();
        }
        // A `cleanup` step with a relative path must not run in a directory that the user has moved to.
        if bookmark.directory.is_none() || !self.return_to(&bookmark) {
            self.leave_to(self.shells.names().len().min(bookmark.shells.len().saturating_sub(1)));
        }
    }
}
