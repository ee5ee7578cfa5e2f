//! The runs on one cluster that found what a record already says. Each names that record by its digest.
//!
//! Their file has a line for each day. A run adds a line of its own, which later joins that of its day. Git merges such
//! files by union, so lines may come in any order, and a run may be in several.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{FORMAT, Run, stated_format};

/// In milliseconds.
const DAY: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Confirmation {
    pub time: Timestamp,
    pub seconds: f64,
    /// In the order of their names. A map would take ten times the memory.
    pub metrics: Vec<(String, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confirmations {
    /// By the digest of the record, oldest first.
    by_record: HashMap<String, Vec<Confirmation>>,
    /// Lines of a newer format, and damaged ones, stay as they are.
    unread: Vec<String>,
    /// The number of the first line that is neither whole nor of a newer format.
    pub first_damaged: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    format: u32,
    time: Timestamp,
    #[serde(borrow)]
    confirmed: Vec<Entry<'a>>,
}

/// The record's digest, the milliseconds from the line's time to the run, the seconds that it took, and its metrics.
#[derive(Serialize, Deserialize)]
struct Entry<'a>(
    &'a str,
    u32,
    f64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")] BTreeMap<String, f64>,
);

impl Confirmations {
    /// A line that cannot be read costs only itself.
    pub fn parse(text: &str) -> Self {
        let mut all = Self::default();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            match serde_json::from_str::<Line>(line) {
                Ok(line) if line.format <= FORMAT => all.add_line(line),
                _ => {
                    let is_damaged = stated_format(line.as_bytes()) <= FORMAT;
                    all.first_damaged = all.first_damaged.or(is_damaged.then_some(number));
                    all.add_unread(line);
                }
            }
        }
        all
    }

    fn add_line(&mut self, line: Line) {
        for Entry(record, after, seconds, metrics) in line.confirmed {
            if let Ok(time) = Timestamp::from_millisecond(line.time.as_millisecond() + i64::from(after)) {
                self.add(record, Confirmation { time, seconds, metrics: metrics.into_iter().collect() });
            }
        }
    }

    fn add_unread(&mut self, line: &str) {
        if !self.unread.iter().any(|known| known == line) {
            self.unread.push(line.to_owned());
        }
    }

    pub fn add(&mut self, record: &str, run: Confirmation) {
        let Some(runs) = self.by_record.get_mut(record) else {
            self.by_record.insert(record.to_owned(), vec![run]);
            return;
        };
        let end = runs.partition_point(|other| other.time <= run.time);
        if !runs[..end].iter().rev().take_while(|other| other.time == run.time).any(|other| *other == run) {
            runs.insert(end, run);
        }
    }

    /// The runs that confirmed the record with this digest, oldest first.
    pub fn of(&self, record: &str) -> &[Confirmation] {
        self.by_record.get(record).map_or(&[], Vec::as_slice)
    }

    /// Keeps the runs of each record that `since` has, from the time that it gives.
    pub fn keep(&mut self, since: &HashMap<String, Timestamp>) {
        for (record, runs) in &mut self.by_record {
            runs.retain(|run| since.get(record).is_some_and(|since| run.time >= *since));
        }
    }

    /// The same runs always give the same text, so a day on which nothing ran keeps its line.
    pub fn text(&self) -> String {
        let mut days: BTreeMap<i64, Vec<(&str, &Confirmation)>> = BTreeMap::new();
        for (record, runs) in &self.by_record {
            for run in runs {
                days.entry(run.day()).or_default().push((record, run));
            }
        }
        let lines = days.into_iter().map(|(day, mut runs)| {
            runs.sort_by_key(|(record, run)| (run.time, *record, run.seconds.to_bits()));
            line(day, runs.iter().map(|(record, run)| run.entry(record)).collect())
        });
        self.unread.iter().map(|line| format!("{line}\n")).chain(lines).collect()
    }
}

impl Confirmation {
    pub fn new(run: &Run, metrics: &BTreeMap<String, f64>) -> Self {
        let time = Timestamp::from_millisecond(run.time.as_millisecond()).unwrap_or(run.time);
        Self { time, seconds: run.seconds, metrics: metrics.clone().into_iter().collect() }
    }

    /// A line that has only this run.
    pub fn line(&self, record: &str) -> String {
        line(self.day(), vec![self.entry(record)])
    }

    fn day(&self) -> i64 {
        self.time.as_millisecond().div_euclid(DAY)
    }

    fn entry<'a>(&self, record: &'a str) -> Entry<'a> {
        let after = u32::try_from(self.time.as_millisecond().rem_euclid(DAY)).unwrap_or_default();
        Entry(record, after, self.seconds, self.metrics.iter().cloned().collect())
    }
}

fn line(day: i64, confirmed: Vec<Entry>) -> String {
    let time = Timestamp::from_millisecond(day * DAY).unwrap_or(Timestamp::MIN);
    serde_json::json!(Line { format: FORMAT, time, confirmed }).to_string() + "\n"
}

#[cfg(test)]
mod tests {
    use super::Confirmations;

    fn line(day: u8, entries: &str) -> String {
        format!("{{\"format\":2,\"time\":\"2026-01-{day:02}T00:00:00Z\",\"confirmed\":[{entries}]}}\n")
    }

    #[test]
    fn lines_in_any_order_and_twice_become_one_for_each_day() {
        let (a, b) = (r#"["a",60000,1.5,{"speed":2.0}]"#, r#"["b",5000,0.25]"#);
        let merged = [line(2, a), line(1, b), line(2, &format!("{a},{b}")), line(1, b)].concat().replace('\n', "\r\n");
        let read = Confirmations::parse(&merged);
        assert_eq!(read.text(), line(1, b) + &line(2, &format!("{b},{a}")));
        let times: Vec<String> = read.of("b").iter().map(|run| run.time.to_string()).collect();
        assert_eq!(times, ["2026-01-01T00:00:05Z", "2026-01-02T00:00:05Z"]);
    }

    #[test]
    fn a_newer_line_and_a_damaged_one_confirm_nothing_and_stay() {
        let newer = line(1, r#"["a",0,1.0]"#).replace(":2,", ":3,");
        let text = format!("{newer}=======\n{}", line(2, r#"["b",0,1.0]"#));
        let read = Confirmations::parse(&text);
        assert_eq!((read.of("a").len(), read.of("b").len(), read.first_damaged), (0, 1, Some(2)));
        assert_eq!(read.text(), text);
    }
}
