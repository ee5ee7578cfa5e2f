//! An account may have only so many jobs. A command that is refused for that is typed again when there is room.

use std::time::{Duration, Instant};

use super::command::Input;
use super::discover::NAP;
use super::{Attempt, Live};
use crate::bash::Line;
use crate::guide::Status;
use crate::scheduler::words::{asks_for_a_job, is_job_limit};
use crate::verify::Stop;
use crate::verify::jobs::{Claim, Pace};

impl<'a> Live<'a> {
    pub(super) fn type_command(&mut self, attempt: &mut Attempt<'a>, input: Input) -> Result<(), Stop> {
        // Anything else in the line would be done twice.
        let is_one_request = input.typed.text.len() < 1 << 16
            && input.typed.status == Status::Exactly(0)
            && (input.is_trial
                || matches!(&Line::scan(&input.typed.text).commands[..], [only] if asks_for_a_job(only.program())));
        if !is_one_request {
            return self.type_once(attempt, input);
        }
        let (access, mut turn) = (self.access, None);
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
            self.slot.release();
            self.progress.note(&format!("the job is PENDING ({refusal})"));
            // Only one part at a time tries again. The others' wait is the run's own doing, and does not count.
            let is_new_turn = turn.is_none();
            while turn.is_none() {
                attempt.clock.check_signals()?;
                turn = access.refused_jobs.try_lock().ok();
                std::thread::sleep(NAP);
            }
            attempt.clock.resume();
            if !is_new_turn {
                self.await_room(attempt, &refusal)?;
            }
            attempt.assertions = assertions;
            attempt.seen.commands.truncate(commands);
            attempt.sent.truncate(commands);
            attempt.outputs.truncate(outputs);
            self.notes.submissions.clear();
        }
    }

    /// Waits until one of the user's jobs has ended. The scheduler may count it for a moment longer.
    fn await_room(&mut self, attempt: &mut Attempt<'a>, refusal: &str) -> Result<(), Stop> {
        let (began, mut pace, mut most) = (Instant::now(), Pace::new(Duration::from_millis(500)), 0);
        loop {
            attempt.clock.check_signals()?;
            attempt.clock.advance(Some(refusal))?;
            let Some(after) = pace.due() else {
                std::thread::sleep(NAP);
                continue;
            };
            let listing = self.queue.refresh(self.terminal.as_mut(), &Claim::of(attempt.number), after, || true);
            let Ok(listing) = listing else { continue };
            let open = listing.jobs.iter().filter(|job| !job.state.has_ended()).count();
            match open {
                0 if most == 0 && std::mem::replace(&mut attempt.was_refused_alone, true) => {
                    return Err(Stop::Unavailable(refusal.to_owned()));
                }
                // Another job may have taken the place of one that has ended.
                _ if open == 0 || open < most || began.elapsed() > Pace::LONGEST => return Ok(()),
                _ => most = open,
            }
        }
    }
}
