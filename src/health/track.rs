//! One page on one cluster, and the conditions that it is in.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::failure::Failure;
use super::standing::{ClusterStanding, Heading, PageStanding};
use super::trend::{ChangeKind, Trend, has_missed_nights};
use crate::config::Config;
use crate::diagnostic::Severity;
use crate::record::{FalseClaim, GuideState, GuideVerdict};

/// A change is news until the project has a run that is this much later. Under `--stale`, a guide may rest for days.
const NEWS_FOR: SignedDuration = SignedDuration::from_hours(36);

#[derive(Clone, Debug)]
pub struct Track {
    pub path: String,
    pub owners: Vec<String>,
    pub cluster: String,
    pub heading: Heading,
    /// When that was found. `None` if nothing was.
    pub as_of: Option<Timestamp>,
    /// The page is run on this cluster, or should be. Otherwise it is only audited here.
    pub has_steps: bool,
    /// When its claims were judged, and whether it has been edited since.
    pub audited: Option<(Timestamp, bool)>,
    /// Its errors and warnings.
    pub faults: Vec<FalseClaim>,
    /// Why a person should read it.
    pub review: Option<String>,
    /// What the record says about the page as it is now. `None` if there is no record, or the page cannot be read.
    pub standing: Option<Proven>,
    /// Why the page cannot be read.
    pub error: Option<String>,
    pub trend: Trend,
    /// When anything last ran on its cluster, if that is several nights before the project's latest run.
    pub silent_since: Option<Timestamp>,
    /// The verdicts of the latest runs, oldest first.
    pub recent: Vec<GuideVerdict>,
}

#[derive(Clone, Debug)]
pub struct Proven {
    pub state: GuideState,
    /// A step has changed since the run.
    pub is_edited: bool,
    pub failed_steps: Vec<StoppedStep>,
    /// The first step that is skipped although it has passed here before.
    pub lost_step: Option<StoppedStep>,
    /// The steps whose latest output is not what the page shows, however long ago they ran.
    pub drifts: Vec<Drift>,
}

#[derive(Clone, Debug)]
pub struct StoppedStep {
    pub line: usize,
    /// Its HTML id.
    pub id: String,
    pub own_hash: String,
    pub why: String,
}

#[derive(Clone, Debug)]
pub struct Drift {
    pub line: usize,
    /// Tells the step, and the output that the page shows for it, from any other.
    pub id: String,
    /// Each line starts with `-`, `+` or a space.
    pub diff: Vec<String>,
    /// The new output is in the cluster's branch.
    pub is_offered: bool,
}

/// In the order in which they need attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    NewlyFailed,
    NewlyOutOfDate,
    StillFailing,
    StillOutOfDate,
    NowSkipped,
    Recovered,
    Flaky,
    NotRun,
    Stale,
    Drifted,
    Warned,
    ToReview,
    Skipped,
    Checked,
    Passing,
}

impl Condition {
    pub const ALL: [Self; 15] = [
        Self::NewlyFailed,
        Self::NewlyOutOfDate,
        Self::StillFailing,
        Self::StillOutOfDate,
        Self::NowSkipped,
        Self::Recovered,
        Self::Flaky,
        Self::NotRun,
        Self::Stale,
        Self::Drifted,
        Self::Warned,
        Self::ToReview,
        Self::Skipped,
        Self::Checked,
        Self::Passing,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::NewlyFailed => "Newly failed",
            Self::StillFailing => "Still failing",
            Self::NewlyOutOfDate => "Newly out of date",
            Self::StillOutOfDate => "Still out of date",
            Self::NowSkipped => "Now skipped",
            Self::Warned => "Warnings",
            Self::ToReview => "To review",
            Self::Checked => "Checked",
            Self::Recovered => "Recovered",
            Self::Flaky => "Flaky",
            Self::NotRun => "Not run",
            Self::Stale => "Stale",
            Self::Drifted => "Output changed",
            Self::Skipped => "Skipped",
            Self::Passing => "Passing",
        }
    }

    /// A warning is only a guess, and a review only a reminder.
    pub fn needs_attention(self) -> bool {
        self < Self::Warned
    }

    /// `newest` is the time of the project's latest run or audit.
    pub(super) fn of_fault(fault: &FalseClaim, newest: Timestamp) -> Self {
        match fault.severity {
            Severity::Error if newest.duration_since(fault.since) < NEWS_FOR => Self::NewlyOutOfDate,
            Severity::Error => Self::StillOutOfDate,
            Severity::Warning => Self::Warned,
        }
    }

    /// For URLs and style sheets.
    pub fn name(self) -> String {
        self.label().to_lowercase().replace(' ', "-")
    }
}

impl Track {
    /// The track of a page that has no run on this cluster.
    pub(super) fn of(
        config: &Config,
        path: &str,
        owners: &[String],
        cluster: &str,
        standing: Option<&ClusterStanding>,
    ) -> Self {
        let claims = standing.and_then(|standing| standing.claims.as_ref());
        let outage = claims.filter(|claims| claims.has_judged()).and_then(|claims| claims.outage);
        let outage_runs = config.settings.nightly.outage_nights.get();
        Self {
            path: path.to_owned(),
            owners: owners.to_vec(),
            cluster: cluster.to_owned(),
            heading: standing.map_or(Heading::Unverified, |standing| standing.heading),
            as_of: standing.filter(|standing| standing.has_result()).map(|standing| standing.as_of),
            has_steps: false,
            audited: claims.map(|claims| (claims.time, claims.is_edited)),
            faults: claims.map(|claims| claims.faults.clone()).unwrap_or_default(),
            review: claims.and_then(|claims| claims.stored.review.clone()),
            standing: None,
            error: None,
            trend: outage.map(|outage| Trend::of_audits(outage, outage_runs)).unwrap_or_default(),
            silent_since: None,
            recent: Vec::new(),
        }
    }

    /// The tracks of a page that has no steps, by cluster name.
    pub fn of_plain_page(config: &Config, path: &str, owners: &[String], standing: &PageStanding) -> Vec<Self> {
        let clusters = standing.clusters.iter().filter(|cluster| Self::is_needed_for(cluster));
        let mut tracks = Vec::from_iter(clusters.map(|on| Self::of(config, path, owners, on.name, Some(on))));
        tracks.sort_by(|one, other| one.cluster.cmp(&other.cluster));
        tracks
    }

    /// Whether an audit has anything to tell staff about the page on this cluster.
    pub(super) fn is_needed_for(cluster: &ClusterStanding) -> bool {
        let tells = cluster
            .claims
            .as_ref()
            .is_some_and(|claims| claims.has_judged() || !claims.faults.is_empty() || claims.stored.review.is_some());
        tells && !cluster.is_trial
    }

    /// The condition that matters most. `newest` is the time of the project's latest run or audit.
    pub fn condition(&self, newest: Timestamp) -> Condition {
        let trend = &self.trend;
        let is_news = |kind| trend.just(kind).is_some_and(|change| newest.duration_since(change.time) < NEWS_FOR);
        let state = self.standing.as_ref().map(|standing| standing.state);
        let of_audit = || self.conditions_of_audit(newest).min().unwrap_or(Condition::NotRun);
        match self.heading {
            _ if self.error.is_some() => Condition::NotRun,
            Heading::Failed if !trend.failures.is_empty() => {
                self.breakages(newest).map(|(condition, _)| condition).min().unwrap_or(Condition::Flaky)
            }
            Heading::Failed => Condition::StillFailing,
            Heading::OutOfDate => of_audit(),
            Heading::Unavailable | Heading::Unanswered => Condition::NotRun,
            _ if trend.outage.is_some() || self.has_steps && state.is_none() => Condition::NotRun,
            _ if self.silent_since.is_some() => Condition::NotRun,
            _ if self.lost_step().is_some() => Condition::NowSkipped,
            Heading::Stale => Condition::Stale,
            Heading::Flaky => Condition::Flaky,
            Heading::Drifted => Condition::Drifted,
            _ if state == Some(GuideState::Current(GuideVerdict::Skip)) => Condition::Skipped,
            _ if is_news(ChangeKind::Recovered) => Condition::Recovered,
            _ if trend.flakiness.is_some() => Condition::Flaky,
            Heading::Checked => Condition::Checked,
            _ if self.has_steps => Condition::Passing,
            _ => of_audit(),
        }
    }

    /// That condition, and then the others: a page that fails may have false claims too, and any may have warnings.
    pub fn conditions(&self, newest: Timestamp) -> Vec<Condition> {
        let mut conditions = vec![self.condition(newest)];
        let of_failures = self.breakages(newest).map(|(condition, _)| condition);
        let of_silence = self.silent_since.map(|_| Condition::NotRun);
        for condition in of_failures.chain(of_silence).chain(self.conditions_of_audit(newest)) {
            conditions.extend((!conditions.contains(&condition)).then_some(condition));
        }
        conditions
    }

    /// The failures that the page still has, each as new or as old.
    pub fn breakages(&self, newest: Timestamp) -> impl Iterator<Item = (Condition, &Failure)> {
        self.trend.breakages().filter(|_| self.heading == Heading::Failed).map(move |failure| {
            let is_new = self.trend.is_latest_night(failure.since) && newest.duration_since(failure.since) < NEWS_FOR;
            (if is_new { Condition::NewlyFailed } else { Condition::StillFailing }, failure)
        })
    }

    /// The step of a failure, if the page still has it.
    pub fn step_of(&self, failure: &Failure) -> Option<&StoppedStep> {
        let mut steps = self.standing.as_ref()?.failed_steps.iter();
        steps.find(|step| failure.step.is_empty() || step.own_hash == failure.step)
    }

    pub fn explanation<'a>(&'a self, failure: &'a Failure) -> &'a str {
        self.step_of(failure).map_or(&failure.reason, |step| &step.why)
    }

    pub fn lost_step(&self) -> Option<&StoppedStep> {
        self.standing.as_ref()?.lost_step.as_ref()
    }

    /// The time of the latest run or audit on each cluster.
    pub fn newest_by_cluster<'a>(tracks: impl IntoIterator<Item = &'a Self>) -> BTreeMap<String, Timestamp> {
        let mut newest = BTreeMap::new();
        for (track, time) in tracks.into_iter().filter_map(|track| Some((track, Self::newest([track])?))) {
            newest.entry(track.cluster.clone()).and_modify(|known| *known = time.max(*known)).or_insert(time);
        }
        newest
    }

    /// Marks the tracks of each cluster that has missed `nights` nights on which another one ran.
    pub fn note_silence(mut tracks: Vec<&mut Self>, nights: usize) {
        let latest = Self::newest_by_cluster(tracks.iter().map(|track| &**track));
        let Some(newest) = latest.values().max() else { return };
        let is_silent = |time: &Timestamp| has_missed_nights(*time, *newest, nights);
        tracks.iter_mut().for_each(|track| track.silent_since = latest.get(&track.cluster).copied().filter(is_silent));
    }

    fn conditions_of_audit(&self, newest: Timestamp) -> impl Iterator<Item = Condition> {
        let of_faults = self.faults.iter().map(move |fault| Condition::of_fault(fault, newest));
        of_faults.chain(self.review.as_ref().map(|_| Condition::ToReview))
    }

    /// Where the page has the fault with this message, such as `lines 4, 9` or `line 2 of part.rst`.
    pub fn places_of(&self, message: &str) -> String {
        let faults = Vec::from_iter(self.faults.iter().filter(|fault| fault.message == message));
        let in_file = |faults: &[&FalseClaim]| {
            let lines = Vec::from_iter(faults.iter().map(|fault| fault.line.to_string()));
            let file = faults[0].file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default();
            format!("{} {}{file}", if lines.len() == 1 { "line" } else { "lines" }, lines.join(", "))
        };
        faults.chunk_by(|one, next| one.file == next.file).map(in_file).collect::<Vec<_>>().join(" and ")
    }

    /// The first fault with each message.
    pub fn distinct_faults(&self) -> impl Iterator<Item = &FalseClaim> {
        let is_first = |place: usize, fault: &FalseClaim| {
            self.faults[..place]
                .iter()
                .all(|other| (&other.message, other.severity) != (&fault.message, fault.severity))
        };
        self.faults.iter().enumerate().filter(move |(place, fault)| is_first(*place, fault)).map(|(_, fault)| fault)
    }

    /// The time of the latest run or audit of them all.
    pub fn newest<'a>(tracks: impl IntoIterator<Item = &'a Self>) -> Option<Timestamp> {
        tracks.into_iter().filter_map(|track| track.trend.latest.max(track.audited.map(|(time, _)| time))).max()
    }
}
