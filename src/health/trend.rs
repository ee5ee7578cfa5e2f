//! What the runs of one guide on one cluster add up to. It is a state machine that takes them oldest first.
//!
//! It never looks at a clock, so the same history always gives the same result.

use jiff::{SignedDuration, Timestamp};

use super::failure::Failure;
use crate::record::{AuditOutage, GuideVerdict, HistoryLine};

/// Runs that lie this close together belong to one night.
pub(super) const ONE_NIGHT: SignedDuration = SignedDuration::from_hours(12);
/// Flakiness is looked for in this many of the latest runs.
const WINDOW: usize = 10;
/// A failure that lasts for more runs than this is a break, even in a flaky guide.
const LONGEST_HICCUP: usize = 2;

/// Whether this many nights have come since the run at `latest`. No two nights start at the same minute.
pub fn has_missed_nights(latest: Timestamp, now: Timestamp, nights: usize) -> bool {
    usize::try_from((now.duration_since(latest) + ONE_NIGHT).as_hours() / 24).is_ok_and(|missed| missed >= nights)
}

#[derive(Clone, Debug, Default)]
pub struct Trend {
    /// Those of the latest run that gave a verdict, in the order of the page.
    pub failures: Vec<Failure>,
    /// The latest run gave no verdict.
    pub outage: Option<Outage>,
    pub flakiness: Option<Flakiness>,
    /// When the guide was last tried.
    pub latest: Option<Timestamp>,
    /// Oldest first.
    pub changes: Vec<Change>,
    /// The latest runs that gave a verdict, since the guide was last edited.
    window: Vec<Judged>,
    steps: Option<String>,
    /// The latest run that gave a verdict printed other output than its page shows.
    has_drifted: bool,
}

#[derive(Clone, Debug)]
pub struct Outage {
    pub since: Timestamp,
    pub runs: usize,
    pub reason: String,
    /// The fault is in the guide or the settings, and not in the cluster.
    pub unstarted: bool,
}

#[derive(Clone, Debug)]
pub struct Flakiness {
    /// How many of the latest `runs` failed or needed a retry.
    pub bad_runs: usize,
    pub runs: usize,
    pub cause: Option<String>,
    /// Whole runs have failed and then passed, and not only tries within a run.
    comes_and_goes: bool,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub time: Timestamp,
    pub kind: ChangeKind,
    /// For a recovery, the cause of the failure that has ended.
    pub cause: Option<String>,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeKind {
    Failed,
    Unstarted,
    Unavailable,
    Flaky,
    Drifted,
    Recovered,
    AvailableAgain,
}

#[derive(Clone, Debug)]
struct Judged {
    /// For how many runs the guide had failed by then. It is 0 if the run did not fail.
    failed_runs: usize,
    retried: bool,
    cause: Option<String>,
}

impl Trend {
    /// A cluster counts as unavailable once it has kept the guide from running `outage_runs` times in a row.
    pub fn of(history: &[HistoryLine], outage_runs: usize) -> Self {
        let mut trend = Self::default();
        for run in history {
            trend.latest = Some(run.time);
            if run.verdict == GuideVerdict::Unavailable {
                trend.miss(run, outage_runs);
            } else {
                if trend.outage.take().is_some_and(|outage| !outage.unstarted && outage.runs >= outage_runs) {
                    trend.note(run, ChangeKind::AvailableAgain, None);
                }
                trend.judge(run);
            }
        }
        trend
    }

    /// For a page that is only audited, while its cluster does not answer. Audits keep no history of outages.
    pub fn of_audits(outage: &AuditOutage, outage_runs: usize) -> Self {
        let AuditOutage { since, latest, runs, reason } = outage.clone();
        let change = Change { time: since, kind: ChangeKind::Unavailable, cause: None, reason: reason.clone() };
        Self {
            outage: Some(Outage { since, runs, reason, unstarted: false }),
            latest: Some(latest),
            changes: Vec::from_iter((runs >= outage_runs).then_some(change)),
            ..Self::default()
        }
    }

    /// The failures, without one more of the short ones that make the guide flaky.
    pub fn breakages(&self) -> impl Iterator<Item = &Failure> {
        let is_usual = |failure: &Failure, flaky: &Flakiness| {
            flaky.comes_and_goes && failure.runs <= LONGEST_HICCUP && failure.first_cause == flaky.cause
        };
        self.failures.iter().filter(move |it| !self.flakiness.as_ref().is_some_and(|flaky| is_usual(it, flaky)))
    }

    /// Whether `time` is in the night of the latest run. To run a guide again at once does not make its news old.
    pub fn is_latest_night(&self, time: Timestamp) -> bool {
        self.latest.is_some_and(|latest| latest.duration_since(time) < ONE_NIGHT)
    }

    /// The change of this kind that the latest night made, if it made one.
    pub fn just(&self, kind: ChangeKind) -> Option<&Change> {
        let mut of_night = self.changes.iter().rev().take_while(|change| self.is_latest_night(change.time));
        of_night.find(|change| change.kind == kind)
    }

    fn miss(&mut self, run: &HistoryLine, outage_runs: usize) {
        let before = self.outage.take().filter(|outage| outage.unstarted == run.unstarted);
        let (since, runs) = before.map_or((run.time, 1), |outage| (outage.since, outage.runs + 1));
        let reason = run.reason.clone().unwrap_or_default();
        self.outage = Some(Outage { since, runs, reason, unstarted: run.unstarted });
        match run.unstarted {
            true if runs == 1 => self.note(run, ChangeKind::Unstarted, run.reason.clone()),
            false if runs == outage_runs => self.note(run, ChangeKind::Unavailable, None),
            _ => {}
        }
    }

    fn judge(&mut self, run: &HistoryLine) {
        let (broken, was_flaky) = (Vec::from_iter(self.breakages().cloned()), self.flakiness.is_some());
        // A guide that passes after an edit was mended, and is not flaky.
        let is_edited = run.steps.is_some() && self.steps != run.steps;
        if is_edited {
            self.window.clear();
            self.steps.clone_from(&run.steps);
        }
        let before = std::mem::take(&mut self.failures);
        if run.verdict == GuideVerdict::Fail {
            self.failures = Failure::after(before, run, is_edited);
        }
        self.window.drain(..self.window.len().saturating_sub(WINDOW - 1));
        self.window.push(match self.failures.first() {
            Some(failure) => Judged { failed_runs: failure.runs, retried: false, cause: failure.first_cause.clone() },
            None => Judged { failed_runs: 0, retried: run.retried, cause: run.cause.clone() },
        });
        self.flakiness = Flakiness::of(&self.window);

        let breakages = Vec::from_iter(self.breakages().cloned());
        let is_new = |new: &&Failure| broken.iter().all(|old| (old.since, &old.id) != (new.since, &new.id));
        let failed = breakages.iter().filter(is_new).map(|Failure { cause, reason, .. }| Change {
            time: run.time,
            kind: ChangeKind::Failed,
            cause: cause.clone(),
            reason: reason.clone(),
        });
        let mut failed = Vec::from_iter(failed);
        failed.dedup_by(|one, other| one.cause == other.cause);
        self.changes.append(&mut failed);
        match (broken.into_iter().next(), self.flakiness.clone()) {
            _ if !breakages.is_empty() => {}
            (_, Some(flaky)) if !was_flaky => self.note(run, ChangeKind::Flaky, flaky.cause),
            (Some(old), _) if self.failures.is_empty() && run.verdict != GuideVerdict::Skip => {
                self.note(run, ChangeKind::Recovered, old.cause);
            }
            _ => {}
        }
        if !std::mem::replace(&mut self.has_drifted, run.verdict == GuideVerdict::Drift) && self.has_drifted {
            self.note(run, ChangeKind::Drifted, None);
        }
    }

    fn note(&mut self, run: &HistoryLine, kind: ChangeKind, cause: Option<String>) {
        self.changes.push(Change { time: run.time, kind, cause, reason: run.reason.clone().unwrap_or_default() });
    }
}

impl Flakiness {
    /// A guide is flaky if it needed a retry, or if the same short failure has come and gone twice.
    fn of(window: &[Judged]) -> Option<Self> {
        let has_gone =
            |pair: &&[Judged]| (1..=LONGEST_HICCUP).contains(&pair[0].failed_runs) && pair[1].failed_runs == 0;
        let hiccups: Vec<&Judged> = window.windows(2).filter(has_gone).map(|pair| &pair[0]).collect();
        let repeats = |one: &&Judged| hiccups.iter().filter(|other| other.cause == one.cause).count() > 1;
        let repeated = hiccups.iter().copied().rfind(repeats);
        Some(Self {
            cause: repeated.or_else(|| window.iter().find(|run| run.retried))?.cause.clone(),
            bad_runs: window.iter().filter(|run| run.retried || run.failed_runs > 0).count(),
            runs: window.len(),
            comes_and_goes: repeated.is_some(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Trend;

    /// Each letter is a run: pass, fail, `m` a missing module, retried, unavailable, skip, drift, and `e` a pass after
    /// an edit.
    fn changes(runs: &str) -> String {
        let mut steps = 0;
        let line = |(day, letter): (usize, char)| {
            steps += usize::from(letter == 'e');
            let verdict = match letter {
                'f' | 'm' => "fail",
                'u' => "unavailable",
                's' => "skip",
                'd' => "drift",
                _ => "pass",
            };
            let line = serde_json::json!({
                "format": 1, "time": format!("2026-01-{:02}T00:00:00Z", day + 1), "verdict": verdict, "seconds": 1,
                "steps": steps.to_string(), "retried": letter == 'r', "cause": (letter == 'm').then_some("module `a` is gone"),
            });
            serde_json::from_value(line).unwrap()
        };
        let history: Vec<_> = runs.chars().enumerate().map(line).collect();
        let changes = Trend::of(&history, 3).changes.into_iter();
        changes.map(|change| format!("{}:{:?}", change.time.strftime("%-d"), change.kind)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_failure_is_one_change_however_long_it_lasts() {
        assert_eq!(changes("pfffufp"), "2:Failed 7:Recovered");
        assert_eq!(changes("pfs"), "2:Failed");
    }

    #[test]
    fn a_known_failure_does_not_hide_a_new_cause() {
        assert_eq!(changes("pmmffp"), "2:Failed 4:Failed 6:Recovered");
    }

    #[test]
    fn a_failure_that_comes_and_goes_is_flaky_and_then_no_news() {
        assert_eq!(changes("pfpfpfpffp"), "2:Failed 3:Recovered 4:Failed 5:Flaky");
        assert_eq!(changes("prprr"), "2:Flaky");
    }

    #[test]
    fn a_flaky_guide_can_still_break() {
        assert_eq!(changes("fpfpfffp"), "1:Failed 2:Recovered 3:Failed 4:Flaky 7:Failed 8:Recovered");
        assert_eq!(changes("fpfpm"), "1:Failed 2:Recovered 3:Failed 4:Flaky 5:Failed");
    }

    #[test]
    fn two_different_faults_or_two_mended_ones_are_not_flaky() {
        assert_eq!(changes("fpmp"), "1:Failed 2:Recovered 3:Failed 4:Recovered");
        assert_eq!(changes("fefe"), "1:Failed 2:Recovered 3:Failed 4:Recovered");
    }

    #[test]
    fn changed_output_is_one_change_however_long_it_waits() {
        assert_eq!(changes("pddudpd"), "2:Drifted 7:Drifted");
    }

    #[test]
    fn only_a_long_outage_is_a_change() {
        assert_eq!(changes("puupuuuup"), "7:Unavailable 9:AvailableAgain");
    }
}
