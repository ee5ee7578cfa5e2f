//! Finds the jobs that commands have submitted.
//!
//! The scheduler is asked right after a command that shows a sign of a job. For all other commands, one later listing
//! is enough. It must come before their shell closes, and before the scheduler could forget a job.

use std::time::Instant;

use super::{Attempt, PartRun};
use crate::guide::{Intent, Move};
use crate::scheduler::{WORDS, announced_ids};
use crate::shell::quote;
use crate::verify::Stop;
use crate::verify::inside::{Note, Submission};
use crate::verify::jobs::Claim;
use crate::verify::judge::Discovery;
use crate::verify::shells::Terminal;

impl<'a> PartRun<'a> {
    /// Returns how many jobs an attempt has, and how many of them are batch jobs.
    pub(super) fn count_jobs(&self, attempt: usize) -> (usize, usize) {
        let jobs = || self.queue.jobs.of(attempt);
        (jobs().count(), jobs().filter(|own| own.job.is_batch).count())
    }

    pub(super) fn before_command(&mut self, attempt: usize, intent: &Intent) -> Result<Claim, Stop> {
        if matches!(intent.shell, Move::Leaves | Move::Replaces)
            && !self.queue.is_at_login(self.shells.terminal.as_mut())
        {
            self.list_before_leaving();
        } else if self.queue.jobs.is_overdue(Instant::now()) {
            let claim = Claim::of(self.queue.last_to_type);
            let _ = self.queue.refresh(self.shells.terminal.as_mut(), &claim, Instant::now(), || false);
        }
        if intent.may_submit() {
            self.find_scheduler(intent.names_job())?;
            self.queue.expect_jobs();
        }
        self.queue.has_background |= intent.may_submit() && intent.backgrounds();
        let is_real_home = self.scratch.home == self.scratch.real_home;
        let terminal = self.terminal()?;
        let directory =
            (is_real_home && intent.names_submit() && terminal.is_idle()).then(|| terminal.ask("pwd")).transpose()?;
        Ok(Claim {
            began: terminal.facts().map_or(0, |facts| facts.origin.now()),
            names_submit: intent.names_submit(),
            directory: directory.map(|reply| reply.text.trim_end().to_owned()),
            is_running: true,
            ..Claim::of(attempt)
        })
    }

    /// Asks the scheduler about the attempt's last command, which printed `said`. `before` is what [`Self::count_jobs`]
    /// returned before that command.
    pub(super) fn discover(
        &mut self,
        attempt: &mut Attempt<'a>,
        mut claim: Claim,
        said: &str,
        before: (usize, usize),
    ) -> Result<(), Stop> {
        let Some(seen) = attempt.seen.commands.last() else { return Ok(()) };
        let (intent, submissions) = (&seen.typed.intent, std::mem::take(&mut self.notes.submissions));
        let ids = |text: &str, bare| announced_ids(text, bare).into_iter().map(str::to_owned).collect::<Vec<_>>();
        claim.announced = ids(said, intent.names_submit());
        claim.named = ids(said, intent.names_submit() && !intent.names_listing());
        claim.only_submits = intent.only_submits();
        let answer = |submission: &Submission| ids(&submission.said, true);
        claim.answers = submissions.iter().flat_map(answer).collect();
        let is_accepted = |sent: &&Submission| sent.status == 0 && submits(sent);
        // The other submissions are those of a job or of the background, and a listing may have shown them already.
        let accepted =
            self.notes.of_command(self.notes.commands).iter().filter_map(Note::submission).filter(is_accepted).count();
        let sent = || submissions.iter().filter(is_accepted);
        let mut replies: String = sent().map(|sent| format!("{}\n", sent.said)).collect();
        replies += if intent.only_submits() { said } else { "" };
        let requests: String = sent().map(|sent| format!("{}\n{}\n", sent.arguments.join(" "), sent.text)).collect();
        claim.clusters = self.queue.follow_to_clusters(self.shells.terminal.as_mut(), &replies);
        // With `--quiet` there is no reply.
        self.queue.follow_to_clusters(self.shells.terminal.as_mut(), &requests);
        claim.expected = accepted.max(usize::from(intent.must_submit()));
        let typed = intent.commands().iter().filter(|_| intent.names_submit()).map(|simple| simple.words.clone());
        let charged = sent().try_for_each(|sent| {
            let line = Vec::from_iter(sent.arguments.iter().map(|word| quote(word))).join(" ");
            self.charge(attempt.task.step, &line, &sent.text, true)
        });
        let went_elsewhere = typed
            .chain(submissions.into_iter().map(|submission| submission.arguments))
            .any(|words| goes_elsewhere(&words));
        if self.queue.controller(self.shells.terminal.as_mut()).is_some() {
            self.queue.list_until_answered(
                self.shells.terminal.as_mut(),
                &mut attempt.clock,
                &claim,
                Instant::now(),
            )?;
        }
        let (jobs, batch_jobs) = self.count_jobs(attempt.number);
        let is_unknown = |number: &String| !self.queue.jobs.own.iter().any(|own| own.job.id.number() == number);
        let discovery = Discovery {
            jobs: jobs - before.0,
            batch_jobs: batch_jobs - before.1,
            unlisted: claim.announced.into_iter().filter(is_unknown).collect(),
            lost: claim.answers.into_iter().filter(is_unknown).collect(),
            expected: accepted,
            went_elsewhere,
        };
        attempt.seen.commands.last_mut().into_iter().for_each(|seen| seen.discovery = Some(discovery.clone()));
        charged
    }

    /// Gets a listing for the commands that still need one, while their shell is open and can ask the scheduler.
    pub fn list_before_leaving(&mut self) {
        self.read_notes();
        self.shells.terminal.iter_mut().for_each(Terminal::end_program);
        self.queue.slot.release();
        self.queue.list_unlisted(self.shells.terminal.as_mut());
        self.queue.list_unlisted(None);
    }

    /// A job that is ending is listed only with the nodes that it has not yet left, and the others' names would count as
    /// drift. This waits for such jobs, and returns whether there were any.
    pub fn learn_all_nodes(&mut self, attempt: &mut Attempt) -> bool {
        let is_ending = self.queue.has_ending_job();
        if is_ending {
            self.queue.await_ending_jobs(self.shells.terminal.as_mut());
            attempt.compared = None;
        }
        is_ending
    }

    /// The last listing, which the verdicts of a part rest on.
    pub fn list_at_the_end(&mut self) {
        // The shell reports the commands that have failed in its background.
        if let Some(terminal) = self.shells.idle().filter(|_| self.notes.has_children) {
            let _ = terminal.ask_builtins("__rb_reap");
        }
        self.list_before_leaving();
        self.queue.await_ending_jobs(self.shells.terminal.as_mut());
    }
}

fn submits(submission: &Submission) -> bool {
    let arguments: Vec<&str> = submission.arguments.iter().map(String::as_str).collect();
    let asks_for_help = arguments.iter().any(|word| ["--help", "--usage", "--version"].contains(word));
    !asks_for_help && WORDS.iter().any(|words| words.submit == submission.program() && (words.submits)(&arguments))
}

/// `words` start with the program.
fn goes_elsewhere(words: &[String]) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    WORDS
        .iter()
        .any(|known| words.first().is_some_and(|first| first.ends_with(known.submit)) && (known.goes_elsewhere)(&words))
}
