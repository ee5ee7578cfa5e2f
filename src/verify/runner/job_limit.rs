//! An account may have only so many jobs. A command that is refused for that is typed again when there is room.

use super::command::Input;
use super::{Attempt, PartRun};
use crate::guide::Status;
use crate::scheduler::words::{asks_for_a_job, is_job_limit};
use crate::verify::Stop;
use crate::verify::jobs::NAP;

impl<'a> PartRun<'a> {
    pub(super) fn type_command(&mut self, attempt: &mut Attempt<'a>, input: Input) -> Result<(), Stop> {
        // Anything else in the line would be done twice.
        let is_one_request = input.typed.text.len() < 1 << 16
            && input.typed.status == Status::Exactly(0)
            && (input.is_dry || matches!(input.typed.intent.commands(), [only] if asks_for_a_job(only.program())));
        if !is_one_request {
            return self.type_once(attempt, input);
        }
        let (access, mut turn, mut was_alone) = (self.access, None, false);
        loop {
            let (assertions, commands, outputs) =
                (attempt.assertions.clone(), attempt.sent.len(), attempt.outputs.len());
            let refusal = match self.type_once(attempt, input.clone()) {
                // A part that waited with an allocation could wait for another that does the same.
                Err(Stop::Unavailable(line))
                    if is_job_limit(&line) && self.queue.jobs.open().all(|job| job.is_batch) =>
                {
                    line
                }
                typed => return typed,
            };
            tracing::debug!("the account has no room for the job, so it waits");
            self.queue.slot.release();
            self.queue.progress.note(&format!("the job is PENDING ({refusal})"));
            // Only one part at a time tries again. The others' wait is the run's own doing, and does not count.
            let is_new_turn = turn.is_none();
            while turn.is_none() {
                attempt.clock.check_signals()?;
                turn = access.refused_jobs.try_lock().ok();
                std::thread::sleep(NAP);
            }
            attempt.clock.resume();
            if !is_new_turn {
                self.queue.await_room(self.shells.terminal.as_mut(), &mut attempt.clock, &refusal, &mut was_alone)?;
            }
            attempt.assertions = assertions;
            attempt.seen.commands.truncate(commands);
            attempt.sent.truncate(commands);
            attempt.outputs.truncate(outputs);
            self.notes.submissions.clear();
        }
    }
}
