//! What a record proves about a guide as it reads today. `health/standing/` makes the page's heading of it.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::format::needs_lenient;
use super::{Extent, GuideVerdict, Record, StepRecord, Verdict};

/// How far one machine's clock may be ahead of another's. A verdict from later still has no known age.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);

/// Whether a result from `time` still counts, if none from before `oldest` does.
pub fn is_fresh(time: Timestamp, oldest: Option<Timestamp>) -> bool {
    oldest.is_none_or(|oldest| (oldest..Timestamp::now() + CLOCK_SKEW).contains(&time))
}

/// A step as the page has it today.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OnPage<'a> {
    pub hash: &'a str,
    pub only_writes: bool,
    pub is_lenient: bool,
    /// A digest of the step's table or words.
    pub shown: Option<&'a str>,
}

/// Where one step stands on one cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing<'a> {
    pub state: State,
    /// Only ever of these very commands: a step that is stale by age has one, and an edited step has none.
    pub record: Option<&'a StepRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Current(Verdict),
    Stale,
    Unverified,
}

impl<'a> Standing<'a> {
    /// The step's record, if it has this verdict and is not stale.
    pub fn current(self, verdict: Verdict) -> Option<&'a StepRecord> {
        self.record.filter(|_| self.state == State::Current(verdict))
    }

    pub fn has_failed(self) -> bool {
        self.state == State::Current(Verdict::Fail)
    }

    /// It stays so when the run gets old. Only a later run, or a merge of the new output, ends it.
    pub fn has_drifted(self) -> bool {
        self.record.is_some_and(|record| record.verdict == Verdict::Drift)
    }

    /// It has passed, but its job was only accepted and never ran.
    pub fn was_only_tried(self) -> bool {
        let evidence = self.current(Verdict::Pass).and_then(|record| record.evidence.as_ref());
        evidence.is_some_and(|evidence| evidence.extent == Extent::Accepted)
    }
}

/// The one word for a guide on one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuideState {
    /// It is `fail` while any step on the page has failed, and else `unavailable` if the latest try was.
    Current(GuideVerdict),
    /// It passed, but some step needed a retry.
    Flaky,
    Stale,
}

/// Where a guide stands on one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct GuideStanding<'a> {
    /// One for each hash given.
    pub steps: Vec<Standing<'a>>,
    pub state: GuideState,
    /// When that state was found.
    pub as_of: Timestamp,
    /// Of the recorded steps. It is a claim about the page only while `stale` is false.
    pub verdict: GuideVerdict,
    /// Some step is unverified, edited, older than `max_age`, or passed under rules that no longer hold.
    pub stale: bool,
    /// When the oldest of the verdicts was given.
    pub time: Timestamp,
}

impl GuideStanding<'_> {
    /// Nothing is left to learn from running the guide here again.
    pub fn is_fresh_pass(&self) -> bool {
        !self.stale && matches!(self.verdict, GuideVerdict::Pass | GuideVerdict::Partial)
    }
}

impl Record {
    /// `steps` are the guide's steps on this record's cluster.
    /// A verdict from before `oldest` is stale, except that a failure stands until a run shows otherwise. So is a pass
    /// with a warning that would fail the step today.
    pub fn standing<'h>(
        &self,
        steps: impl IntoIterator<Item = OnPage<'h>>,
        oldest: Option<Timestamp>,
    ) -> GuideStanding<'_> {
        let steps: Vec<OnPage> = steps.into_iter().collect();
        let hashes: Vec<&str> = steps.iter().map(|step| step.hash).collect();
        let recorded: HashMap<&str, &StepRecord> = self.steps.iter().map(|step| (&*step.hash, step)).collect();
        let on_page: HashMap<&str, OnPage> = steps.into_iter().map(|step| (step.hash, step)).collect();
        // As many unknown steps as the record has left over are edits of those. Any more are new.
        let mut edited = self.steps.iter().filter(|step| !on_page.contains_key(&*step.hash));
        let would_fail = |step: &StepRecord| {
            step.verdict.worked()
                && step.warnings().iter().any(|warning| needs_lenient(warning))
                && on_page.get(&*step.hash).is_some_and(|step| !step.is_lenient)
        };
        // Readers see the page's own table, so a pass says nothing of one that was edited since.
        let shows_other = |step: &StepRecord| {
            let (now, then) = (on_page.get(&*step.hash).and_then(|step| step.shown), step.evidence.as_ref());
            step.verdict == Verdict::Pass && now.is_some() && now != then.and_then(|then| then.shown.as_deref())
        };
        let is_old = |step: &StepRecord| !is_fresh(step.time, oldest) || would_fail(step) || shows_other(step);
        let stand = |hash: &&str| {
            let record = recorded.get(hash).copied();
            let state = match record {
                Some(step) if is_old(step) && step.verdict != Verdict::Fail => State::Stale,
                Some(step) => State::Current(step.verdict),
                None if edited.next().is_some() => State::Stale,
                None => State::Unverified,
            };
            Standing { state, record }
        };
        let steps: Vec<Standing> = hashes.iter().map(stand).collect();
        let stale = steps.iter().any(|step| step.record.is_none_or(is_old));
        let judged: Vec<&StepRecord> =
            if stale { self.steps.iter().collect() } else { steps.iter().filter_map(|step| step.record).collect() };
        let only_writes = |step: &StepRecord| on_page.get(&*step.hash).is_some_and(|step| step.only_writes);
        let verdict = GuideVerdict::of_steps(judged.iter().map(|step| (step.verdict, only_writes(step))));
        let time = judged.iter().map(|step| step.time).min().unwrap_or(self.run.time);
        let (state, as_of) = match steps.iter().find_map(|step| step.current(Verdict::Fail)) {
            Some(failed) => (GuideState::Current(GuideVerdict::Fail), failed.time),
            None if self.run.verdict == GuideVerdict::Unavailable => {
                (GuideState::Current(self.run.verdict), self.run.time)
            }
            None if stale => (GuideState::Stale, time),
            None if verdict <= GuideVerdict::Partial && judged.iter().any(|step| step.is_flaky()) => {
                (GuideState::Flaky, time)
            }
            None => (GuideState::Current(verdict), time),
        };
        GuideStanding { steps, state, as_of, verdict, stale, time }
    }
}
