//! Waits for a step's batch jobs.

use std::time::{Duration, Instant};

use super::discover::NAP;
use super::ends::Ends;
use super::{Attempt, Live};
use crate::verify::jobs::{Claim, Pace};
use crate::verify::judge::judge_state;
use crate::verify::{Stop, signals};

const LONGEST_EPILOG: Duration = Duration::from_mins(2);
/// The shortest time between two listings. Where many parts wait, their first listings can wait longer.
const OFTEN: Duration = Duration::from_millis(100);
const SELDOM: Duration = Duration::from_secs(2);

impl<'a> Live<'a> {
    /// True if the attempt cannot have its verdict yet, because it still has jobs to wait for.
    pub fn is_open(&self, attempt: &Attempt) -> bool {
        attempt.seen.halted.is_none() && self.unread(attempt).next().is_some()
    }

    /// Finishes an attempt whose jobs were not waited for. Unless `waits` is true, it is judged only if its jobs have
    /// ended.
    pub fn finish(&mut self, attempt: &mut Attempt<'a>, waits: bool) {
        let began = Instant::now();
        attempt.clock.resume();
        attempt.seen.halted = if waits || self.unread(attempt).all(|own| own.job.state.has_ended() || own.cancelled) {
            self.wait_for_jobs(attempt).and_then(|()| self.take_pictures(attempt)).err()
        } else {
            let blocked = || Stop::Blocked("the run stopped before this step's jobs had ended".to_owned());
            Some(attempt.clock.check_signals().err().unwrap_or_else(blocked))
        };
        attempt.took += began.elapsed();
    }

    /// Waits until the scheduler says how the interactive jobs ended whose commands have. An epilog delays that.
    pub fn await_ending_jobs(&mut self) {
        let (began, mut pace) = (Instant::now(), Pace::new(Duration::from_millis(50)));
        while self.queue.jobs.open().any(|job| !job.is_batch && job.is_ending)
            && began.elapsed() < LONGEST_EPILOG
            && signals::received().is_none()
        {
            match pace.due() {
                Some(after)
                    if self.queue.refresh(self.terminal.as_mut(), &Claim::of(usize::MAX), after, || true).is_err() =>
                {
                    break;
                }
                _ => std::thread::sleep(NAP),
            }
        }
    }

    /// Fails if there is no point in going on with the attempt's jobs. A job that has ended is judged later.
    pub(super) fn check_jobs(&self, attempt: &Attempt) -> Result<(), Stop> {
        self.queue.check_open_jobs(attempt.number, &attempt.asked)
    }

    pub(super) fn wait_for_jobs(&mut self, attempt: &mut Attempt<'a>) -> Result<(), Stop> {
        let (number, mut pace) =
            (attempt.number, Pace::new(if self.access.board.has_company() { SELDOM } else { OFTEN }));
        let mut ends = Ends::new();
        let waited = loop {
            if let Err(stop) = self.unread(attempt).try_for_each(|own| judge_state(&attempt.asked, &own.seen())) {
                break Err(stop);
            }
            if self.unread(attempt).all(|own| own.job.state.has_ended()) {
                break Ok(());
            }
            self.slot.release();
            let open =
                self.queue.jobs.of(number).map(|own| &own.job).filter(|job| job.is_batch && !job.state.has_ended());
            if ends.have_come(self.terminal.as_mut(), open.map(|job| job.own_number.as_str())) {
                tracing::debug!("its jobs say that they have ended");
                pace = Pace::new(OFTEN);
            }
            let before = self.queue.jobs.describe(number);
            self.progress.note(&self.redactor.clean(&before));
            if let Err(interrupted) = attempt.clock.check_signals() {
                break Err(interrupted);
            }
            let allowed = attempt.clock.advance(self.queue.jobs.queued(number).as_deref());
            // When a limit is reached, ask again. The last listing may be half a minute old.
            let due = if allowed.is_err() { Some(Instant::now()) } else { pace.due() };
            match due.map(|after| self.insist(attempt, &Claim::of(number), after)) {
                Some(Err(stop)) => break Err(stop),
                Some(Ok(())) if allowed.is_err() && self.queue.jobs.describe(number) == before => break allowed,
                Some(Ok(())) => {}
                None => std::thread::sleep(NAP),
            }
        };
        self.progress.note("");
        self.collect(attempt, waited)
    }
}
