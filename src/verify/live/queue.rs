//! Talks to the scheduler about the run's jobs: through the guide's shell while that is idle, since it has the
//! guide's environment and may be on another cluster, and else through the login node.

use std::time::{Duration, Instant};

use super::facts::Facts;
use super::terminal::Terminal;
use crate::scheduler::{Aim, Job, JobId, Scheduler, State, aim_of, only_signals};
use crate::shell::Reply;
use crate::verify::jobs::{Claim, Jobs, Listing, Own, Pace};
use crate::verify::scratch::Scratch;
use crate::verify::{Access, Stop};

/// How long cancelled jobs are given to leave the queue.
const CANCELLING: Duration = Duration::from_secs(15);

pub struct Queue<'a> {
    access: &'a Access<'a>,
    scratch: &'a Scratch,
    pub jobs: Jobs,
    /// The login node's scheduler, and its controller.
    at_login: Option<(&'static dyn Scheduler, String)>,
    user: String,
    /// Something has run that might have submitted a job.
    pub expects_jobs: bool,
    /// The scheduler has answered at least once.
    pub has_answered: bool,
    /// The first attempt after which the scheduler could not be asked whether it had submitted anything.
    pub unasked: Option<usize>,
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
            None => self.access.host.run(script),
        }
    }
}

impl<'a> Queue<'a> {
    pub fn new(access: &'a Access<'a>, scratch: &'a Scratch) -> Self {
        Self {
            access,
            scratch,
            jobs: Jobs::default(),
            at_login: None,
            user: String::new(),
            expects_jobs: false,
            has_answered: false,
            unasked: None,
        }
    }

    pub fn note_shell(&mut self, facts: &Facts, is_first: bool) {
        self.jobs.origins.push(facts.origin.clone());
        self.user.clone_from(&facts.user);
        if is_first {
            self.at_login = facts.scheduler.map(|scheduler| (scheduler, facts.controller.clone()));
        }
    }

    /// Before a command that might submit a job.
    pub fn expect_jobs(&mut self) {
        if let Some((scheduler, _)) = self.at_login.as_ref().filter(|_| !self.expects_jobs) {
            self.scratch.ledger.expect_jobs(*scheduler);
        }
        self.expects_jobs = true;
    }

    pub fn scheduler(&self, terminal: Option<&mut Terminal>) -> Option<&'static dyn Scheduler> {
        self.channel(terminal).map(|channel| channel.scheduler)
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
    pub fn refresh(
        &mut self,
        terminal: Option<&mut Terminal>,
        claim: &Claim,
        after: Instant,
    ) -> Result<Listing, String> {
        let mut channel = self.channel(terminal).ok_or("there is no scheduler to ask")?;
        let (scheduler, controller) = (channel.scheduler, channel.controller.clone());
        let since = self.jobs.origins.first().map_or(0, |origin| origin.since);
        let listing =
            self.access.board.listing(&controller, self.jobs.seen.map_or(after, |seen| seen.max(after)), || {
                let reply = channel.run(&scheduler.list(since))?;
                scheduler.read_list(reply.status, &reply.text).map_err(|error| error.0)
            })?;
        self.has_answered = true;
        let forgotten = self.jobs.absorb(&listing, claim, self.scratch);
        if !forgotten.is_empty() {
            let reply = channel.run(&scheduler.recall(&forgotten, &self.scratch.folder)).unwrap_or_default();
            let recalled = scheduler.read_recalled(reply.status, &reply.text).unwrap_or_default();
            for own in self.jobs.own.iter_mut().filter(|own| forgotten.contains(&own.job.id)) {
                own.job.state = recalled
                    .iter()
                    .find(|(id, _)| *id == own.job.id)
                    .map_or_else(State::unknown, |(_, state)| state.clone());
            }
        }
        Ok(listing)
    }

    /// The guard's answer to a `scancel` or `qdel`, or why it must not be sent.
    pub fn permit(&mut self, words: &[String], claim: &Claim) -> Result<String, Stop> {
        let aim = aim_of(words);
        // The same line may just have submitted the job.
        let listing = self.refresh(None, claim, Instant::now());
        let listing = match (listing, &aim) {
            (Ok(listing), _) => listing.jobs.to_vec(),
            (Err(reason), Aim::Matching { .. }) if self.at_login.is_some() => return Err(Stop::Unavailable(reason)),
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
        // Beside a filter, ids narrow it to these jobs, whatever else has been submitted since.
        Ok(match aim {
            Aim::Matching { .. } if targets.is_empty() => "nothing".to_owned(),
            Aim::Matching { .. } => targets.iter().fold("yes".to_owned(), |reply, id| format!("{reply} {id}")),
            _ => "yes".to_owned(),
        })
    }

    /// Cancels those of the run's unfinished jobs that are `chosen`, and sees them go.
    pub fn cancel_all(&mut self, mut terminal: Option<&mut Terminal>, chosen: fn(&Job) -> bool) -> Result<(), String> {
        let open = |jobs: &Jobs| -> Vec<JobId> {
            jobs.own
                .iter()
                .map(|own| &own.job)
                .filter(|job| !job.state.has_ended() && chosen(job))
                .map(|job| job.id.clone())
                .collect()
        };
        if !self.expects_jobs || !self.has_answered && self.unasked.is_some() {
            return Ok(());
        }
        if self.scheduler(terminal.as_deref_mut()).is_none() {
            let mut batch = self.jobs.own.iter().filter(|own| own.job.is_batch && !own.job.state.has_ended());
            let unreachable = |own: &Own| {
                Err(format!(
                    "cancel job {} by hand: only a shell that has closed could reach its scheduler",
                    own.job.id
                ))
            };
            return batch.next().map_or(Ok(()), unreachable);
        }
        let unclaimed = Claim { attempt: usize::MAX, ..Claim::default() };
        self.refresh(terminal.as_deref_mut(), &unclaimed, Instant::now())?;
        let (deadline, mut pace, mut sent) =
            (Instant::now() + CANCELLING, Pace::new(Duration::from_millis(100)), Vec::new());
        while !open(&self.jobs).is_empty() && Instant::now() < deadline {
            let new: Vec<JobId> = open(&self.jobs).into_iter().filter(|id| !sent.contains(id)).collect();
            if let Some(mut channel) = self.channel(terminal.as_deref_mut()).filter(|_| !new.is_empty()) {
                channel.run(&channel.scheduler.cancel(&new))?;
                sent.extend(new);
            }
            match pace.due() {
                Some(after) => drop(self.refresh(terminal.as_deref_mut(), &unclaimed, after)?),
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
        let mut still_waiting =
            self.jobs.own.iter().filter(|own| chosen(&own.job) && matches!(own.job.state, State::Waiting { .. }));
        still_waiting.next().map_or(Ok(()), |own| Err(format!("job {} is still in the queue", own.job.id)))
    }
}
