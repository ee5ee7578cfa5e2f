//! Tells a date that moves with the run from one that is a fact, such as a version.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use regex::Regex;

use super::expressions::{compile, found, is_in_a_name};
use super::pattern::Gap;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

static DATES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compile(&[
        r"\bDAYMONTH +[0-9]{1,2}(?:,? +CLOCKZONE(?: +[0-9]{4}\b)?|,? +[0-9]{4}\b(?:,? +CLOCKZONE)?)",
        r"\bDAY[0-9]{1,2}[ -]MONTH[ -][0-9]{4}\b(?: +CLOCKZONE)?",
        r"(?:\b|_)((?:19|20)[0-9]{2}[-/][01][0-9][-/][0-3][0-9])(?:[^0-9]|$)",
        r"\b(?:19|20)[0-9]{2}[-/][01][0-9][-/][0-3][0-9][T _]CLOCKZONE",
        r"\b[0-3]?[0-9]/[0-3]?[0-9]/(?:19|20)[0-9]{2}\b(?: +CLOCKZONE)?",
    ])
});

/// A line that says which build of a program this is. Its time of day does not change.
static BUILD: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"version|released?|revision|commit|build|built|compiled";
    Regex::new(&format!(r"(?i-u)\b(?:{words})\b|^[a-z][-a-z0-9_+]* +v?[0-9]+\.[0-9]+\.[0-9]+ ")).unwrap()
});

static TIME_OF_DAY: LazyLock<Vec<Regex>> = LazyLock::new(|| compile(&["CLOCKZONE"]));

/// A day alone changes only if it is the day of the run. With a time of day it is mostly the time of some event.
pub fn changing(line: &str, now: Timestamp) -> impl Iterator<Item = (Range<usize>, Gap)> {
    DATES.iter().flat_map(move |pattern| found(pattern, line)).filter_map(move |span| {
        let (date, before) = (&line[span.clone()], &line[..span.start]);
        let day = numbers(&TIME_OF_DAY[0].replace(date, " "));
        let is_of_the_run = days_around(now).any(|near| day == numbers(&near.to_string()));
        if is_of_the_run || day.len() < 3 {
            return Some((span, Gap::Value));
        }
        (date.contains(':') && !BUILD.is_match(before) && !is_in_a_name(line, &span)).then_some((span, Gap::Figure))
    })
}

/// Yesterday, today and tomorrow, in any time zone.
fn days_around(now: Timestamp) -> impl Iterator<Item = Date> {
    let times = [-48, -24, 0, 24, 48].into_iter().map(move |hours| now.checked_add(SignedDuration::from_hours(hours)));
    times.flatten().map(|time| TimeZone::UTC.to_datetime(time).date())
}

/// The year, month and day of a date in any notation, sorted by size.
fn numbers(date: &str) -> Vec<usize> {
    let month = MONTHS.iter().position(|name| date.contains(name)).map(|index| index + 1);
    let mut numbers: Vec<usize> = date.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).chain(month).collect();
    numbers.sort_unstable();
    numbers
}
