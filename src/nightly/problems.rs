//! What is wrong now, as one problem for each cause and owner. Nothing here touches a file or a clock.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::health::{Headline, Track};
use crate::record::GuideVerdict;
use crate::report::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Failing,
    Unstarted,
    Unavailable,
    Drifted,
    Flaky,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: Kind,
    pub title: String,
    pub owners: Vec<String>,
    pub places: Vec<Place>,
}

/// One guide on one cluster that has the problem. For changed output, it is one step of that guide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub guide: String,
    pub cluster: String,
    pub detail: String,
    /// The id of the step whose output has changed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub step: String,
    /// The page's lines against the real ones. They are not remembered.
    #[serde(skip)]
    pub diff: Vec<String>,
}

impl Place {
    fn of(track: &Track, detail: String) -> Self {
        Self { guide: track.guide.clone(), cluster: track.cluster.clone(), detail, ..Self::default() }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.guide == other.guide && self.cluster == other.cluster && self.step == other.step
    }
}

/// By a key that stays the same for as long as the problem does.
/// `silent` are the clusters whose nightly job no longer runs, each with the time when it last did.
pub fn problems(tracks: &[Track], outage_runs: usize, silent: &[(&String, Timestamp)]) -> BTreeMap<String, Problem> {
    let mut groups: BTreeMap<(Kind, Headline, &[String]), Vec<Place>> = BTreeMap::new();
    for track in tracks {
        for (kind, headline, detail) in faults(track, outage_runs) {
            // A cluster that is down is not the fault of any page's owner.
            let owners = if kind == Kind::Unavailable { &[][..] } else { &track.owners };
            groups.entry((kind, headline, owners)).or_default().push(Place::of(track, detail));
        }
        for place in drifts(track) {
            groups.entry((Kind::Drifted, Headline::Cause(String::new()), &track.owners)).or_default().push(place);
        }
    }
    let problem = |((kind, headline, owners), places): ((Kind, Headline, &[String]), Vec<Place>)| {
        let title = title(kind, &headline, &places, outage_runs);
        (key(kind, &headline, owners), Problem { kind, title, owners: owners.to_vec(), places })
    };
    let mut problems: BTreeMap<String, Problem> = groups.into_iter().map(problem).collect();
    for (cluster, time) in silent {
        let title = format!("the nightly job for {cluster} has not run since {}", day(*time));
        let key = key(Kind::Unavailable, &Headline::Cluster((*cluster).clone()), &[]);
        problems.entry(key).or_insert(Problem {
            kind: Kind::Unavailable,
            title,
            owners: Vec::new(),
            places: Vec::new(),
        });
    }
    problems
}

/// Stored state and open issues hold these keys, so what goes into one must not change.
fn key(kind: Kind, headline: &Headline, owners: &[String]) -> String {
    let (Headline::Cause(what) | Headline::Guide(what) | Headline::Cluster(what)) = headline else {
        return String::new();
    };
    blake3::hash(serde_json::json!([kind, what, owners]).to_string().as_bytes()).to_hex()[..16].to_owned()
}

fn day(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

fn faults(track: &Track, outage_runs: usize) -> Vec<(Kind, Headline, String)> {
    let (trend, mut faults) = (&track.trend, Vec::new());
    if let Some(failure) = trend.breakage() {
        let step = track.standing.as_ref().and_then(|standing| standing.failed_step.as_ref());
        let line = step.map(|(line, _)| format!(" at line {line}")).unwrap_or_default();
        let detail = format!("fails{line} since {}: {}", day(failure.since), failure.reason);
        faults.push((Kind::Failing, Headline::of(failure.first_cause.as_ref(), &track.guide), detail));
    }
    if let Some(flaky) = &trend.flakiness {
        let detail = format!("failed or needed a retry in {} of its last {}", flaky.bad_runs, count(flaky.runs, "run"));
        faults.push((Kind::Flaky, Headline::of(flaky.cause.as_ref(), &track.guide), detail));
    }
    match &trend.outage {
        Some(outage) if outage.unstarted => {
            faults.push((
                Kind::Unstarted,
                Headline::Cause(outage.reason.clone()),
                format!("cannot start since {}", day(outage.since)),
            ));
        }
        Some(outage) if outage.runs >= outage_runs => {
            let detail = format!("could not run since {}: {}", day(outage.since), outage.reason);
            faults.push((Kind::Unavailable, Headline::Cluster(track.cluster.clone()), detail));
        }
        _ => {}
    }
    faults
}

fn drifts(track: &Track) -> impl Iterator<Item = Place> {
    track.standing.iter().flat_map(|standing| &standing.drifts).map(|drift| {
        let mut detail = format!("prints other output at line {}", drift.line);
        detail.extend(drift.is_offered.then(|| format!(". If it is right, merge `runbook/{}`", track.cluster)));
        Place { step: drift.id.clone(), diff: drift.diff.clone(), ..Place::of(track, detail) }
    })
}

fn title(kind: Kind, headline: &Headline, places: &[Place], outage_runs: usize) -> String {
    let guides = places.iter().map(|place| &place.guide).collect::<BTreeSet<_>>().len();
    let verb = match (kind, guides) {
        (Kind::Failing, 1) => "fails",
        (Kind::Failing, _) => "fail",
        (Kind::Flaky, 1) => "is flaky",
        (Kind::Flaky, _) => "are flaky",
        (Kind::Drifted, _) => return format!("the output of {} has changed", count(guides, "guide")),
        (Kind::Unstarted | Kind::Unavailable, _) => "cannot start",
    };
    match headline {
        Headline::Guide(path) => format!("{path} {verb}"),
        Headline::Cluster(cluster) => {
            format!(
                "{cluster} has been unavailable for {}, and {} could not run",
                count(outage_runs, "night"),
                count(guides, "guide")
            )
        }
        cause => format!("{} {verb}: {cause}", count(guides, "guide")),
    }
}

/// Why a guide no longer has a problem of this kind. It is `Ok` if the guide is well, and `Err` if it is not known to be.
pub fn way_out(kind: Kind, place: &Place, tracks: &[Track]) -> Result<&'static str, &'static str> {
    let track = tracks.iter().find(|track| track.guide == place.guide && track.cluster == place.cluster);
    let track = track.ok_or("is no longer run there")?;
    let trend = &track.trend;
    let latest = track.recent.iter().rfind(|verdict| **verdict != GuideVerdict::Unavailable);
    match kind {
        Kind::Failing if trend.breakage().is_some() => Err("still fails, with another cause or another owner"),
        Kind::Drifted if drifts(track).any(|other| other.is(place)) => {
            Err("still prints other output, with another owner")
        }
        Kind::Drifted if drifts(track).next().is_some() => Err("still prints other output than its page now shows"),
        Kind::Drifted if track.standing.as_ref().is_none_or(|standing| standing.is_edited) => Err("has been edited"),
        Kind::Failing | Kind::Flaky | Kind::Drifted if trend.failure.is_some() => Err("failed at its latest run"),
        Kind::Failing | Kind::Flaky | Kind::Drifted if latest == Some(&GuideVerdict::Skip) => Err("is skipped now"),
        Kind::Failing => Ok("passes again"),
        Kind::Drifted => Ok("agrees with its page again"),
        Kind::Flaky if trend.flakiness.is_some() => Err("is still flaky, with another cause or another owner"),
        Kind::Flaky => Ok("is no longer flaky"),
        Kind::Unstarted | Kind::Unavailable if trend.outage.is_some() => Err("still does not run, for another reason"),
        Kind::Unstarted | Kind::Unavailable => Ok("runs again"),
    }
}
