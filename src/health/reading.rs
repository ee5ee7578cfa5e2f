//! Reads a guide, its records and its histories, and makes a track for each cluster.

use super::track::{Drift, Proven, Track};
use super::trend::Trend;
use crate::config::{Config, LOCAL, Owners};
use crate::guide::{Guide, Step};
use crate::page::Source;
use crate::record::{GuideVerdict, HistoryLine, Record, Standing, Store, Verdict};

const RECENT_RUNS: usize = 20;

pub struct GuideHealth {
    /// It has no steps if its page cannot be read.
    pub guide: Guide,
    /// By cluster name. A guide that has never run has one, so that it is seen. A page that is no guide has none.
    pub tracks: Vec<Track>,
    /// The runs of each track, oldest first.
    pub histories: Vec<Vec<HistoryLine>>,
}

impl GuideHealth {
    /// A damaged record counts as none here. The build warns of it with the guide's own page.
    pub fn read(config: &Config, owners: &Owners, path: &str) -> Self {
        let source = Source::read(&config.root, path);
        let owners = source.as_ref().map_or_else(|_| owners.of_path(path), |source| owners.of(source));
        let (guide, error) = match source.and_then(|source| Guide::read(config, &source)) {
            Ok(guide) => (guide, None),
            Err(error) => (Guide::default(), Some(error.message)),
        };
        let store = Store::new(&config.root);
        let runs_on = |cluster: &str| error.is_some() || guide.steps_on(cluster).next().is_some();
        let mut clusters = store.clusters(path);
        clusters.retain(|cluster| runs_on(cluster));
        if clusters.iter().any(|cluster| !config.is_trial(cluster)) {
            clusters.retain(|cluster| !config.is_trial(cluster));
        }
        if clusters.is_empty() {
            let named = config.settings.primary.iter().chain(config.settings.cluster.keys()).map(String::as_str);
            clusters.extend(named.chain([LOCAL]).find(|cluster| runs_on(cluster)).map(str::to_owned));
        }

        let read = |cluster: String| {
            let record = store.record(path, &cluster, |hash| guide.shown_output(hash)).ok().flatten();
            let history = with_latest(store.history(path, &cluster), record.as_ref());
            let track = Track {
                guide: path.to_owned(),
                owners: owners.clone(),
                standing: record.filter(|_| error.is_none()).map(|record| proven(config, &guide, &record)),
                error: error.clone(),
                trend: Trend::of(&history, config.settings.nightly.outage_nights.get()),
                recent: history[history.len().saturating_sub(RECENT_RUNS)..].iter().map(|run| run.verdict).collect(),
                cluster,
            };
            (track, history)
        };
        let (tracks, histories) = clusters.into_iter().map(read).unzip();
        Self { guide, tracks, histories }
    }
}

/// The record knows more of its run than an older line of history does, and the history may not have been committed.
fn with_latest(mut history: Vec<HistoryLine>, record: Option<&Record>) -> Vec<HistoryLine> {
    let Some(record) = record else { return history };
    match history.binary_search_by_key(&record.run.time, |run| run.time) {
        Err(place) => history.insert(place, HistoryLine::of(record, Default::default())),
        Ok(place) if history[place].steps.is_none() && history[place].verdict == GuideVerdict::Fail => {
            let cause = HistoryLine::of(record, Default::default()).cause;
            let reason = history[place].reason.clone();
            let is_same = |run: &&mut HistoryLine| run.steps.is_none() && run.reason == reason;
            history[..=place].iter_mut().rev().take_while(is_same).for_each(|run| run.cause.clone_from(&cause));
        }
        Ok(_) => {}
    }
    history
}

fn proven(config: &Config, guide: &Guide, record: &Record) -> Proven {
    let standing = record.standing(guide.hashes_on(&record.cluster), config.oldest_fresh());
    let numbers = (0..guide.steps.len()).filter(|&number| guide.steps[number].exists_on(&record.cluster));
    let failed = numbers.zip(&standing.steps).find(|(_, step)| step.has_failed());
    Proven {
        state: standing.state,
        time: standing.as_of,
        is_edited: standing.steps.iter().any(|step| step.record.is_none()),
        failed_step: failed.map(|(number, _)| (guide.steps[number].line, guide.step_id(number))),
        drifts: guide.steps_on(&record.cluster).zip(&standing.steps).filter_map(|step| drift(guide, step)).collect(),
    }
}

fn drift(guide: &Guide, (step, standing): (&Step, &Standing)) -> Option<Drift> {
    let evidence = standing.record.filter(|record| record.verdict == Verdict::Drift)?.evidence.as_ref()?;
    Some(Drift {
        line: step.line,
        id: format!("{} {}", step.hash, guide.shown_output(&step.hash)?),
        diff: evidence.diff.clone(),
        is_offered: evidence.offered.is_some(),
    })
}
