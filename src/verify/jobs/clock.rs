//! Measures a step's time against its limits.

use std::time::{Duration, Instant};

use crate::config::Duration as Limit;
use crate::guide::Options;
use crate::verify::{Stop, signals};

/// A step's two time limits: `timeout` for running, and `queue` for waiting on the scheduler.
pub struct Clock<'a> {
    options: &'a Options,
    timeout: Limit,
    ran: Duration,
    queued: Duration,
    last: Instant,
}

impl<'a> Clock<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, timeout: options.timeout, ran: Duration::ZERO, queued: Duration::ZERO, last: Instant::now() }
    }

    /// A new clock for reading a job's output, because the step's own time may have run out.
    pub fn for_reading(options: &'a Options) -> Self {
        Self { timeout: Limit(Duration::from_mins(10)), ..Self::new(options) }
    }

    /// Goes on without counting the time since the last call.
    pub fn resume(&mut self) {
        self.last = Instant::now();
    }

    /// Counts the time since the last call. If the step only waited in the queue, `queued` says for what.
    pub fn advance(&mut self, queued: Option<&str>) -> Result<(), Stop> {
        let elapsed = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        *if queued.is_some() { &mut self.queued } else { &mut self.ran } += elapsed;
        match queued {
            Some(what) if self.queued > self.options.queue.0 => {
                Err(Stop::Unavailable(format!("gave up after {} of waiting: {what}", self.options.queue)))
            }
            None if self.ran > self.timeout.0 => Err(Stop::Fail(format!("timed out after {}", self.timeout))),
            _ => Ok(()),
        }
    }

    /// Leaves `time` out of what the next call counts.
    pub fn excuse(&mut self, time: Duration) {
        self.last += time;
    }

    /// Waits, and does not count that time.
    pub fn without(&mut self, wait: impl FnOnce()) {
        let began = Instant::now();
        wait();
        self.excuse(began.elapsed());
    }

    /// All the time that has been counted.
    pub fn used(&self) -> Duration {
        self.ran + self.queued
    }

    /// Fails once a signal is ending the run.
    pub fn check_signals(&self) -> Result<(), Stop> {
        if signals::stops(self.options.cleanup.is_some()) { Err(Stop::interrupted()) } else { Ok(()) }
    }
}
