//! One listing of the user's jobs serves every guide of a run, so that the load on the controller does not grow with
//! the number of jobs waited for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::scheduler::Job;

/// After a burst of queries, the run as a whole keeps to one in this time.
const SUSTAINED_GAP: Duration = Duration::from_millis(500);
const BURST: u32 = 30;

#[derive(Clone, Debug)]
pub struct Listing {
    pub asked: Instant,
    pub jobs: Arc<Vec<Job>>,
}

#[derive(Default)]
pub struct Board {
    state: Mutex<Answers>,
}

#[derive(Default)]
struct Answers {
    /// By scheduler: when it was last asked, and what it said.
    latest: HashMap<String, (Instant, Result<Listing, String>)>,
    /// When the queries so far will have been paid for, at the sustained rate.
    paid: Option<Instant>,
}

impl Board {
    /// The listing from `scheduler`, asked for after `after`. `query` runs only if nobody has one that new.
    pub fn listing(
        &self,
        scheduler: &str,
        after: Instant,
        query: impl FnOnce() -> Result<Vec<Job>, String>,
    ) -> Result<Listing, String> {
        let mut answers = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, answer)) = answers.latest.get(scheduler).filter(|(asked, _)| *asked > after) {
            return answer.clone();
        }
        let paid = answers.paid.map_or(Instant::now(), |paid| paid.max(Instant::now()));
        std::thread::sleep(paid.saturating_duration_since(Instant::now() + SUSTAINED_GAP * BURST));
        answers.paid = Some(paid + SUSTAINED_GAP);
        let asked = Instant::now();
        let answer = query().map(|jobs| Listing { asked, jobs: Arc::new(jobs) });
        answers.latest.insert(scheduler.to_owned(), (asked, answer.clone()));
        answer
    }
}

/// When to ask next: often at first, and less so the longer it takes.
pub struct Pace {
    began: Instant,
    last: Instant,
    shortest: Duration,
}

impl Pace {
    /// A tenth of the five minutes for which Slurm and Torque remember a finished job.
    const LONGEST: Duration = Duration::from_secs(30);

    pub fn new(shortest: Duration) -> Self {
        Self { began: Instant::now(), last: Instant::now(), shortest }
    }

    /// If it is time to ask, the moment after which a listing will do.
    pub fn due(&mut self) -> Option<Instant> {
        let gap = (self.began.elapsed() / 4).clamp(self.shortest, Self::LONGEST);
        (self.last.elapsed() >= gap).then(|| std::mem::replace(&mut self.last, Instant::now()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::Board;

    #[test]
    fn those_who_wait_together_share_one_query() {
        let (board, before) = (Board::default(), Instant::now());
        let first = board.listing("slurm", before, || Ok(Vec::new())).unwrap();
        assert!(board.listing("slurm", before, || Err("asked again".to_owned())).is_ok());
        assert_eq!(board.listing("slurm", first.asked, || Err("asked again".to_owned())).unwrap_err(), "asked again");
    }
}
