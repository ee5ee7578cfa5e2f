//! All the ways in which a part waits for the scheduler.

use std::time::{Duration, Instant};

use super::ends::Ends;
use super::{Claim, Clock, OwnJob, Queue};
use crate::output::Redactor;
use crate::verify::judge::{Asked, judge_state};
use crate::verify::listings::Pace;
use crate::verify::shells::Terminal;
use crate::verify::{Stop, signals};

/// How often a silent scheduler is asked about commands that showed no sign of a job.
const TRIES: usize = 3;
pub const NAP: Duration = Duration::from_millis(10);
const LONGEST_EPILOG: Duration = Duration::from_mins(2);
/// The shortest time between two listings. Where many parts wait, their first listings can wait longer.
const OFTEN: Duration = Duration::from_millis(100);
const SELDOM: Duration = Duration::from_secs(2);

impl Queue<'_> {
    /// Asks until the scheduler answers.
    pub fn list_until_answered(
        &mut self,
        mut terminal: Option<&mut Terminal>,
        clock: &mut Clock,
        claim: &Claim,
        mut after: Instant,
    ) -> Result<(), Stop> {
        let mut pace = Pace::new(Duration::from_secs(1));
        while let Err(error) = self.refresh(terminal.as_deref_mut(), claim, after, || true) {
            let reason = error.into_reason();
            self.progress.note(&reason);
            if self.access.listings.has_given_up()
                || self.controller(terminal.as_deref_mut()).is_none()
                || self.access.host.is_down()
            {
                return Err(Stop::Unavailable(reason));
            }
            after = loop {
                clock.check_signals()?;
                clock.advance(Some(&reason))?;
                match pace.due() {
                    Some(_) => break Instant::now(),
                    None => std::thread::sleep(NAP),
                }
            };
        }
        Ok(())
    }

    /// Gets a listing for the commands that still need one, through this shell or else through the login node.
    pub fn list_unlisted(&mut self, mut terminal: Option<&mut Terminal>) {
        let claim = Claim::of(self.last_to_type);
        for tried in 0..TRIES {
            let Some(controller) = self.controller(terminal.as_deref_mut()) else { return };
            let is_needed = self.jobs.unlisted(&controller).any(|span| span.may_submit);
            let has_failed = self.last_error.is_some();
            let is_hopeless = has_failed
                && (!is_needed
                    || self.access.host.is_down()
                    || self.access.listings.has_given_up()
                    || tried > 0 && signals::received().is_some());
            if self.jobs.unlisted(&controller).next().is_none() || is_hopeless {
                return;
            }
            if tried > 0 {
                self.progress.note(self.last_error.as_deref().unwrap_or_default());
                std::thread::sleep(Duration::from_secs(1));
            }
            let _ = self.refresh(terminal.as_deref_mut(), &claim, Instant::now(), || true);
        }
    }

    pub fn has_ending_job(&self) -> bool {
        self.jobs.open().any(|job| !job.is_batch && job.is_ending)
    }

    /// Waits until the scheduler says how the interactive jobs ended whose commands have. An epilog delays that.
    pub fn await_ending_jobs(&mut self, mut terminal: Option<&mut Terminal>) {
        let (began, mut pace) = (Instant::now(), Pace::new(Duration::from_millis(50)));
        while self.has_ending_job() && began.elapsed() < LONGEST_EPILOG && signals::received().is_none() {
            match pace.due() {
                Some(after)
                    if self.refresh(terminal.as_deref_mut(), &Claim::of(usize::MAX), after, || true).is_err() =>
                {
                    break;
                }
                _ => std::thread::sleep(NAP),
            }
        }
    }

    /// Waits until those jobs of the attempt with this `number` have ended that are due.
    pub fn await_jobs(
        &mut self,
        mut terminal: Option<&mut Terminal>,
        (number, asked, clock): (usize, &Asked, &mut Clock),
        is_due: impl Fn(&OwnJob) -> bool,
        redactor: &Redactor,
    ) -> Result<(), Stop> {
        let mut pace = Pace::new(if self.access.listings.has_company() { SELDOM } else { OFTEN });
        let mut ends = Ends::new();
        let waited = loop {
            if let Err(stop) = self
                .jobs
                .of(number)
                .filter(|own| is_due(own))
                .try_for_each(|own| judge_state(asked, &self.jobs.seen(own)))
            {
                break Err(stop);
            }
            if self.jobs.of(number).filter(|own| is_due(own)).all(|own| own.job.state.has_ended()) {
                break Ok(());
            }
            self.slot.release();
            let open = self.jobs.of(number).map(|own| &own.job).filter(|job| job.is_batch && !job.state.has_ended());
            if ends.have_come(terminal.as_deref_mut(), open.map(|job| job.own_number.as_str())) {
                tracing::debug!("its jobs say that they have ended");
                pace = Pace::new(OFTEN);
            }
            let before = self.jobs.describe(number);
            self.progress.note(&redactor.clean(&before));
            if let Err(interrupted) = clock.check_signals() {
                break Err(interrupted);
            }
            let allowed = clock.advance(self.jobs.queued(number).as_deref());
            // When a limit is reached, ask again. The last listing may be half a minute old.
            let due = if allowed.is_err() { Some(Instant::now()) } else { pace.due() };
            match due.map(|after| self.list_until_answered(terminal.as_deref_mut(), clock, &Claim::of(number), after)) {
                Some(Err(stop)) => break Err(stop),
                Some(Ok(())) if allowed.is_err() && self.jobs.describe(number) == before => break allowed,
                Some(Ok(())) => {}
                None => std::thread::sleep(NAP),
            }
        };
        self.progress.note("");
        waited
    }

    /// Waits until one of the user's jobs has ended. The scheduler may count it for a moment longer.
    /// `was_alone` notes that a job was refused although the account had no other. The second time, it gives up.
    pub fn await_room(
        &mut self,
        mut terminal: Option<&mut Terminal>,
        clock: &mut Clock,
        refusal: &str,
        was_alone: &mut bool,
    ) -> Result<(), Stop> {
        let (began, mut pace, mut most) = (Instant::now(), Pace::new(Duration::from_millis(500)), 0);
        loop {
            clock.check_signals()?;
            clock.advance(Some(refusal))?;
            let Some(after) = pace.due() else {
                std::thread::sleep(NAP);
                continue;
            };
            let listing = self.refresh(terminal.as_deref_mut(), &Claim::of(self.last_to_type), after, || true);
            let Ok(listing) = listing else { continue };
            let open = listing.jobs.iter().filter(|job| !job.state.has_ended()).count();
            match open {
                0 if most == 0 && std::mem::replace(was_alone, true) => {
                    return Err(Stop::Unavailable(refusal.to_owned()));
                }
                // Another job may have taken the place of one that has ended.
                _ if open == 0 || open < most || began.elapsed() > Pace::LONGEST => return Ok(()),
                _ => most = open,
            }
        }
    }
}
