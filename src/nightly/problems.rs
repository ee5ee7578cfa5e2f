//! What is wrong now, as one problem for each cause and owner. Nothing here touches a file or a clock.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Severity;
use crate::health::{Headline, Track};
use crate::record::{FalseClaim, GuideVerdict};
use crate::report::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Failing,
    /// A claim is false.
    Outdated,
    /// A step that has passed before is skipped.
    Skipped,
    Unstarted,
    Unavailable,
    Drifted,
    Flaky,
    /// The audit's warnings.
    Doubtful,
}

impl Kind {
    /// Whether a new problem of this kind makes the night fail.
    pub fn is_breakage(self) -> bool {
        !matches!(self, Self::Flaky | Self::Doubtful)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub kind: Kind,
    pub title: String,
    pub owners: Vec<String>,
    pub places: Vec<Place>,
    /// For a false claim, the error and what the cluster has now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lead: Vec<String>,
}

/// One page on one cluster that has the problem. For changed output or a warning, it is one of those that the page has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub guide: String,
    pub cluster: String,
    pub detail: String,
    /// The id of the failure, or of the step whose output has changed, or the message of the warning.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub step: String,
    /// The page's lines against the real ones. They are not remembered.
    #[serde(skip)]
    pub diff: Vec<String>,
}

impl Place {
    fn of(track: &Track, detail: String) -> Self {
        Self { guide: track.path.clone(), cluster: track.cluster.clone(), detail, ..Self::default() }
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
        for (kind, headline, place) in faults(track, outage_runs) {
            // A cluster that is down is not the fault of any page's owner.
            let owners = if kind == Kind::Unavailable { &[][..] } else { &track.owners };
            groups.entry((kind, headline, owners)).or_default().push(place);
        }
        for place in drifts(track) {
            groups.entry((Kind::Drifted, Headline::Cause(String::new()), &track.owners)).or_default().push(place);
        }
        for fault in track.distinct_faults().filter(|fault| fault.severity == Severity::Warning) {
            let places = groups.entry((Kind::Doubtful, Headline::Cause(String::new()), &track.owners)).or_default();
            let help = fault.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            let detail = format!("may be wrong at {}: {}{help}", track.places_of(&fault.message), fault.message);
            places.push(Place { step: fault.message.clone(), ..Place::of(track, detail) });
        }
    }
    let plain: BTreeSet<&str> = tracks.iter().filter(|track| !track.has_steps).map(|track| &*track.path).collect();
    let problem = |((kind, headline, owners), places): ((Kind, Headline, &[String]), Vec<Place>)| {
        let noun = if places.iter().any(|place| plain.contains(&*place.guide)) { "page" } else { "guide" };
        let title = title(kind, &headline, &places, noun, outage_runs);
        (key(kind, &headline, owners), Problem { kind, title, owners: owners.to_vec(), places, lead: Vec::new() })
    };
    let mut problems: BTreeMap<String, Problem> = groups.into_iter().map(problem).chain(false_claims(tracks)).collect();
    for (cluster, time) in silent {
        let title = format!("the nightly job for {cluster} has not run since {}", day(*time));
        let key = key(Kind::Unavailable, &Headline::Cluster((*cluster).clone()), &[]);
        problems.entry(key).or_insert(Problem {
            kind: Kind::Unavailable,
            title,
            owners: Vec::new(),
            places: Vec::new(),
            lead: Vec::new(),
        });
    }
    problems
}

/// One false claim is one problem, whoever owns its pages: one change of the cluster has caused it.
fn false_claims(tracks: &[Track]) -> impl Iterator<Item = (String, Problem)> {
    let mut causes: BTreeMap<&str, Vec<(&Track, &FalseClaim)>> = BTreeMap::new();
    for track in tracks {
        for fault in track.distinct_faults().filter(|fault| fault.severity == Severity::Error) {
            causes.entry(&fault.message).or_default().push((track, fault));
        }
    }
    causes.into_iter().map(|(message, found)| {
        let place = |&(track, fault): &(&Track, &FalseClaim)| {
            Place::of(track, format!("is out of date at {} since {}", track.places_of(message), day(fault.since)))
        };
        let places: Vec<Place> = found.iter().map(place).collect();
        let owners: BTreeSet<&String> = found.iter().flat_map(|(track, _)| &track.owners).collect();
        let helps: BTreeSet<&String> = found.iter().filter_map(|(_, fault)| fault.help.as_ref()).collect();
        let lead = [format!("error: {message}")].into_iter().chain(helps.iter().map(|help| format!("help: {help}")));
        let (kind, headline) = (Kind::Outdated, Headline::Cause(message.to_owned()));
        let (title, owners) = (title(kind, &headline, &places, "page", 0), owners.into_iter().cloned().collect());
        (key(kind, &headline, &[]), Problem { kind, title, owners, places, lead: lead.collect() })
    })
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

fn faults(track: &Track, outage_runs: usize) -> Vec<(Kind, Headline, Place)> {
    let (trend, mut faults) = (&track.trend, Vec::new());
    for failure in trend.breakages() {
        let line = track.step_of(failure).map(|step| format!(" at line {}", step.line)).unwrap_or_default();
        let detail = format!("fails{line} since {}: {}", day(failure.since), track.explanation(failure));
        let place = Place { step: failure.id.clone(), ..Place::of(track, detail) };
        faults.push((Kind::Failing, Headline::of(failure.first_cause.as_ref(), &track.path), place));
    }
    if let Some(step) = track.lost_step() {
        let detail = format!("skips the step at line {}, which has passed before", step.line);
        faults.push((Kind::Skipped, Headline::Cause(step.why.clone()), Place::of(track, detail)));
    }
    if let Some(flaky) = &trend.flakiness {
        let detail = format!("failed or needed a retry in {} of its last {}", flaky.bad_runs, count(flaky.runs, "run"));
        faults.push((Kind::Flaky, Headline::of(flaky.cause.as_ref(), &track.path), Place::of(track, detail)));
    }
    match &trend.outage {
        Some(outage) if outage.unstarted => {
            faults.push((
                Kind::Unstarted,
                Headline::Cause(outage.reason.clone()),
                Place::of(track, format!("cannot start since {}", day(outage.since))),
            ));
        }
        Some(outage) if outage.runs >= outage_runs => {
            let detail = format!("could not run since {}: {}", day(outage.since), outage.reason);
            faults.push((Kind::Unavailable, Headline::Cluster(track.cluster.clone()), Place::of(track, detail)));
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

/// `noun` is what the places are called.
fn title(kind: Kind, headline: &Headline, places: &[Place], noun: &str, outage_runs: usize) -> String {
    let guides = places.iter().map(|place| &place.guide).collect::<BTreeSet<_>>().len();
    let verb = match (kind, guides) {
        (Kind::Failing, 1) => "fails",
        (Kind::Failing, _) => "fail",
        (Kind::Outdated, 1) => "is out of date",
        (Kind::Outdated, _) => "are out of date",
        (Kind::Doubtful, _) => return format!("{} on {}", count(places.len(), "warning"), count(guides, "page")),
        (Kind::Skipped, 1) => "now skips a step",
        (Kind::Skipped, _) => "now skip a step",
        (Kind::Flaky, 1) => "is flaky",
        (Kind::Flaky, _) => "are flaky",
        (Kind::Drifted, _) => return format!("the output of {} has changed", count(guides, "guide")),
        (Kind::Unstarted | Kind::Unavailable, _) => "cannot start",
    };
    match headline {
        Headline::Guide(path) => format!("{path} {verb}"),
        Headline::Cluster(cluster) => {
            format!(
                "{cluster} has been unavailable for {}, and {} could not {}",
                count(outage_runs, "night"),
                count(guides, noun),
                if noun == "guide" { "run" } else { "be checked" }
            )
        }
        cause => format!("{} {verb}: {cause}", count(guides, if kind == Kind::Outdated { "page" } else { "guide" })),
    }
}

/// Why a page no longer has a problem of this kind. It is `Ok` if the page is well, and `Err` if it is not known to be.
pub fn way_out(kind: Kind, place: &Place, tracks: &[Track]) -> Result<&'static str, &'static str> {
    let track = tracks.iter().find(|track| track.path == place.guide && track.cluster == place.cluster);
    let is_of_claims = matches!(kind, Kind::Outdated | Kind::Doubtful);
    let track = track.ok_or(if is_of_claims { "no longer has a claim there" } else { "is no longer run there" })?;
    let trend = &track.trend;
    let latest = track.recent.iter().rfind(|verdict| **verdict != GuideVerdict::Unavailable);
    match kind {
        Kind::Outdated if track.faults.iter().any(|fault| fault.severity == Severity::Error) => {
            Err("is still out of date, for another reason")
        }
        Kind::Doubtful if track.faults.iter().any(|fault| fault.message == place.step) => {
            Err("still has a warning, with another owner or as an error")
        }
        Kind::Outdated | Kind::Doubtful if track.audited.is_none_or(|(_, is_edited)| is_edited) => {
            Err("has been edited, or is no longer audited")
        }
        Kind::Outdated => Ok("is no longer out of date"),
        Kind::Doubtful => Ok("has lost a warning"),
        Kind::Failing if trend.breakages().next().is_some() => Err("still fails, with another step, cause or owner"),
        Kind::Skipped if track.lost_step().is_some() => Err("still skips a step, with another cause or owner"),
        Kind::Skipped if latest == Some(&GuideVerdict::Pass) => Ok("runs the step again"),
        Kind::Skipped => Err("has been edited, or no longer reaches the step"),
        Kind::Drifted if drifts(track).any(|other| other.is(place)) => {
            Err("still prints other output, with another owner")
        }
        Kind::Drifted if drifts(track).next().is_some() => Err("still prints other output than its page now shows"),
        Kind::Drifted if track.standing.as_ref().is_none_or(|standing| standing.is_edited) => Err("has been edited"),
        Kind::Failing | Kind::Flaky | Kind::Drifted if !trend.failures.is_empty() => Err("failed at its latest run"),
        Kind::Failing | Kind::Flaky | Kind::Drifted if latest == Some(&GuideVerdict::Skip) => Err("is skipped now"),
        Kind::Failing => Ok("passes again"),
        Kind::Drifted => Ok("agrees with its page again"),
        Kind::Flaky if trend.flakiness.is_some() => Err("is still flaky, with another cause or another owner"),
        Kind::Flaky => Ok("is no longer flaky"),
        Kind::Unstarted | Kind::Unavailable if trend.outage.is_some() => Err("still does not run, for another reason"),
        Kind::Unavailable if !track.has_steps => Ok("is checked again"),
        Kind::Unstarted | Kind::Unavailable => Ok("runs again"),
    }
}
