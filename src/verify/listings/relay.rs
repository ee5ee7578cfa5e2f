//! Under `--in-job`, passes the run's listings to the runbook in a job, through two files in the job's directory.
//!
//! The job writes a number. The run answers with that number, and with a listing that it asked for after reading it. So
//! no clocks are compared between nodes.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::scheduler::{IN_JOB, Job};

const REQUEST: &str = "request";
const ANSWER: &str = "answer.json";
/// How long the job waits for an answer, beyond the cluster's `query_interval`.
const PATIENCE: Duration = Duration::from_secs(10);

type Answer = Result<Vec<Job>, String>;

#[derive(Default)]
pub struct Relay {
    directory: PathBuf,
    /// The number of the last request.
    last: AtomicU32,
    /// The run has once failed to answer, so the job asks the scheduler itself.
    is_broken: AtomicBool,
}

impl Relay {
    /// The run's end. It makes the files, because a shared file system remembers for a while that one was missing.
    pub fn open(directory: &str) -> Self {
        let relay = Self { directory: directory.into(), ..Self::default() };
        [REQUEST, ANSWER].iter().for_each(|name| drop(fs::write(relay.directory.join(name), "")));
        relay
    }

    /// The job's end, if this runbook runs in such a job.
    pub fn of_this_job() -> Option<Self> {
        Some(Self { directory: std::env::var_os(IN_JOB)?.into(), ..Self::default() })
    }

    /// Whether a new request has come.
    pub fn is_asked(&self) -> bool {
        let number = fs::read_to_string(self.directory.join(REQUEST)).ok().and_then(|text| text.parse().ok());
        number.is_some_and(|number| self.last.swap(number, Relaxed) != number)
    }

    pub fn answer(&self, answer: Result<&[Job], String>) {
        let json = serde_json::to_vec(&(self.last.load(Relaxed), answer)).unwrap_or_default();
        let _ = fs::write(self.directory.join(ANSWER), json);
    }

    /// `None` if the run does not answer within `interval` and some more.
    pub fn ask(&self, interval: Duration) -> Option<Answer> {
        let (number, began) = (self.last.fetch_add(1, Relaxed) + 1, Instant::now());
        fs::write(self.directory.join(REQUEST), number.to_string()).ok()?;
        while !self.is_broken.load(Relaxed) && began.elapsed() < PATIENCE + interval {
            std::thread::sleep((began.elapsed() / 20).max(Duration::from_millis(10)));
            let json = fs::read(self.directory.join(ANSWER)).unwrap_or_default();
            match serde_json::from_slice::<(u32, Answer)>(&json) {
                Ok((answered, answer)) if answered == number => return Some(answer),
                _ => {}
            }
        }
        self.is_broken.store(true, Relaxed);
        None
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::Relay;

    #[test]
    fn an_answer_to_an_earlier_request_is_not_taken() {
        let directory = tempfile::tempdir().unwrap();
        let [run, job] = [(); 2].map(|()| Relay::open(directory.path().to_str().unwrap()));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for said in ["first", "second"] {
                    while !run.is_asked() {}
                    std::thread::sleep(Duration::from_millis(50));
                    run.answer(Err(said.to_owned()));
                }
            });
            assert_eq!(job.ask(Duration::ZERO), Some(Err("first".to_owned())));
            assert_eq!(job.ask(Duration::ZERO), Some(Err("second".to_owned())));
        });
    }
}
