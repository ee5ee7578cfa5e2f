//! What a run is doing at the moment, as a terminal shows it below the log.

use std::collections::BTreeMap;
use std::time::Instant;

use super::style::count;

const MOST_LINES: usize = 10;

#[derive(Default)]
pub struct Activity {
    /// How many pieces have not begun.
    pub left: usize,
    /// By their place in the log.
    pub open: BTreeMap<usize, Doing>,
}

pub struct Doing {
    /// The guide, with the line of its current step.
    pub place: String,
    pub title: String,
    /// What it waits for, if anything.
    pub note: String,
    pub since: Instant,
}

impl Doing {
    fn is_queued(&self) -> bool {
        self.note.contains("PENDING")
    }
}

impl Activity {
    /// What runs comes before what is queued. A last line sums up, unless there is only one piece.
    pub fn lines(&self, now: Instant) -> Vec<String> {
        let (queued, running): (Vec<&Doing>, Vec<&Doing>) = self.open.values().partition(|doing| doing.is_queued());
        let line = |doing: &&Doing| {
            let what = if doing.note.is_empty() { &doing.title } else { &doing.note };
            format!("{:>4}s {} {what}", now.duration_since(doing.since).as_secs(), doing.place)
        };
        let mut lines = Vec::from_iter(running.iter().chain(&queued).take(MOST_LINES).map(line));
        let mut reasons = BTreeMap::<&str, usize>::new();
        for reason in queued.iter().filter_map(|doing| doing.note.split_once('(')?.1.strip_suffix(')')) {
            *reasons.entry(reason).or_default() += 1;
        }
        let reasons = Vec::from_iter(reasons.iter().map(|(reason, number)| format!("{number} {reason}"))).join(", ");
        let reasons = if reasons.is_empty() { reasons } else { format!(" ({reasons})") };
        if self.open.len() + self.left > 1 {
            let left = count(self.left, "part");
            lines.push(format!("{} running, {} queued{reasons}, {left} not begun", running.len(), queued.len()));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::{Activity, Doing};

    #[test]
    fn it_says_what_runs_what_is_queued_and_why_and_what_is_left() {
        let since = Instant::now();
        let doing =
            |place: &str, note: &str| Doing { place: place.into(), title: "make".into(), note: note.into(), since };
        let open = [(0, doing("a.md:3", "job 7 is PENDING (Priority)")), (1, doing("b.md:9", ""))].into();
        assert_eq!(
            Activity { left: 5, open }.lines(since + Duration::from_secs(12)),
            [
                "  12s b.md:9 make",
                "  12s a.md:3 job 7 is PENDING (Priority)",
                "1 running, 1 queued (1 Priority), 5 parts not begun"
            ]
        );
    }
}
