//! Puts a new figure into a cell, in the units and with the words and mark-up that its author chose.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::units;
use super::value::{Comparison, Quantity, Unit, Value};
use crate::page::{Below, Piece};

/// A figure with its unit, after any mark-up that has digits of its own.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let markup = r"\[\^[^\]]*\]|\]\([^)]*\)|\]\[[^\]]*\]|<sup>.*?</sup>|<[^<>]*>|&#?\w+;|\{:[^}]*\}|\b[a-zA-Z]\w*";
    let clock = r"(?<clock>(?:\d+-)?\d+:\d\d(?::\d\d)?)";
    let amount = r"(?:(?<times>\d+) ?[x×] ?)?(?<number>\d{1,3}(?:,\d{3})+|\d+(?:[.,]\d+)?)";
    let unit = r"(?:(?<gap>[ \u{a0}-]?)(?<unit>[MGT]i?B|[MGT]|weeks?|days?|hours?|hrs?|minutes?|mins?|[dhm]|nodes?|cores?|CPUs?|GPUs?|jobs?)\b)?";
    Regex::new(&format!(r"{markup}|{clock}|{amount}{unit}")).unwrap()
});

/// What takes the place of the mark-up `old`. It always agrees with `value`.
pub fn restyled(value: &Value, old: &str, heading: &str, below: &Below) -> String {
    let agrees = |new: &String| value.compare(&below.plain(new), heading) == Comparison::Agrees;
    let kept = match value {
        Value::Quantity(quantity) => with_figure(quantity, old, heading),
        Value::Gpus(gpus) => {
            let counts = Quantity::new(Unit::Gpus, BTreeSet::from_iter(gpus.iter().map(|(_, count)| *count)));
            with_figure(&counts, old, heading)
        }
        Value::Names(names) if !old.is_empty() && !old.contains('`') && !names.is_empty() => {
            Some(below.markup(&[Piece::Text(value.plain())]))
        }
        _ => None,
    };
    kept.filter(agrees).unwrap_or_else(|| below.markup(&value.pieces()))
}

/// The same for words in a sentence. They may be inside code already, so they get no mark-up of their own.
/// `None` if they are right. A figure that cannot be read may be right too, so that is an error.
pub fn restyled_words(value: &Value, old: &str, below: &Below) -> Result<Option<String>, String> {
    let seen = below.plain(old);
    match (value.compare(&seen, ""), value) {
        (Comparison::Agrees, _) => Ok(None),
        (Comparison::Unknown, Value::Quantity(_)) if seen.contains(|c: char| c.is_ascii_digit()) => Err(format!(
            "the cluster has `{}`, and cannot confirm `{seen}`; give the `fact` one figure with its unit",
            value.plain()
        )),
        (_, Value::Quantity(_) | Value::Gpus(_)) => Ok(Some(restyled(value, old, "", below))),
        _ => Ok(Some(below.markup(&[Piece::Text(value.plain())]))),
    }
}

/// A cell for a new row, in the units of `sibling`, which is another cell of its column.
pub fn like(value: &Value, sibling: &str, heading: &str, below: &Below) -> String {
    static BARE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[\d.,:– -]+[A-Za-z]*$").unwrap());
    let is_pattern = BARE.is_match(sibling) || matches!(value, Value::Names(_));
    restyled(value, if is_pattern { sibling } else { "" }, heading, below)
}

fn with_figure(quantity: &Quantity, old: &str, heading: &str) -> Option<String> {
    let is_clock = old.contains(':') && quantity.unit == Unit::Time;
    let start = units::upper_end_of_range(old).filter(|_| !is_clock).unwrap_or(0);
    let found =
        FIGURE.captures_iter(&old[start..]).find(|found| found.name("clock").or(found.name("number")).is_some())?;
    let part = |name: &str| found.name(name).map_or("", |part| part.as_str());
    let whole: Range<usize> = found.get(0).map(|whole| start + whole.start()..start + whole.end())?;
    let one = |value: &u64| match quantity.unit {
        Unit::Time if !part("clock").is_empty() => Some(clock(*value, part("clock"))),
        Unit::Time => time(*value, part("number"), part("gap"), part("unit"), heading),
        Unit::Size => size(*value, part("gap"), part("unit"), heading),
        _ => Some(count(*value, part("number"), part("gap"), part("unit"))),
    };
    let new = match (&quantity.values[..], part("times").parse::<u64>()) {
        ([], _) => return None,
        // As in `2 x 64 cores`.
        ([value], Ok(sockets @ 1..)) if value.is_multiple_of(sockets) => {
            format!("{}{}", &old[whole.start..start + found.name("number")?.start()], one(&(value / sockets))?)
        }
        (values, _) => values.iter().map(one).collect::<Option<Vec<_>>>()?.join(" / "),
    };
    Some(format!("{}{new}{}", &old[..whole.start], without_restating(&old[whole.end..])))
}

/// Drops a remark that only says the old figure again, as `(3 days)` after `72 hours`.
fn without_restating(rest: &str) -> String {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?: |<br ?/?>)*\(([^()]*)\)").unwrap());
    let restates = |text: &str| {
        !units::seconds(text, "").is_empty() || units::count(text).is_some() || !units::mebibytes(text, "").is_empty()
    };
    let kept = |remark: &regex::Captures| if restates(&remark[1]) { String::new() } else { remark[0].to_owned() };
    REMARK.replace(rest, kept).into_owned()
}

/// A word keeps its length, and follows the number in its ending.
fn with_unit(number: &str, gap: &str, unit: &str) -> String {
    let stem = unit.strip_suffix('s').unwrap_or(unit);
    let inflects = gap != "-" && stem.len() > 2 && (stem != "min" || unit == "mins");
    format!(
        "{number}{gap}{}",
        if !inflects {
            unit.to_owned()
        } else if number == "1" {
            stem.to_owned()
        } else {
            format!("{stem}s")
        }
    )
}

fn count(value: u64, old: &str, gap: &str, unit: &str) -> String {
    let mut digits = value.to_string();
    if old.contains(',') {
        (3..digits.len())
            .step_by(3)
            .map(|back| digits.len() - back)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|at| digits.insert(at, ','));
    }
    with_unit(&digits, gap, unit)
}

fn clock(seconds: u64, old: &str) -> String {
    let (days, hours) = if old.contains('-') {
        (format!("{}-", seconds / 86_400), seconds % 86_400 / 3600)
    } else {
        (String::new(), seconds / 3600)
    };
    let last = if old.matches(':').count() == 2 || !seconds.is_multiple_of(60) {
        format!(":{:02}", seconds % 60)
    } else {
        String::new()
    };
    format!("{days}{hours:02}:{:02}{last}", seconds % 3600 / 60)
}

/// `None` if the author's unit does not suit the new time.
fn time(seconds: u64, old: &str, gap: &str, unit: &str, heading: &str) -> Option<String> {
    let length = *units::seconds(&format!("1 {unit}"), heading).first()?;
    let number = seconds as f64 / length as f64;
    let is_whole = seconds.is_multiple_of(length)
        && (number < if length == 60 { 60.0 } else { 120.0 }
            || length > 3600
            || old.parse().is_ok_and(|old: u64| old > 72));
    match unit {
        "" => Some(number.to_string()).filter(|number| number.len() < 7),
        _ => is_whole.then(|| with_unit(&number.to_string(), gap, unit)),
    }
}

fn size(mebibytes: u64, gap: &str, unit: &str, heading: &str) -> Option<String> {
    let length = *units::mebibytes(&format!("1 {unit}"), heading).first()?;
    let number = mebibytes as f64 / length as f64;
    (number >= 1.0 || unit.is_empty()).then(|| format!("{}{gap}{unit}", units::rounded(number)))
}
