//! Shares listings between the guides of a run. A listing is the scheduler's answer to one query for all of the user's
//! jobs. Sharing it keeps the load on the controller from growing with the number of jobs waited for.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::scheduler::Job;
use crate::verify::signals;

/// After a burst of queries, the whole run makes only one query in this time.
const SUSTAINED_GAP: Duration = Duration::from_millis(500);
/// A part that runs alone waits for nobody's query but its own. Where there are many, waiting lets them share one.
const BURST: (u32, u32) = (30, 2);
/// How long the whole run waits for a controller that is restarting. Each step's `queue` limit applies too.
const LONGEST_OUTAGE: Duration = Duration::from_mins(5);

#[derive(Clone, Debug)]
pub struct Listing {
    pub asked: Instant,
    pub jobs: Arc<Vec<Job>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unlisted {
    /// It is too soon for another query, and the caller chose not to wait.
    TooSoon,
    Failed(String),
}

impl Unlisted {
    pub fn into_reason(self) -> String {
        match self {
            Self::TooSoon => "it is too soon for another query".to_owned(),
            Self::Failed(reason) => reason,
        }
    }
}

pub struct SharedListing {
    /// The cluster's `query_interval`.
    interval: Option<Duration>,
    state: Mutex<Answers>,
    has_company: AtomicBool,
    /// Since when every query has failed.
    outage: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Answers {
    /// For each controller, when it was last asked and what it said.
    latest: HashMap<String, (Instant, Result<Listing, Unlisted>)>,
    /// When the queries made so far would have ended, had they kept to the sustained rate.
    paid: Option<Instant>,
}

impl SharedListing {
    pub fn new(interval: Option<Duration>) -> Self {
        Self { interval, state: Mutex::default(), has_company: AtomicBool::new(false), outage: Mutex::default() }
    }

    /// Says that several parts will run at once.
    pub fn expect_company(&self) {
        self.has_company.store(true, Ordering::Relaxed);
    }

    pub fn has_company(&self) -> bool {
        self.has_company.load(Ordering::Relaxed)
    }

    /// Whether the scheduler has been silent for so long that no part waits for it any more.
    pub fn has_given_up(&self) -> bool {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|since| since.elapsed() > LONGEST_OUTAGE)
    }

    /// Returns a listing from `controller` that was requested later than `after`. `query` runs only if no guide has one
    /// that new. While it is too soon for another query, `waits` says whether to wait.
    pub fn listing(
        &self,
        controller: &str,
        after: Instant,
        waits: impl Fn() -> bool,
        query: impl FnOnce() -> Result<Vec<Job>, String>,
    ) -> Result<Listing, Unlisted> {
        loop {
            let mut answers = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let is_recent = |(asked, answer): &&(Instant, Result<Listing, Unlisted>)| {
                *asked > after || answer.is_err() && self.has_given_up() && asked.elapsed() < Pace::LONGEST
            };
            if let Some((_, answer)) = answers.latest.get(controller).filter(is_recent) {
                return answer.clone();
            }
            let asked = Instant::now();
            let paid = answers.paid.map_or(asked, |paid| paid.max(asked));
            // After a signal, the run's jobs must be found and cancelled at once.
            let interval = self.interval.filter(|_| signals::received().is_none());
            let has_rested = |(last, _): &(Instant, _)| interval.is_none_or(|interval| asked - *last >= interval);
            let burst = if self.has_company() { BURST.1 } else { BURST.0 };
            if paid <= asked + SUSTAINED_GAP * burst && answers.latest.values().all(has_rested) {
                answers.paid = Some(paid + SUSTAINED_GAP);
                let answer = query().map(|jobs| Listing { asked, jobs: Arc::new(jobs) }).map_err(Unlisted::Failed);
                let mut outage = self.outage.lock().unwrap_or_else(PoisonError::into_inner);
                *outage = answer.is_err().then(|| outage.unwrap_or(asked));
                // A failure takes seconds, and serves all who have come meanwhile.
                let time = if answer.is_ok() { asked } else { Instant::now() };
                answers.latest.insert(controller.to_owned(), (time, answer.clone()));
                return answer;
            }
            drop(answers);
            if !waits() {
                return Err(Unlisted::TooSoon);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// Decides when to ask the scheduler next: often at first, and less often as the wait grows.
pub struct Pace {
    began: Instant,
    last: Instant,
    shortest: Duration,
}

impl Pace {
    /// A tenth of the five minutes for which schedulers remember a finished job.
    pub const LONGEST: Duration = Duration::from_secs(30);

    pub fn new(shortest: Duration) -> Self {
        Self { began: Instant::now(), last: Instant::now(), shortest }
    }

    pub fn quicken(&mut self, shortest: Duration) {
        self.shortest = shortest;
    }

    /// If it is time to ask, returns the moment after which a listing is new enough.
    pub fn due(&mut self) -> Option<Instant> {
        let gap = (self.began.elapsed() / 4).clamp(self.shortest, Self::LONGEST);
        (self.last.elapsed() >= gap).then(|| std::mem::replace(&mut self.last, Instant::now()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::{SharedListing, Unlisted};

    #[test]
    fn those_who_wait_together_share_one_query() {
        let (listings, before, again) = (SharedListing::new(None), Instant::now(), || Err("asked again".to_owned()));
        let first = listings.listing("a", before, || true, || Ok(Vec::new())).unwrap();
        assert!(listings.listing("a", before, || true, again).is_ok());
        assert_eq!(
            listings.listing("a", first.asked, || true, again).unwrap_err(),
            Unlisted::Failed("asked again".into())
        );
    }

    #[test]
    fn no_query_comes_within_the_interval() {
        let listings = SharedListing::new(Some(Duration::from_hours(1)));
        let first = listings.listing("a", Instant::now(), || false, || Ok(Vec::new())).unwrap();
        assert_eq!(listings.listing("a", first.asked, || false, || Ok(Vec::new())).unwrap_err(), Unlisted::TooSoon);
    }
}
