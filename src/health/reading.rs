//! Reads a page, its records and its histories, and makes a track for each cluster.

use std::collections::BTreeSet;

use super::standing::{Audited, ClusterStanding, PageStanding, Today};
use super::track::{Drift, Proven, StoppedStep, Track};
use super::trend::Trend;
use crate::config::{Config, LOCAL, Owners};
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Guide, Step};
use crate::page::{Parsed, Source};
use crate::record::{GuideVerdict, HistoryLine, Record, Standing, StepRecord, Store, Verdict};

const RECENT_RUNS: usize = 20;

/// A guide's records, and a warning for each that cannot be used.
pub fn records(config: &Config, guide: &Guide) -> (Vec<Record>, Vec<Diagnostic>) {
    if guide.steps.is_empty() && !guide.is_unreadable {
        Default::default()
    } else {
        Store::new(&config.root).records(&guide.path, |hash| guide.shown_output(hash))
    }
}

/// A page with its guide and its records.
pub struct ReadPage {
    pub parsed: Parsed,
    /// It has no steps if a directive has an `error`.
    pub guide: Guide,
    pub error: Option<Diagnostic>,
    pub records: Vec<Record>,
    /// One for each record that cannot be used.
    pub warnings: Vec<Diagnostic>,
}

impl ReadPage {
    pub fn of(config: &Config, parsed: Parsed) -> Self {
        let guide = Guide::parse(config, &parsed.source, &parsed.blocks);
        let (error, guide) =
            (guide.as_ref().err().cloned(), guide.unwrap_or_else(|_| Guide::unreadable(&parsed.source.path)));
        let (records, warnings) = records(config, &guide);
        Self { parsed, guide, error, records, warnings }
    }

    /// `None` for a page that has no directive and no audit, which is then not even parsed.
    pub fn with_results(config: &Config, audits: &Audited, source: &Source) -> Result<Option<Self>> {
        if !audits.has(&source.path) && !Guide::needs_parsing(config, source) {
            return Ok(None);
        }
        match Parsed::of(config, source.clone()) {
            Ok(parsed) => Ok(Some(Self::of(config, parsed))),
            // That is an error only if the page may be a guide.
            Err(_) => Guide::read(config, source).map(|_| None),
        }
    }

    pub fn standing<'a>(&'a self, config: &Config, audits: &'a Audited) -> PageStanding<'a> {
        PageStanding::of(config, Today::of(&self.parsed, &self.guide), &self.records, audits, config.oldest_fresh())
    }
}

#[derive(Default)]
pub struct PageHealth {
    /// It has no steps if its page cannot be read.
    pub guide: Guide,
    /// By cluster name. A guide that has never run has one, so that it is seen.
    pub tracks: Vec<Track>,
    /// The runs of each track, oldest first.
    pub histories: Vec<Vec<HistoryLine>>,
}

impl PageHealth {
    /// A damaged record counts as none here. The build warns of it with the guide's own page.
    pub fn read(config: &Config, owners: &Owners, audits: &Audited, path: &str) -> Self {
        let source = Source::read(&config.root, path);
        let owners = source.as_ref().map_or_else(|_| owners.of_path(path), |source| owners.of(source));
        let (page, error) = match source.and_then(|source| ReadPage::with_results(config, audits, &source)) {
            Ok(None) => return Self::default(),
            Ok(Some(mut page)) => {
                let error = page.error.take();
                (Some(page), error.map(|error| error.message))
            }
            Err(error) => (None, Some(error.message)),
        };
        let (no_guide, store) = (Guide::default(), Store::new(&config.root));
        let guide = page.as_ref().map_or(&no_guide, |page| &page.guide);
        let standing = page.as_ref().map(|page| page.standing(config, audits)).unwrap_or_default();
        let runs_on = |cluster: &str| error.is_some() || guide.steps_on(cluster).next().is_some();
        let tried = clusters_of_runs(config, store.clusters(path), &standing, runs_on);
        let audited = standing.clusters.iter().filter(|cluster| Track::is_needed_for(cluster));
        let clusters: BTreeSet<&str> =
            audited.map(|cluster| cluster.name).chain(tried.iter().map(|name| &**name)).collect();

        let read = |cluster: &str| {
            let mut track = Track::of(config, path, &owners, cluster, standing.on(cluster));
            if !tried.iter().any(|name| name == cluster) {
                return (track, Vec::new());
            }
            let record = standing.on(cluster).and_then(|standing| Some(standing.run.as_ref()?.record));
            let history = with_latest(store.history(path, cluster), record);
            track.has_steps = true;
            track.standing = standing.on(cluster).and_then(|standing| proven(guide, standing));
            track.error.clone_from(&error);
            track.trend = Trend::of(&history, config.settings.nightly.outage_nights.get());
            track.recent = history[history.len().saturating_sub(RECENT_RUNS)..].iter().map(|run| run.verdict).collect();
            // A guide that fails for want of a module is told of once, as a failure.
            let first_name = |text: &str| text.split('`').nth(1).map(String::from);
            for missed in track.trend.breakages().filter_map(|failure| first_name(failure.cause.as_ref()?)) {
                track.faults.retain(|fault| first_name(&fault.message).as_ref() != Some(&missed));
            }
            (track, history)
        };
        let (tracks, histories) = clusters.into_iter().map(read).unzip();
        Self { guide: page.map(|page| page.guide).unwrap_or_default(), tracks, histories }
    }
}

/// Of the clusters on which a guide was `tried`, those that count. If there is none, it is one on which it should be.
fn clusters_of_runs(
    config: &Config,
    mut tried: Vec<String>,
    standing: &PageStanding,
    runs_on: impl Fn(&str) -> bool,
) -> Vec<String> {
    tried.retain(|cluster| runs_on(cluster));
    let audited = || standing.shown().map(|cluster| cluster.name);
    if tried.iter().map(String::as_str).chain(audited()).any(|cluster| !config.is_trial(cluster)) {
        tried.retain(|cluster| !config.is_trial(cluster));
    }
    if tried.is_empty() {
        let named = config.settings.primary.iter().chain(config.settings.cluster.keys()).map(String::as_str);
        let mut likely = standing.named().map(|cluster| cluster.name).chain(named).chain([LOCAL]);
        tried.extend(likely.find(|cluster| runs_on(cluster)).map(str::to_owned));
    }
    tried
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

fn proven(guide: &Guide, cluster: &ClusterStanding) -> Option<Proven> {
    let with = |verdict| cluster.steps().filter_map(move |(number, step)| Some((number, step.current(verdict)?)));
    let stopped = |(number, record): (usize, &StepRecord)| StoppedStep {
        line: guide.steps[number].line,
        id: guide.step_id(number),
        own_hash: record.own.clone(),
        why: record.explanation(guide.steps[number].failed_command(record)),
    };
    Some(Proven {
        state: cluster.run.as_ref()?.standing.state,
        is_edited: cluster.steps().any(|(_, step)| step.record.is_none()),
        failed_steps: with(Verdict::Fail).map(stopped).collect(),
        lost_step: with(Verdict::Skip).find(|(_, record)| record.last_pass.is_some()).map(stopped),
        drifts: cluster.steps().filter_map(|(number, step)| drift(guide, &guide.steps[number], step)).collect(),
    })
}

fn drift(guide: &Guide, step: &Step, standing: Standing) -> Option<Drift> {
    let evidence = standing.record.filter(|_| standing.has_drifted())?.evidence.as_ref()?;
    Some(Drift {
        line: step.line,
        id: format!("{} {}", step.hash, guide.shown_output(&step.hash)?),
        diff: evidence.diff.clone(),
        is_offered: evidence.offered.is_some(),
    })
}
