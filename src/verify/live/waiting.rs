//! Finds the jobs that a command submitted, waits for them, and judges them by their state.

use std::time::{Duration, Instant};

use super::{Attempt, Live};
use crate::guide::{Action, Status};
use crate::verify::Stop;
use crate::verify::jobs::{Claim, Pace};

/// A controller that restarts is back within this. The step's `queue` limit holds too.
const LONGEST_OUTAGE: Duration = Duration::from_mins(5);
const NAP: Duration = Duration::from_millis(10);

impl<'a> Live<'a> {
    /// After a command that might have submitted jobs. If it `surely` has, one must be found.
    pub(super) fn find_jobs(&mut self, attempt: &mut Attempt<'a>, claim: &Claim, surely: bool) -> Result<(), Stop> {
        let is_likely = claim.submitting_since.is_some();
        if self.queue.scheduler(self.terminal.as_mut()).is_some() {
            if is_likely {
                self.insist(attempt, claim, Instant::now())?;
            } else if self.queue.unasked.is_none()
                && self.queue.refresh(self.terminal.as_mut(), claim, Instant::now()).is_err()
            {
                // The guide may have no use for the scheduler, so it goes on, and this is settled at its end.
                self.queue.unasked = Some(attempt.number);
            }
        }
        let is_known = |number: &&String| self.queue.jobs.own.iter().any(|own| own.job.id.number() == *number);
        let is_new = self.queue.jobs.own.len() > claim.known;
        match claim.announced.iter().find(|number| !is_known(number)) {
            // A short number alone on a line is more often a status or a count.
            Some(number) if claim.only_submits || is_likely && !is_new && number.len() > 3 => {
                Err(Stop::Unavailable(format!("cannot follow job {number}: the scheduler here does not list it")))
            }
            _ if surely && !is_new => Err(Stop::Unavailable(
                "cannot follow the job: it was refused in silence, or the scheduler here does not list it".to_owned(),
            )),
            _ => self.queue.jobs.obstacle(attempt.number, self.access.cluster.max_nodes).map_or(Ok(()), Err),
        }
    }

    /// Asks until the scheduler answers.
    fn insist(&mut self, attempt: &mut Attempt<'a>, claim: &Claim, mut after: Instant) -> Result<(), Stop> {
        let (began, mut pace) = (Instant::now(), Pace::new(Duration::from_secs(1)));
        while let Err(reason) = self.queue.refresh(self.terminal.as_mut(), claim, after) {
            self.progress.note(&reason);
            if began.elapsed() > LONGEST_OUTAGE
                || self.queue.scheduler(self.terminal.as_mut()).is_none()
                || self.access.host.is_down()
            {
                return Err(Stop::Unavailable(reason));
            }
            after = loop {
                attempt.clock.check_signals()?;
                attempt.clock.advance(Some(&reason))?;
                match pace.due() {
                    Some(_) => break Instant::now(),
                    None => std::thread::sleep(NAP),
                }
            };
        }
        Ok(())
    }

    /// Whether an attempt cannot have its verdict yet.
    pub fn is_open(&self, attempt: &Attempt) -> bool {
        let is_unasked = self.queue.unasked.is_some_and(|first| attempt.number >= first) && self.queue.has_answered;
        attempt.stop.is_none()
            && (is_unasked || self.queue.jobs.of(attempt.number).any(|own| own.job.is_batch && !own.collected))
    }

    /// Waits for the jobs of an attempt that was left open.
    pub fn finish(&mut self, attempt: &mut Attempt<'a>) {
        let began = Instant::now();
        attempt.clock.resume();
        let claim = Claim { attempt: attempt.number, ..Claim::default() };
        let asked = if self.queue.unasked.is_some() { self.insist(attempt, &claim, began) } else { Ok(()) };
        self.queue.unasked.take_if(|_| asked.is_ok());
        attempt.stop = asked.and_then(|()| self.wait_for_jobs(attempt)).err();
        attempt.took += began.elapsed();
    }

    /// Gives up on the jobs of an open attempt, unless they have ended or the guide has cancelled them.
    pub fn abandon(&mut self, attempt: &mut Attempt<'a>) {
        if self.queue.unasked.is_none()
            && self
                .queue
                .jobs
                .of(attempt.number)
                .all(|own| own.job.state.has_ended() || own.cancelled || !own.job.is_batch)
        {
            return self.finish(attempt);
        }
        attempt.stop = Some(Stop::Blocked("the run stopped before this step's jobs had ended".to_owned()));
    }

    /// A last look, once every step has its verdict. Returns a job that no step was there to wait for.
    pub fn stray_job(&mut self) -> Option<String> {
        let claim = Claim { attempt: usize::MAX, ..Claim::default() };
        self.queue.expects_jobs.then(|| self.queue.refresh(self.terminal.as_mut(), &claim, Instant::now()).ok())??;
        // With no job left, and nothing in the background, there is nothing to ask again.
        self.queue.expects_jobs =
            self.has_background || self.queue.jobs.own.iter().any(|own| !own.job.state.has_ended());
        self.queue.jobs.of(claim.attempt).find(|own| own.job.is_batch).map(|own| own.job.id.to_string())
    }

    pub(super) fn wait_for_jobs(&mut self, attempt: &mut Attempt<'a>) -> Result<(), Stop> {
        let (step, number) = (attempt.task.step, attempt.number);
        // `exit=` is about the script of a `submit` step. In a `run` step it is about the command.
        let status = if step.action == Action::Submit { step.options.exit } else { Status::Exactly(0) };
        let (claim, mut pace) = (Claim { attempt: number, ..Claim::default() }, Pace::new(Duration::from_millis(100)));
        let waited = loop {
            let batch = || self.queue.jobs.of(number).filter(|own| own.job.is_batch && !own.collected);
            if let Some(stop) = batch()
                .find_map(|own| own.objection(status))
                .or_else(|| self.queue.jobs.obstacle(number, self.access.cluster.max_nodes))
            {
                break Err(stop);
            }
            if batch().all(|own| own.job.state.has_ended()) {
                break Ok(());
            }
            self.progress.note(&self.redactor.clean(&self.queue.jobs.describe(number)));
            let allowed = attempt
                .clock
                .check_signals()
                .and_then(|()| attempt.clock.advance(self.queue.jobs.queued(number).as_deref()));
            // A limit is held against the jobs as they are now, and not as they were half a minute ago.
            let due = if allowed.is_err() { Some(Instant::now()) } else { pace.due() };
            let before = self.queue.jobs.describe(number);
            match due.map(|after| attempt.clock.check_signals().and_then(|()| self.insist(attempt, &claim, after))) {
                Some(Err(stop)) => break Err(stop),
                Some(Ok(())) if allowed.is_err() && self.queue.jobs.describe(number) == before => break allowed,
                Some(Ok(())) => {}
                None => std::thread::sleep(NAP),
            }
        };
        self.progress.note("");
        let collected = self.collect(attempt, waited.is_ok());
        waited.and(collected)
    }
}
