//! Leaves shells, and cleans up at the end of a part of the guide.

use super::PartRun;
use crate::verify::Stop;

impl<'a> PartRun<'a> {
    /// Closes every shell. The next step logs in again.
    pub fn log_out(&mut self) {
        self.leave_to(0);
    }

    /// Leaves shells until `depth` are open. The guide is then in the innermost.
    pub fn leave_to(&mut self, depth: usize) {
        if !self.queue.is_at_login(self.shells.terminal.as_mut()) {
            self.list_before_leaving();
        }
        self.shells.leave_to(depth);
        self.note_closed_shells();
    }

    /// Cancels the jobs, ends the processes, and keeps or removes the home. Returns a warning if something may be left.
    pub fn close(&mut self, keep_home: bool) -> Option<String> {
        if self.queue.jobs.open().any(|job| job.is_batch) {
            self.queue.progress.note("cancelling its jobs");
        }
        // Cancel from the nested shell first, because it may be the only one that can reach the scheduler.
        if let Some(terminal) = self.shells.terminal.as_mut().filter(|terminal| terminal.shells().len() > 1) {
            let _ = self.queue.cancel_all(Some(terminal), |job| job.is_batch, false);
        }
        self.log_out();
        // A job may have submitted another.
        let is_unsure = self.queue.last_error.is_some() || self.queue.jobs.open().next().is_some();
        let cancelled =
            self.queue.cancel_all(None, |_| true, self.queue.has_background || self.queue.has_submitted && is_unsure);
        // End only the last login's session, because the id of an earlier one may be someone else's by now.
        let last = self.queue.jobs.origins.iter().rfind(|origin| origin.is_outermost);
        let session = last.filter(|origin| origin.host == self.scratch.host).map(|origin| origin.session);
        let swept = self.scratch.end_processes(self.access, session);
        let closed = swept.and_then(|()| self.scratch.close(self.access, keep_home));
        self.queue.progress.note("");
        let left = cancelled.and(closed.map_err(Stop::into_reason)).err();
        if left.is_none() {
            self.scratch.ledger.close();
        }
        left.map(|reason| {
            self.publisher.redactor.clean(&format!("could not clean up, which the next run will try again: {reason}"))
        })
    }
}
