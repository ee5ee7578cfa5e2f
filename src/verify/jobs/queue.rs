//! Talks to the scheduler about the run's jobs.
//!
//! It asks through the guide's shell while that is idle, because that shell has the guide's environment and may be on
//! another cluster. Otherwise it asks through the login node.

use std::time::{Duration, Instant};

use tracing::debug;

use super::{Claim, JobTracker, OwnJob};
use crate::scheduler::{Aim, Job, JobId, Scheduler, State, aim_of, only_signals};
use crate::shell::Reply;
use crate::verify::judge::{Asked, judge_state};
use crate::verify::listings::{Listing, Pace, Unlisted};
use crate::verify::scratch::Scratch;
use crate::verify::shells::{Facts, Terminal};
use crate::verify::slots::Slot;
use crate::verify::{Access, Progress, Stop, kit};

/// How long cancelled jobs are given to leave the queue.
const CANCELLING: Duration = Duration::from_secs(15);

pub struct Queue<'a> {
    pub(super) access: &'a Access<'a>,
    scratch: &'a Scratch,
    pub slot: &'a Slot<'a>,
    pub progress: &'a dyn Progress,
    pub jobs: JobTracker,
    /// The login node's scheduler, and its controller.
    at_login: Option<(&'static dyn Scheduler, String)>,
    user: String,
    /// The other clusters that the guide has sent jobs to.
    clusters: Vec<String>,
    /// True once the ledger has been told that there may be jobs.
    expects_jobs: bool,
    /// Why the last query failed, if it did.
    pub last_error: Option<String>,
    /// True once a command has shown a sign of a job.
    pub has_submitted: bool,
    /// True once a command has been put in the background, where it may submit a job at any time.
    pub has_background: bool,
    /// The last attempt that typed a command. A job that no command accounts for is assigned to this attempt.
    pub last_to_type: usize,
}

struct Channel<'c> {
    scheduler: &'static dyn Scheduler,
    controller: String,
    terminal: Option<&'c mut Terminal>,
    access: &'c Access<'c>,
}

impl Channel<'_> {
    fn run(&mut self, script: &str) -> Result<Reply, String> {
        match &mut self.terminal {
            Some(terminal) => terminal.ask(script).map_err(|_| "the shell has gone".to_owned()),
            None => self.access.host.run(script).inspect(|reply| debug!("exit code {}: {}", reply.status, reply.text)),
        }
    }
}

impl<'a> Queue<'a> {
    pub fn new(access: &'a Access<'a>, scratch: &'a Scratch, slot: &'a Slot<'a>, progress: &'a dyn Progress) -> Self {
        Self {
            access,
            scratch,
            slot,
            progress,
            jobs: JobTracker::new(&scratch.directory),
            at_login: None,
            user: String::new(),
            clusters: Vec::new(),
            expects_jobs: false,
            last_error: None,
            has_submitted: false,
            has_background: false,
            last_to_type: 0,
        }
    }

    pub fn note_shell(&mut self, facts: &Facts, is_first: bool) {
        self.jobs.origins.push(facts.origin.clone());
        self.user.clone_from(&facts.user);
        if is_first {
            self.at_login = facts.scheduler.map(|scheduler| (scheduler, facts.controller.clone()));
        }
    }

    /// `open` are the session ids of the shells that are still open.
    pub fn note_closed_shells(&mut self, open: &[u32]) {
        for origin in self.jobs.origins.iter_mut().filter(|origin| !open.contains(&origin.session)) {
            origin.until = origin.until.or(Some(origin.now()));
        }
    }

    /// Tells the ledger that there may be jobs. Call it before a command that might submit one.
    pub fn expect_jobs(&mut self) {
        if let Some((scheduler, _)) = self.at_login.as_ref().filter(|_| !self.expects_jobs) {
            self.scratch.ledger.expect_jobs(*scheduler);
        }
        self.expects_jobs = true;
    }

    /// The controller of the scheduler that would be asked, if there is one.
    pub fn controller(&self, terminal: Option<&mut Terminal>) -> Option<String> {
        self.channel(terminal).map(|channel| channel.controller)
    }

    /// Returns the clusters that `text` names, and lists their jobs too from now on. It holds submissions that were
    /// accepted, or the replies.
    pub fn follow_to_clusters(&mut self, terminal: Option<&mut Terminal>, text: &str) -> Vec<String> {
        let named = self.channel(terminal).map(|channel| channel.scheduler.clusters_in(text)).unwrap_or_default();
        self.clusters.extend(named.iter().cloned());
        self.clusters.sort();
        self.clusters.dedup();
        named
    }

    /// Whether the login node has the same scheduler as the guide's shell.
    pub fn is_at_login(&self, terminal: Option<&mut Terminal>) -> bool {
        self.controller(terminal) == self.controller(None)
    }

    fn channel<'c>(&self, terminal: Option<&'c mut Terminal>) -> Option<Channel<'c>>
    where
        'a: 'c,
    {
        let terminal = terminal.filter(|terminal| terminal.is_idle());
        let own = terminal
            .as_ref()
            .and_then(|terminal| terminal.facts())
            .and_then(|facts| Some((facts.scheduler?, facts.controller.clone())));
        let terminal = terminal.filter(|_| own.is_some());
        own.or_else(|| self.at_login.clone()).map(|(scheduler, controller)| Channel {
            scheduler,
            controller,
            terminal,
            access: self.access,
        })
    }

    /// Brings the run's jobs up to date from a listing asked for after `after`.
    /// While it is too soon for another query, `waits` says whether to wait.
    pub fn refresh(
        &mut self,
        terminal: Option<&mut Terminal>,
        claim: &Claim,
        after: Instant,
        waits: impl Fn() -> bool,
    ) -> Result<Listing, Unlisted> {
        let no_scheduler = || Unlisted::Failed("there is no scheduler to ask".to_owned());
        let mut channel = self.channel(terminal).ok_or_else(no_scheduler)?;
        let (scheduler, controller) = (channel.scheduler, channel.controller.clone());
        let own_kit = channel.terminal.as_ref().and_then(|terminal| Some(terminal.facts()?.kit.clone()));
        let kit = own_kit.unwrap_or_else(|| format!("{}/{}", self.scratch.directory, kit::NAME));
        let since = self.jobs.origins.first().map_or(0, |origin| origin.since);
        let after = self.jobs.last_listing().map_or(after, |last| last.max(after));
        let read = |reply: Reply| scheduler.read_list(reply.status, &reply.text).map_err(|error| error.0);
        // Read the noted jobs first, so that the listing is newer than each of them.
        let noted = scheduler.noted(&kit).map_or(Ok(Vec::new()), |script| read(channel.run(&script)?));
        let after = if noted.iter().flatten().any(|job| !self.jobs.knows(job)) { Instant::now() } else { after };
        let listed = noted.map_err(Unlisted::Failed).and_then(|noted| {
            let is_at_login = self.clusters.is_empty() && self.controller(None).as_ref() == Some(&controller);
            let interval = self.access.cluster.query_interval.map_or(Duration::ZERO, |interval| interval.0);
            let relayed = || self.access.relay.as_ref().filter(|_| is_at_login)?.ask(interval);
            let query = || relayed().unwrap_or_else(|| read(channel.run(&scheduler.list(since, &self.clusters))?));
            let asked = format!("{controller} {}", self.clusters.join(" "));
            Ok((self.access.listings.listing(&asked, after, waits, query)?, noted))
        });
        let (listing, noted) = listed.inspect_err(|error| {
            if let Unlisted::Failed(reason) = error {
                self.last_error = Some(reason.clone());
            }
        })?;
        self.last_error = None;
        self.scratch.ledger.add_jobs(&self.jobs.absorb(&listing, &controller, claim, &noted));
        self.jobs
            .own
            .iter()
            .for_each(|own| debug!("job {} is {:?}, for {:?}", own.job.id, own.job.state, own.attempts));
        let missing = self.jobs.missing();
        if !missing.is_empty() {
            let reply = channel.run(&scheduler.recall(&missing, &kit));
            let read = |reply: Reply| scheduler.read_recalled(reply.status, &reply.text).map_err(|error| error.0);
            self.jobs.recall(&reply.and_then(read), Instant::now());
        }
        Ok(listing)
    }

    /// Fails if one of an attempt's unfinished jobs can never start, or asks for too much.
    pub fn check_open_jobs(&self, attempt: usize, asked: &Asked) -> Result<(), Stop> {
        let is_open = |own: &&OwnJob| !own.job.is_batch || !own.job.state.has_ended();
        self.jobs.of(attempt).filter(is_open).try_for_each(|own| judge_state(asked, &self.jobs.seen(own)))
    }

    /// The guard's answer to a command that cancels jobs, or why it must not be sent.
    pub fn permit(&mut self, words: &[String], claim: &Claim) -> Result<String, Stop> {
        let aim = aim_of(words);
        // The same line may just have submitted the job.
        let listing = self.refresh(None, claim, Instant::now(), || true);
        let listing = match (listing, &aim) {
            (Ok(listing), _) => listing.jobs.to_vec(),
            (Err(error), Aim::Matching { .. }) if self.at_login.is_some() => {
                return Err(Stop::Unavailable(error.into_reason()));
            }
            (Err(_), _) => Vec::new(),
        };
        let targets = self
            .jobs
            .targets(&aim, &listing, &self.user)
            .map_err(|why| Stop::Fail(format!("`{}` was not sent: {why}", words.join(" "))))?;
        self.jobs
            .own
            .iter_mut()
            .filter(|own| targets.contains(&own.job.id) && !only_signals(words))
            .for_each(|own| own.cancelled = true);
        // Job ids are added to a command that cancels by a filter. It then cannot hit a job that was submitted since
        // the listing.
        Ok(match aim {
            Aim::Matching { .. } if targets.is_empty() => "nothing".to_owned(),
            Aim::Matching { .. } => targets.iter().fold("yes".to_owned(), |reply, id| format!("{reply} {id}")),
            _ => "yes".to_owned(),
        })
    }

    /// Cancels the run's unfinished jobs that are `chosen`, and waits for them to leave the queue. With `may_be_more`,
    /// the scheduler is asked even if no such job is known.
    pub fn cancel_all(
        &mut self,
        mut terminal: Option<&mut Terminal>,
        chosen: impl Fn(&Job) -> bool,
        may_be_more: bool,
    ) -> Result<(), String> {
        let open = |jobs: &JobTracker| Vec::from_iter(jobs.open().filter(|job| chosen(job)).map(|job| job.id.clone()));
        if self.controller(terminal.as_deref_mut()).is_none() {
            let by_hand = |job: &Job| {
                format!("cancel job {} by hand: only a shell that has closed could reach its scheduler", job.id)
            };
            return self.jobs.open().find(|job| job.is_batch).map(by_hand).map_or(Ok(()), Err);
        }
        let (deadline, mut pace) = (Instant::now() + CANCELLING, Pace::new(Duration::from_millis(100)));
        let (mut sent, mut must_ask) = (Vec::new(), may_be_more);
        while must_ask || !open(&self.jobs).is_empty() && Instant::now() < deadline {
            let new: Vec<JobId> = open(&self.jobs).into_iter().filter(|id| !sent.contains(id)).collect();
            if let Some(mut channel) = self.channel(terminal.as_deref_mut()).filter(|_| !new.is_empty()) {
                channel.run(&channel.scheduler.cancel(&new))?;
                sent.extend(new);
            }
            match pace.due().or_else(|| std::mem::take(&mut must_ask).then(Instant::now)) {
                Some(after) => {
                    let listed = self.refresh(terminal.as_deref_mut(), &Claim::of(usize::MAX), after, || true);
                    listed.map_err(Unlisted::into_reason)?;
                }
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
        let mut still_waiting =
            self.jobs.open().filter(|job| chosen(job) && matches!(job.state, State::Waiting { .. }));
        still_waiting.next().map_or(Ok(()), |job| Err(format!("job {} is still in the queue", job.id)))
    }
}
