//! A line for each run that did more than confirm a guide's record, for trends.
//!
//! Git merges such files by union, so lines may come in any order, or twice.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::confirmations::{Confirmation, Confirmations};
use super::{FORMAT, GuideVerdict, Record, StepRecord, Verdict, stated_format};

/// More than a year of nightly runs.
const LINES_KEPT: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryLine {
    pub format: u32,
    pub time: Timestamp,
    pub verdict: GuideVerdict,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What made it fail, in words that other guides can share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Every step that failed. Older lines have only the `reason` and the `cause` of the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<FailedStep>,
    /// A short digest of the steps, which tells whether the guide was edited between two runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<String>,
    /// Some step passed only after a failed try.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retried: bool,
    /// The guide could not start, by a fault in its page or in the settings. The verdict is then `unavailable`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unstarted: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, f64>,
    /// The digest of the record that the run wrote or confirmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedStep {
    /// The hash of the step alone.
    pub step: String,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

impl HistoryLine {
    /// The line for a record that has inherited nothing yet.
    pub fn of(record: &Record, metrics: BTreeMap<String, f64>) -> Self {
        let hashes: String = record.steps.iter().map(|step| &*step.hash).collect();
        let flaky = record.steps.iter().find(|step| step.is_flaky());
        let failed = record.steps.iter().filter(|step| step.verdict == Verdict::Fail && !step.own.is_empty());
        let failed = failed.map(|step| FailedStep {
            step: step.own.clone(),
            reason: step.reason.clone().unwrap_or_default(),
            cause: step.cause(),
        });
        Self {
            format: FORMAT,
            failed: failed.collect(),
            time: record.run.time,
            verdict: record.run.verdict,
            seconds: record.run.seconds,
            reason: record.run.reason.clone(),
            cause: record.steps.iter().find(|step| step.verdict == Verdict::Fail).or(flaky).and_then(StepRecord::cause),
            retried: flaky.is_some(),
            unstarted: false,
            steps: Some(blake3::hash(hashes.as_bytes()).to_hex()[..8].to_owned()),
            metrics,
            record: None,
        }
    }

    /// The line for a guide that could not start just now.
    pub fn unstarted(reason: &str) -> Self {
        Self {
            format: FORMAT,
            time: Timestamp::now(),
            verdict: GuideVerdict::Unavailable,
            seconds: 0.0,
            reason: Some(reason.to_owned()),
            cause: None,
            failed: Vec::new(),
            steps: None,
            retried: false,
            unstarted: true,
            metrics: BTreeMap::new(),
            record: None,
        }
    }
}

/// The lines of two copies of a history, each once and in order of time. Lines of a newer format stay whole.
pub fn merge(one: &str, other: &str) -> String {
    let mut lines: Vec<&str> = one.lines().chain(other.lines()).filter(|line| !line.trim().is_empty()).collect();
    lines.sort_unstable();
    lines.dedup();
    lines.sort_by_cached_key(|line| serde_json::from_str::<Dated>(line).ok().map(|dated| dated.time));
    latest(&lines)
}

#[derive(Deserialize)]
pub struct Dated {
    pub time: Timestamp,
}

fn latest(lines: &[&str]) -> String {
    lines[lines.len().saturating_sub(LINES_KEPT)..].iter().flat_map(|line| [line, "\n"]).collect()
}

/// The runs, oldest first. A line that cannot be read costs only itself.
pub fn parse(text: &str) -> Vec<HistoryLine> {
    let mut runs: Vec<HistoryLine> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    runs.retain(|run| run.format <= FORMAT);
    runs.sort_by_key(|run| run.time);
    runs.dedup();
    runs
}

/// Adds to a guide's own `runs` those that confirmed one of its records, and keeps the latest of them all.
pub fn with_confirmations(mut runs: Vec<HistoryLine>, confirmations: &Confirmations) -> Vec<HistoryLine> {
    let (mut seen, mut confirmed) = (BTreeSet::new(), Vec::new());
    for first in &runs {
        let Some(record) = first.record.as_ref().filter(|record| seen.insert(*record)) else { continue };
        let first = HistoryLine { metrics: BTreeMap::new(), ..first.clone() };
        confirmed.extend(confirmations.of(record).iter().map(|Confirmation { time, seconds, metrics }| HistoryLine {
            time: *time,
            seconds: *seconds,
            metrics: metrics.iter().cloned().collect(),
            ..first.clone()
        }));
    }
    runs.append(&mut confirmed);
    runs.sort_by_key(|run| run.time);
    runs.drain(..runs.len().saturating_sub(LINES_KEPT));
    runs
}

/// The number of the first line that is neither a run nor of a newer format.
pub fn first_damaged(text: &str) -> Option<usize> {
    let is_whole = |line: &str| {
        line.trim().is_empty()
            || serde_json::from_str::<HistoryLine>(line).is_ok()
            || stated_format(line.as_bytes()) > FORMAT
    };
    text.lines().position(|line| !is_whole(line)).map(|index| index + 1)
}

/// Old lines are carried over as text, so that those of a newer format stay whole.
pub fn append(text: &str, run: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).chain([run]).collect();
    latest(&lines)
}

#[cfg(test)]
mod tests {
    use super::{LINES_KEPT, append, merge, parse};

    fn line(day: u8) -> String {
        format!(r#"{{"format":1,"time":"2026-01-{day:02}T00:00:00Z","verdict":"pass","seconds":{day}}}"#)
    }

    #[test]
    fn merged_and_damaged_lines_read_as_one_history() {
        let text = [line(2), "<<<<<<< HEAD".to_owned(), line(1), line(2)].join("\n");
        assert_eq!(parse(&text).iter().map(|run| run.seconds).collect::<Vec<_>>(), [1.0, 2.0]);
    }

    #[test]
    fn two_copies_merge_into_one_of_the_same_length() {
        let minute = |minute: usize| format!("{{\"time\":\"2026-01-01T{:02}:{:02}:00Z\"}}\n", minute / 60, minute % 60);
        let copy = |first: usize| (first..first + LINES_KEPT).map(minute).collect::<String>();
        assert_eq!(merge(&copy(5), &copy(0)), copy(5));
    }

    #[test]
    fn the_oldest_line_makes_room() {
        let full = format!("first\n{}", "old\n".repeat(LINES_KEPT - 1));
        assert_eq!(append(&full, "new"), format!("{}new\n", "old\n".repeat(LINES_KEPT - 1)));
    }
}
