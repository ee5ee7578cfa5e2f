//! Finds out what each column of the author's table holds, and which subject each row is about.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::choice::{Choice, Topic};
use super::field::{Field, spaced};
use super::labels::{is_total, names_in, says_qos};
use super::listing::Subject;
use super::value::{Comparison, Value, model_of};

/// The author's table as a reader sees it.
pub struct Grid {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum About {
    /// An index into the subjects.
    Subject(usize),
    Total,
    /// The cluster has no such thing.
    Gone,
    /// A heading within the table, or a row that names nothing.
    Nothing,
}

impl About {
    pub fn subject(self) -> Option<usize> {
        if let Self::Subject(index) = self { Some(index) } else { None }
    }
}

pub struct Pairing {
    /// For each column. `None` is a column of the author's own.
    pub fields: Vec<Option<Field>>,
    /// For each row.
    pub rows: Vec<About>,
    /// How many cells agree, less those that differ.
    pub fit: isize,
}

/// The column that names the rows: the one whose heading says so, or else the first.
pub fn name_column(headings: &[String], choice: &Choice) -> Option<usize> {
    let says_so = |heading: &String| match choice.topic {
        Topic::Partitions => Field::readings(heading) == [Field::Partitions],
        _ => says_qos(heading),
    };
    let named = headings.iter().position(|heading| choice.column(heading) == Some(Some(Field::Name)));
    choice.topic.has_names().then(|| named.or_else(|| headings.iter().position(says_so)).unwrap_or(0))
}

pub fn pair(grid: &Grid, subjects: &[Subject], choice: &Choice) -> Pairing {
    let named = name_column(&grid.headings, choice);
    let is_told = |field: &Field| subjects.iter().any(|subject| subject.values.contains_key(field));
    let readings = |(column, heading): (usize, &String)| match choice.column(heading) {
        _ if Some(column) == named => vec![Field::Name],
        Some(field) => Vec::from_iter(field),
        None if choice.topic == Topic::Gpus && spaced(heading) == " gpu " => vec![Field::GpuType],
        None if choice.topic == Topic::Software => Vec::from_iter(Field::of_software(heading)),
        None => Field::readings(heading).iter().copied().filter(is_told).collect(),
    };
    let readings = Vec::from_iter(grid.headings.iter().enumerate().map(readings));
    let rows = match named {
        Some(column) if choice.topic == Topic::Software => by_package(grid, subjects, column),
        Some(column) => by_name(grid, subjects, column),
        None => by_figures(grid, subjects, &readings),
    };
    let cells = |column: usize, field: Field| {
        let paired = grid.rows.iter().zip(&rows).filter(move |(row, _)| !row[column].is_empty());
        paired.filter_map(move |(row, about)| Some((&row[column], subjects[about.subject()?].values.get(&field))))
    };
    let best = |(column, fields): (usize, &Vec<Field>)| {
        let heading = &grid.headings[column];
        let distance = |field: &Field| -> f64 {
            cells(column, *field).map(|(cell, value)| value.map_or(4.0, |value| value.distance(cell, heading))).sum()
        };
        // No two columns hold the same.
        let is_free = |field: &&Field| {
            fields.first() == Some(field) || !readings.iter().any(|other| other.first() == Some(field))
        };
        let field = *fields.iter().filter(is_free).min_by(|one, other| distance(one).total_cmp(&distance(other)))?;
        let fit = |(cell, value): (&String, Option<&Value>)| match value.map(|value| value.compare(cell, heading)) {
            Some(Comparison::Agrees) => 1,
            Some(Comparison::Differs) => -1,
            _ => 0,
        };
        Some((field, cells(column, field).map(fit).sum::<isize>()))
    };
    let best = Vec::from_iter(readings.iter().enumerate().map(best));
    let unpaired = rows.iter().filter(|about| **about == About::Gone).count().cast_signed();
    let fit = best.iter().flatten().map(|(_, fit)| fit).sum::<isize>()
        - unpaired * best.iter().flatten().count().cast_signed();
    Pairing { fields: best.into_iter().map(|best| Some(best?.0)).collect(), rows, fit }
}

/// A row with words only in its first cell is a heading within the table.
fn is_subheading(row: &[String]) -> bool {
    row.len() > 1 && (row[1..].iter().all(String::is_empty) || row[1..].iter().all(|cell| *cell == row[0]))
}

/// The subjects of a row that names several, as `short, long` does. The list is empty for any other row.
pub fn several_in(cell: &str, subjects: &[Subject]) -> Vec<usize> {
    let names = Some(names_in(cell)).filter(|names| names.len() > 1).unwrap_or_default();
    names
        .iter()
        .filter_map(|name| subjects.iter().position(|subject| subject.name.eq_ignore_ascii_case(name)))
        .collect()
}

fn by_name(grid: &Grid, subjects: &[Subject], column: usize) -> Vec<About> {
    let mut known: HashMap<String, usize> = HashMap::new();
    for spell in [str::to_lowercase, str::to_owned] {
        known.extend(subjects.iter().enumerate().map(|(index, subject)| (spell(&subject.name), index)));
    }
    let find = |name: &str| known.get(name).or_else(|| known.get(&name.to_lowercase())).copied();
    let about = |row: &Vec<String>| {
        let names = names_in(&row[column]);
        match find(&row[column]).or_else(|| names.iter().find_map(|name| find(name))) {
            Some(index) => About::Subject(index),
            None if is_total(&row[column]) => About::Total,
            None if names.is_empty() || is_subheading(row) => About::Nothing,
            None => About::Gone,
        }
    };
    grid.rows.iter().map(about).collect()
}

/// A package may have any name, and `Python` may be another than `python`. Only a single word can be one that has gone.
fn by_package(grid: &Grid, subjects: &[Subject], column: usize) -> Vec<About> {
    let exact: HashMap<&str, usize> = subjects.iter().map(|subject| subject.name.as_str()).zip(0..).collect();
    let written: HashSet<&str> = grid.rows.iter().map(|row| row[column].as_str()).collect();
    let about = |(row, loosely): (&Vec<String>, About)| match (exact.get(row[column].as_str()), loosely) {
        (Some(index), _) => About::Subject(*index),
        (None, About::Subject(index)) if !written.contains(subjects[index].name.as_str()) => loosely,
        _ if row[column].is_empty() || row[column].contains(' ') => About::Nothing,
        _ => About::Gone,
    };
    grid.rows.iter().zip(by_name(grid, subjects, column)).map(about).collect()
}

/// The rows and subjects that agree most are paired first. A row whose figures mostly differ is about something else.
fn by_figures(grid: &Grid, subjects: &[Subject], readings: &[Vec<Field>]) -> Vec<About> {
    let likeness = |row: &[String], subject: &Subject| {
        let (mut agreeing, mut differing, mut is_other_make) = (0, 0, false);
        for ((cell, heading), fields) in
            row.iter().zip(&grid.headings).zip(readings).filter(|((cell, _), _)| !cell.is_empty())
        {
            let compared = Vec::from_iter(
                fields.iter().filter_map(|field| Some(subject.values.get(field)?.compare(cell, heading))),
            );
            // The number of nodes changes more often than their make.
            let weight = match fields.first() {
                Some(Field::GpuType) => 9,
                Some(Field::Nodes | Field::TotalCores | Field::TotalGpus | Field::Partitions | Field::Features) => 2,
                _ => 3,
            };
            if compared.contains(&Comparison::Agrees) {
                agreeing += weight;
            } else if compared.contains(&Comparison::Differs) {
                differing += weight;
                is_other_make |= weight > 2;
            }
        }
        let words = spaced(&row.join(" "));
        let is_named = |label: &String| {
            words.contains(&spaced(label)) || model_of(label).is_some_and(|model| words.contains(&spaced(&model)))
        };
        let named = subject.labels.iter().filter(|label| is_named(label)).count().min(2);
        (agreeing + named > 0 && (agreeing + 3 * named >= differing || named > 0 && !is_other_make))
            .then_some((agreeing + named, Reverse(differing)))
    };
    let has_figure = |row: &[String]| {
        row.iter().zip(readings).any(|(cell, fields)| !fields.is_empty() && !cell.is_empty()) && !is_subheading(row)
    };
    let unpaired = |row: &Vec<String>| match () {
        () if row.iter().any(|cell| is_total(cell)) => About::Total,
        () if has_figure(row) => About::Gone,
        () => About::Nothing,
    };
    let mut rows = Vec::from_iter(grid.rows.iter().map(unpaired));
    let mut pairs = Vec::new();
    for (number, row) in grid.rows.iter().enumerate().filter(|(number, _)| rows[*number] == About::Gone) {
        let like = |(index, subject)| Some((Reverse(likeness(row, subject)?), number, index));
        pairs.extend(subjects.iter().enumerate().filter_map(like));
    }
    pairs.sort();
    for (_, number, index) in pairs {
        if rows[number] == About::Gone && !rows.contains(&About::Subject(index)) {
            rows[number] = About::Subject(index);
        }
    }
    rows
}
