//! Puts together the pages that one fault has hit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::{self, Display};

use super::track::{Condition, Track};
use super::trend::{Change, ChangeKind, ONE_NIGHT};

/// What a group of pages has in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Headline {
    Cause(String),
    /// No cause is known, so the guide stands alone. The text is its path.
    Guide(String),
    /// The cluster kept them from running.
    Cluster(String),
    /// They have nothing more in common than their condition.
    Plain(&'static str),
}

impl Headline {
    pub fn of(cause: Option<&String>, guide: &str) -> Self {
        cause.map_or_else(|| Self::Guide(guide.to_owned()), |cause| Self::Cause(cause.clone()))
    }
}

impl Display for Headline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cause(text) | Self::Guide(text) => formatter.write_str(text),
            Self::Cluster(cluster) => write!(formatter, "could not run on {cluster}"),
            Self::Plain(text) => formatter.write_str(text),
        }
    }
}

/// Pages that are in one condition for one reason.
pub struct Group<'a> {
    pub condition: Condition,
    pub headline: Headline,
    pub tracks: Vec<&'a Track>,
}

impl Group<'_> {
    /// A page counts once, however many clusters it is on.
    pub fn pages(&self) -> usize {
        self.tracks.iter().map(|track| &track.path).collect::<BTreeSet<_>>().len()
    }
}

/// All that needs attention, by condition and then largest first.
pub fn groups<'a>(tracks: &[&'a Track]) -> Vec<Group<'a>> {
    let newest = Track::newest(tracks.iter().copied()).unwrap_or_default();
    let mut groups: BTreeMap<(Condition, Headline), Vec<&Track>> = BTreeMap::new();
    for track in tracks {
        let others = track.conditions(newest).into_iter().filter_map(|it| Some((it, headline(track, it)?)));
        let failures =
            track.breakages(newest).map(|(it, failure)| (it, Headline::of(failure.cause.as_ref(), &track.path)));
        for key in BTreeSet::from_iter(others.chain(failures)) {
            groups.entry(key).or_default().push(track);
        }
        let faults = track.distinct_faults().map(|fault| (Condition::of_fault(fault, newest), &fault.message));
        for (condition, cause) in faults.chain(track.review.iter().map(|why| (Condition::ToReview, why))) {
            groups.entry((condition, Headline::Cause(cause.clone()))).or_default().push(track);
        }
    }
    let mut groups: Vec<Group> =
        groups.into_iter().map(|((condition, headline), tracks)| Group { condition, headline, tracks }).collect();
    groups.sort_by_cached_key(|group| (group.condition, Reverse(group.pages())));
    groups
}

/// `None` if the condition needs no attention, or if it comes from an audit or a failure: those have a group for each cause.
fn headline(track: &Track, condition: Condition) -> Option<Headline> {
    let trend = &track.trend;
    let by_cause = |cause| Headline::of(cause, &track.path);
    Some(match condition {
        Condition::StillFailing if trend.failures.is_empty() => by_cause(None),
        Condition::NewlyFailed | Condition::StillFailing => return None,
        Condition::NowSkipped => Headline::Cause(track.lost_step()?.why.clone()),
        Condition::Recovered => by_cause(trend.just(ChangeKind::Recovered)?.cause.as_ref()),
        Condition::Flaky => by_cause(trend.flakiness.as_ref().and_then(|flaky| flaky.cause.as_ref())),
        Condition::NotRun => match (&track.error, &trend.outage) {
            (Some(_), _) => Headline::Plain("the page has an error"),
            _ if track.silent_since.is_some() => Headline::Cause(format!("nothing runs on {}", track.cluster)),
            (None, Some(outage)) if outage.unstarted => by_cause(Some(&outage.reason)),
            (None, None) if track.standing.is_none() => Headline::Plain("no run is on record"),
            (None, _) => Headline::Cluster(track.cluster.clone()),
        },
        Condition::Stale => Headline::Plain(match (&track.standing, track.audited) {
            (Some(run), _) if run.is_edited => "edited since the last run",
            (Some(_), _) => "the last run is older than `max_age`",
            (None, Some((_, true))) => "edited since the last audit",
            (None, _) => "the last audit is older than `max_age`",
        }),
        Condition::Drifted => Headline::Plain("the page shows other output"),
        Condition::NewlyOutOfDate | Condition::StillOutOfDate | Condition::Warned | Condition::ToReview => return None,
        Condition::Skipped | Condition::Checked | Condition::Passing => return None,
    })
}

/// One thing that happened on one cluster in one night.
pub struct NewsItem<'a> {
    pub kind: ChangeKind,
    pub headline: Headline,
    /// Oldest first, and never empty.
    pub changes: Vec<(&'a Track, &'a Change)>,
}

/// Every change on record, newest first.
pub fn news<'a>(tracks: &[&'a Track]) -> Vec<NewsItem<'a>> {
    let mut changes: Vec<(&Track, &Change)> =
        tracks.iter().flat_map(|&track| track.trend.changes.iter().map(move |change| (track, change))).collect();
    changes.sort_by_key(|(_, change)| change.time);
    let (mut items, mut latest) = (Vec::<NewsItem>::new(), HashMap::new());
    for (track, change) in changes {
        let headline = match change.kind {
            ChangeKind::Unavailable | ChangeKind::AvailableAgain => Headline::Cluster(track.cluster.clone()),
            _ => Headline::of(change.cause.as_ref(), &track.path),
        };
        let is_same_night = |item: &NewsItem| {
            change.time.duration_since(item.changes[0].1.time) < ONE_NIGHT
                && item.changes.iter().all(|(other, _)| other.path != track.path)
        };
        let place = latest.entry((change.kind, &track.cluster, headline.clone())).or_insert(usize::MAX);
        if !items.get(*place).is_some_and(is_same_night) {
            *place = items.len();
            items.push(NewsItem { kind: change.kind, headline, changes: Vec::new() });
        }
        items[*place].changes.push((track, change));
    }
    items.reverse();
    items
}
