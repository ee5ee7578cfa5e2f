//! Checks a request against the limits that a scheduler's own test leaves out.

use super::Live;
use crate::scheduler::Scheduler;
use crate::verify::Stop;
use crate::verify::inside::Body;

impl Live<'_> {
    /// The scheduler's test has accepted `script`, and printed `said`.
    pub(super) fn check_limits(&mut self, scheduler: &dyn Scheduler, script: &str, said: &str) -> Result<(), Stop> {
        let Some(query) = scheduler.limits(script) else { return Ok(()) };
        let reply = self.terminal()?.ask(&query)?;
        let checked = scheduler.check_trial(script, said, reply.status, &reply.text);
        checked.map_err(|error| Stop::Unavailable(error.0))?.map(Stop::Fail).map_or(Ok(()), Err)
    }

    /// Does the same for the requests that the last command made from inside the job which carries the guide.
    pub(super) fn check_requests(&mut self) -> Result<(), Stop> {
        let terminal = self.terminal.as_ref().filter(|terminal| terminal.is_idle());
        let Some(scheduler) = terminal.and_then(|terminal| terminal.facts()?.scheduler) else { return Ok(()) };
        for note in self.notes.of_command(self.commands).to_vec() {
            if let Body::Requested { said, script } = &note.body {
                self.check_limits(scheduler, script, said)?;
            }
        }
        Ok(())
    }
}
