//! Watches a running command: takes its output, measures its time, and notices when it is only waiting in the queue.

use std::time::{Duration, Instant};

use crate::guide::Intent;
use crate::output::{Assertions, Capture, Redactor};
use crate::scheduler::announced_ids;
use crate::shell::Watcher;
use crate::verify::Stop;
use crate::verify::jobs::Claim;
use crate::verify::jobs::Clock;
use crate::verify::jobs::Queue;
use crate::verify::judge::Asked;
use crate::verify::listings::{Pace, Unlisted};

const OFTEN: Duration = Duration::from_secs(1);
/// A shell that has not opened after this long is waiting for something.
const TO_OPEN_A_SHELL: Duration = Duration::from_secs(2);

/// A request for a job that is made inside another. It may wait for ever for what the outer job holds.
pub struct Nesting {
    pub outer_job: String,
    /// True if the command should open a shell. Any other command may be running rather than waiting.
    pub opens_shell: bool,
}

impl Nesting {
    fn explain(&self) -> String {
        format!(
            "the command runs inside job {}, which an earlier command opened and which may hold what this one waits for; \
             put `exit` before it, or mark the block's lines as `alternatives`",
            self.outer_job
        )
    }
}

pub struct Watch<'w, 'a> {
    pub capture: &'w mut Capture,
    pub assertions: &'w mut Assertions<'a>,
    pub redactor: &'w Redactor,
    pub clock: &'w mut Clock<'a>,
    pub queue: &'w mut Queue<'a>,
    pub claim: &'w Claim,
    pub asked: &'w Asked,
    /// Set if the command may be waiting for a job.
    pub pace: Option<Pace>,
    pub stop: Option<Stop>,
    /// Set if the command asks for a job from inside one.
    pub nesting: Option<Nesting>,
}

impl Watch<'_, '_> {
    /// How often to ask the scheduler while a command runs. Even a command with no sign of a job may submit one, and it
    /// must be listed before the scheduler forgets it.
    pub fn pace_for(intent: &Intent) -> Option<Pace> {
        intent.may_submit().then(|| Pace::new(if intent.names_job() { OFTEN } else { Pace::LONGEST }))
    }

    fn check(&mut self) -> Result<(), Stop> {
        self.clock.check_signals()?;
        if let Some(after) = self.pace.as_mut().and_then(Pace::due) {
            self.poll(after, false)?;
        }
        let queued = self.queued();
        let allowed = self.clock.advance(queued.as_deref());
        // The listing may be half a minute old, and the job may have started since.
        if allowed.is_err() && self.pace.is_some() {
            self.poll(Instant::now(), true)?;
            let allowed = self.clock.advance(self.queued().as_deref());
            let Some(nesting) = &self.nesting else { return allowed };
            return allowed.map_err(|stop| stop.with_cause(&nesting.explain()));
        }
        allowed
    }

    fn queued(&self) -> Option<String> {
        self.pace.as_ref().and_then(|_| self.queue.jobs.queued(self.claim.attempt))
    }

    fn poll(&mut self, after: Instant, waits: bool) -> Result<(), Stop> {
        let asked = Instant::now();
        if let Err(Unlisted::Failed(_)) = self.queue.refresh(None, self.claim, after, || waits) {
            // Each try can take ten seconds, and the command may have nothing to do with the scheduler.
            self.pace.take_if(|_| self.queue.jobs.of(self.claim.attempt).next().is_none());
            self.clock.excuse(asked.elapsed());
        }
        let mut note = self.queue.jobs.describe(self.claim.attempt);
        if !note.is_empty() {
            self.queue.slot.release();
        }
        let has_waited = self.clock.used() > TO_OPEN_A_SHELL;
        if let Some(nesting) = self.nesting.as_ref().filter(|nesting| nesting.opens_shell && has_waited) {
            note = [note, nesting.explain()]
                .iter()
                .filter(|text| !text.is_empty())
                .cloned()
                .collect::<Vec<_>>()
                .join(": ");
        }
        self.queue.progress.note(&self.redactor.clean(&note));
        self.queue.check_open_jobs(self.claim.attempt, self.asked)
    }
}

impl Watcher for Watch<'_, '_> {
    fn output(&mut self, text: &str) {
        self.capture.push(text, self.redactor, self.assertions);
    }

    fn rests_at(&mut self, line: &str) {
        if let Some(pace) = self.pace.as_mut().filter(|_| !announced_ids(line, false).is_empty()) {
            pace.quicken(OFTEN);
        }
    }

    fn goes_on(&mut self) -> bool {
        if self.stop.is_none() {
            self.stop = self.check().err();
        }
        self.stop.is_none()
    }

    fn cancel(&mut self, words: &[String]) -> String {
        self.queue.permit(words, self.claim).unwrap_or_else(|refusal| {
            self.stop = Some(refusal);
            "no".to_owned()
        })
    }
}
