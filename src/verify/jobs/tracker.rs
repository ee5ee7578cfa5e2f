//! Follows a run's jobs from listing to listing. It has no clock and asks nothing itself.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use super::Claim;
use super::ownership::is_ours;
use crate::scheduler::{Job, JobId, State};
use crate::verify::judge::{JobSeen, Source};
use crate::verify::listings::Listing;
use crate::verify::origin::{NARROW_SLACK, Origin};

/// How long after a job has left the listing its end may still appear in accounting.
const LATE_ACCOUNTS: Duration = Duration::from_secs(5);
/// A fifth of the five minutes for which schedulers remember a finished job.
const LONGEST_UNLISTED: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct JobTracker {
    pub own: Vec<OwnJob>,
    pub origins: Vec<Origin>,
    /// The attempts with a command that asked for a job, and ended before the job was known.
    pub unanswered: BTreeSet<usize>,
    /// The run's scratch directory.
    directory: String,
    /// The commands that have ended since the last listing was requested.
    unlisted: Vec<Span>,
    /// For each controller, when its last listing was asked for.
    listed: HashMap<String, Instant>,
}

/// A job that this run submitted.
pub struct OwnJob {
    pub job: Job,
    /// The number of the attempt that submitted the job. If that is uncertain, all that may have.
    pub attempts: BTreeSet<usize>,
    /// True if it was listed while a command ran, which may yet say that the job is its own.
    is_early: bool,
    /// True if the guide itself cancelled the job.
    pub cancelled: bool,
    /// When the first listing without this job was requested.
    pub missing_since: Option<Instant>,
}

/// The time that one command took.
#[derive(Clone, Debug)]
pub struct Span {
    pub attempt: usize,
    /// The controller of the scheduler to which the command would have submitted.
    pub controller: String,
    /// The start and the end are in seconds since 1970, by the clock of the command's shell.
    pub began: i64,
    pub until: i64,
    pub ended: Instant,
    pub may_submit: bool,
    /// The job ids that the command printed. If it then failed, only a later listing shows these jobs.
    pub announced: Vec<String>,
}

impl JobTracker {
    pub fn new(directory: &str) -> Self {
        Self { directory: directory.to_owned(), ..Self::default() }
    }

    pub fn note_command(&mut self, span: Span) {
        self.unlisted.push(span);
    }

    /// Whether a listing has come after this command.
    pub fn has_listed(&self, span: &Span) -> bool {
        self.listed.get(&span.controller).is_some_and(|asked| *asked > span.ended)
    }

    /// The commands for this controller that have ended since its last listing was requested.
    pub fn unlisted<'a>(&'a self, controller: &'a str) -> impl Iterator<Item = &'a Span> {
        self.unlisted.iter().filter(move |span| span.controller == controller)
    }

    /// Whether a listing is needed now, before the scheduler forgets a job that was submitted silently.
    pub fn is_overdue(&self, now: Instant) -> bool {
        self.unlisted.iter().find(|span| span.may_submit).is_some_and(|span| now - span.ended > LONGEST_UNLISTED)
    }

    /// When the last listing was requested. Only a later one can tell anything new.
    pub fn last_listing(&self) -> Option<Instant> {
        self.listed.values().max().copied()
    }

    /// Updates the known jobs from a listing, and returns the run's new ones. `noted` holds the run's jobs as they were
    /// submitted, because a scheduler may forget a job before any listing shows it.
    pub fn absorb(&mut self, listing: &Listing, controller: &str, claim: &Claim, noted: &[Job]) -> Vec<Job> {
        let listed = listing.jobs.iter().filter(|job| is_ours(job, claim, &self.directory, &self.origins));
        let mut new: Vec<Job> = listed.chain(noted).filter(|job| !self.knows(job)).cloned().collect();
        new.sort_by_key(order);
        new.dedup_by(|a, b| a.id == b.id);
        let is_early = |own: &OwnJob| own.is_early && !claim.is_running && own.attempts.contains(&claim.attempt);
        let all = new.iter().chain(self.own.iter().filter(|own| is_early(own)).map(|own| &own.job));
        let numbers: BTreeSet<&str> = all.filter(|job| job.is_batch).map(|job| job.id.number()).collect();
        let are_expected = numbers.len() <= claim.expected;
        for own in self.own.iter_mut().filter(|own| is_early(own)) {
            own.is_early = false;
            if own.job.is_batch && (are_expected || claim.announces(&own.job)) {
                own.attempts = BTreeSet::from([claim.attempt]);
            }
        }
        for job in &new {
            let (attempts, is_early) = (self.submitters(job, controller, claim, are_expected), claim.is_running);
            self.own.push(OwnJob { job: job.clone(), attempts, is_early, cancelled: false, missing_since: None });
        }
        self.own.sort_by_key(|own| order(&own.job));
        for own in self.own.iter_mut().filter(|own| !own.job.state.has_ended()) {
            // A requeued job has a new time of submission, and another cluster may have a job with the same id.
            match listing.jobs.iter().find(|job| {
                job.id == own.job.id && (job.submitted == own.job.submitted || job.directory == own.job.directory)
            }) {
                Some(job) => (own.job, own.missing_since) = (job.clone(), None),
                None => own.missing_since = own.missing_since.or(Some(listing.asked)),
            }
        }
        self.unlisted.retain(|span| span.controller != controller || span.ended >= listing.asked);
        self.listed.insert(controller.to_owned(), listing.asked);
        new
    }

    pub fn knows(&self, job: &Job) -> bool {
        self.own.iter().any(|own| own.job.id == job.id)
    }

    /// Finds the attempts that may have submitted a new job. If no command gave a sign of the job, only its time of
    /// submission can tell, and that is rough.
    fn submitters(&self, job: &Job, controller: &str, claim: &Claim, is_expected: bool) -> BTreeSet<usize> {
        let announces = |span: &&Span| span.announced.iter().any(|number| number == job.id.number());
        if let Some(span) = self.unlisted(controller).find(announces) {
            return BTreeSet::from([span.attempt]);
        }
        let covers = |span: &&Span| {
            span.may_submit && (span.began - NARROW_SLACK..=span.until + NARROW_SLACK).contains(&job.submitted)
        };
        let mut attempts: BTreeSet<usize> = self.unlisted(controller).filter(covers).map(|span| span.attempt).collect();
        attempts.extend(claim.is_running.then_some(claim.attempt));
        let is_claimed = is_expected || claim.announces(job);
        if attempts.is_empty() || if job.is_batch { is_claimed } else { attempts.contains(&claim.attempt) } {
            attempts = BTreeSet::from([claim.attempt]);
        }
        attempts
    }

    /// The unfinished jobs that the last listing lacked.
    pub fn missing(&self) -> Vec<JobId> {
        let missing = self.own.iter().filter(|own| own.missing_since.is_some() && !own.job.state.has_ended());
        missing.map(|own| own.job.id.clone()).collect()
    }

    /// Takes in what accounting said about the missing jobs at `now`. If a job stays missing, its end is unknown.
    pub fn recall(&mut self, recalled: &Result<Vec<(JobId, State)>, String>, now: Instant) {
        for own in self.own.iter_mut().filter(|own| !own.job.state.has_ended()) {
            let Some(since) = own.missing_since else { continue };
            match recalled.iter().flatten().find(|(id, state)| *id == own.job.id && state.has_ended()) {
                Some((_, state)) => own.job.state = state.clone(),
                None if own.cancelled || !own.job.is_batch || now - since > LATE_ACCOUNTS => {
                    (own.job.state, own.job.cause) = (State::unknown(), recalled.clone().err());
                }
                None => {}
            }
        }
    }

    pub fn of(&self, attempt: usize) -> impl Iterator<Item = &OwnJob> {
        self.own.iter().filter(move |own| own.attempts.contains(&attempt))
    }

    /// An observation of the job that holds only what the scheduler says of it.
    pub fn seen(&self, own: &OwnJob) -> JobSeen {
        let source = match own.attempts.len() {
            1 => Source::Step,
            _ if own.attempts.is_disjoint(&self.unanswered) => Source::Nearby,
            _ => Source::Unanswered,
        };
        let (output, inside) = Default::default();
        JobSeen { job: own.job.clone(), is_cancelled: own.cancelled, source, output, inside }
    }

    /// The jobs that are still in the queue.
    pub fn open(&self) -> impl Iterator<Item = &Job> {
        self.own
            .iter()
            .filter(|own| own.missing_since.is_none())
            .map(|own| &own.job)
            .filter(|job| !job.state.has_ended())
    }

    /// What an attempt waits for, if all of its unfinished jobs are still in the queue.
    pub fn queued(&self, attempt: usize) -> Option<String> {
        let open = || self.of(attempt).map(|own| &own.job).filter(|job| !job.state.has_ended());
        match open().next().map(|job| (&job.id, &job.state)) {
            Some((id, State::Waiting { reason, .. })) if open().all(|job| job.state != State::Running) => {
                Some(format!("job {id} is PENDING ({reason})"))
            }
            _ => None,
        }
    }

    /// A line on an attempt's unfinished jobs, for the terminal.
    pub fn describe(&self, attempt: usize) -> String {
        let running = || {
            self.of(attempt)
                .find(|own| own.job.state == State::Running)
                .map(|OwnJob { job, .. }| format!("job {} is RUNNING on {}", job.id, job.nodes))
        };
        self.queued(attempt).or_else(running).unwrap_or_default()
    }
}

fn order(job: &Job) -> (Option<u64>, Option<u64>) {
    (job.id.number().parse().ok(), job.id.task().and_then(|task| task.parse().ok()))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::time::{Duration, Instant};

    use super::{Claim, Job, JobId, JobTracker, Listing, Source, Span, State};

    fn job(id: &str, submitted: i64) -> Job {
        Job { submitted, directory: "/run/home".to_owned(), ..Job::example(JobId::new(id).unwrap(), State::Running) }
    }

    fn listing(asked: Instant, jobs: &[Job]) -> Listing {
        Listing { asked, jobs: jobs.to_vec().into() }
    }

    fn span(attempt: usize, began: i64, ended: Instant) -> Span {
        Span {
            attempt,
            controller: "a".to_owned(),
            began,
            until: began + 1,
            ended,
            may_submit: true,
            announced: Vec::new(),
        }
    }

    #[test]
    fn only_a_later_listing_from_the_same_controller_counts_for_a_command() {
        let (mut tracker, start) = (JobTracker::new("/run"), Instant::now());
        let (command, later) = (span(1, 100, start + Duration::from_secs(1)), start + Duration::from_secs(2));
        tracker.note_command(command.clone());
        for (asked, controller, counts) in [(start, "a", false), (later, "b", false), (later, "a", true)] {
            tracker.absorb(&listing(asked, &[]), controller, &Claim::of(1), &[]);
            assert_eq!((tracker.has_listed(&command), tracker.unlisted("a").count()), (counts, usize::from(!counts)));
        }
    }

    #[test]
    fn a_job_that_came_with_no_sign_belongs_to_every_step_that_it_may_be_from() {
        let (mut tracker, now) = (JobTracker::new("/run"), Instant::now());
        [(1, 100), (2, 101), (3, 200)]
            .into_iter()
            .for_each(|(attempt, began)| tracker.note_command(span(attempt, began, now)));
        let claim = Claim { answers: vec!["8".to_owned()], began: 200, expected: 1, ..Claim::of(3) };
        tracker.absorb(&listing(now, &[job("7", 101), job("8", 200)]), "a", &claim, &[]);
        let attempts: Vec<&BTreeSet<usize>> = tracker.own.iter().map(|own| &own.attempts).collect();
        assert_eq!(attempts, [&BTreeSet::from([1, 2]), &BTreeSet::from([3])]);
        let sources = |tracker: &JobTracker| Vec::from_iter(tracker.own.iter().map(|own| tracker.seen(own).source));
        assert_eq!(sources(&tracker), [Source::Nearby, Source::Step]);
        tracker.unanswered.extend([2, 3]);
        assert_eq!(sources(&tracker), [Source::Unanswered, Source::Step]);
    }

    #[test]
    fn a_job_that_was_listed_before_a_slow_submission_ended_is_that_commands_alone() {
        for (answers, expected, attempts) in
            [(vec!["7".to_owned()], 0, vec![2]), (vec![], 1, vec![2]), (vec![], 0, vec![1, 2])]
        {
            let (mut tracker, now) = (JobTracker::new("/run"), Instant::now());
            tracker.note_command(span(1, 100, now));
            for claim in [Claim { is_running: true, ..Claim::of(2) }, Claim { answers, expected, ..Claim::of(2) }] {
                tracker.absorb(&listing(now, &[job("7", 101)]), "a", &claim, &[]);
            }
            assert_eq!(tracker.own[0].attempts, BTreeSet::from_iter(attempts));
        }
    }

    #[test]
    fn a_job_that_a_failed_command_announced_is_no_earlier_steps() {
        let (mut tracker, now) = (JobTracker::new("/run"), Instant::now());
        tracker.note_command(span(1, 100, now));
        tracker.note_command(Span { announced: vec!["7".to_owned()], ..span(2, 100, now) });
        tracker.absorb(&listing(now, &[job("7", 100)]), "a", &Claim::of(2), &[]);
        assert_eq!(tracker.own[0].attempts, BTreeSet::from([2]));
    }

    #[test]
    fn a_job_that_leaves_the_listing_has_an_unknown_end_once_the_accounts_have_had_their_time() {
        let (mut tracker, now) = (JobTracker::new("/run"), Instant::now());
        tracker.absorb(&listing(now, &[]), "a", &Claim::of(1), &[job("7", 100)]);
        tracker.recall(&Err("no accounts".to_owned()), now);
        assert_eq!((tracker.missing().len(), &tracker.own[0].job.state), (1, &State::Running));
        tracker.recall(&Err("no accounts".to_owned()), now + Duration::from_mins(1));
        assert_eq!(
            (&tracker.own[0].job.state, tracker.own[0].job.cause.as_deref()),
            (&State::unknown(), Some("no accounts"))
        );
    }
}
