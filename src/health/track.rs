//! One guide on one cluster, and the one condition that it is in.

use jiff::{SignedDuration, Timestamp};

use super::trend::{ChangeKind, Trend};
use crate::record::{GuideState, GuideVerdict};

/// A change is news until the project has a run that is this much later. Under `--stale`, a guide may rest for days.
const NEWS_FOR: SignedDuration = SignedDuration::from_hours(36);

#[derive(Clone, Debug)]
pub struct Track {
    /// The guide's path.
    pub guide: String,
    pub owners: Vec<String>,
    pub cluster: String,
    /// What the record says about the page as it is now. `None` if there is no record, or the page cannot be read.
    pub standing: Option<Proven>,
    /// Why the page cannot be read.
    pub error: Option<String>,
    pub trend: Trend,
    /// The verdicts of the latest runs, oldest first.
    pub recent: Vec<GuideVerdict>,
}

#[derive(Clone, Debug)]
pub struct Proven {
    pub state: GuideState,
    /// When that state was found.
    pub time: Timestamp,
    /// A step has changed since the run.
    pub is_edited: bool,
    /// The line and the HTML id of the step that failed.
    pub failed_step: Option<(usize, String)>,
    /// The steps whose latest output is not what the page shows, however long ago they ran.
    pub drifts: Vec<Drift>,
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
    StillFailing,
    Recovered,
    Flaky,
    NotRun,
    Stale,
    Drifted,
    Skipped,
    Passing,
}

impl Condition {
    pub const ALL: [Self; 9] = [
        Self::NewlyFailed,
        Self::StillFailing,
        Self::Recovered,
        Self::Flaky,
        Self::NotRun,
        Self::Stale,
        Self::Drifted,
        Self::Skipped,
        Self::Passing,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::NewlyFailed => "Newly failed",
            Self::StillFailing => "Still failing",
            Self::Recovered => "Recovered",
            Self::Flaky => "Flaky",
            Self::NotRun => "Not run",
            Self::Stale => "Stale",
            Self::Drifted => "Output changed",
            Self::Skipped => "Skipped",
            Self::Passing => "Passing",
        }
    }

    /// For URLs and style sheets.
    pub fn name(self) -> String {
        self.label().to_lowercase().replace(' ', "-")
    }
}

impl Track {
    /// `newest` is the time of the project's latest run.
    pub fn condition(&self, newest: Timestamp) -> Condition {
        let trend = &self.trend;
        let is_news = |kind| trend.just(kind).is_some_and(|change| newest.duration_since(change.time) < NEWS_FOR);
        let Some(standing) = &self.standing else { return Condition::NotRun };
        match standing.state {
            GuideState::Current(GuideVerdict::Fail) if trend.failure.is_some() && trend.breakage().is_none() => {
                Condition::Flaky
            }
            GuideState::Current(GuideVerdict::Fail) if is_news(ChangeKind::Failed) => Condition::NewlyFailed,
            GuideState::Current(GuideVerdict::Fail) => Condition::StillFailing,
            GuideState::Current(GuideVerdict::Unavailable) => Condition::NotRun,
            _ if trend.outage.is_some() => Condition::NotRun,
            GuideState::Stale => Condition::Stale,
            GuideState::Flaky => Condition::Flaky,
            GuideState::Current(GuideVerdict::Drift) => Condition::Drifted,
            GuideState::Current(GuideVerdict::Skip) => Condition::Skipped,
            GuideState::Current(_) if is_news(ChangeKind::Recovered) => Condition::Recovered,
            GuideState::Current(_) if trend.flakiness.is_some() => Condition::Flaky,
            GuideState::Current(_) => Condition::Passing,
        }
    }

    /// The time of the latest run of them all.
    pub fn newest<'a>(tracks: impl IntoIterator<Item = &'a Self>) -> Option<Timestamp> {
        tracks.into_iter().filter_map(|track| track.trend.latest).max()
    }
}
