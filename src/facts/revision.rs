//! Holds the author's table against a listing, and says which rows it should have.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::choice::{Choice, Topic, is_same_heading};
use super::field::Field;
use super::listing::{Listing, Subject};
use super::pairing::{About, Grid, Pairing, name_column, pair, several_in};
use super::recognise::is_turned;
use super::restyle::{like, restyled};
use super::totals::sums;
use super::value::{Comparison, Value};
use crate::page::{Below, Piece, Row};

/// A warning names this many cells.
const MOST_NAMED: usize = 3;

#[derive(Debug, Default)]
pub struct Revision {
    /// The headings come first.
    pub rows: Vec<Row>,
    /// What each row that is left out was called.
    pub removed: Vec<String>,
    /// How many subjects get a new row.
    pub added: usize,
    /// How many cells with a figure were right already.
    pub agreeing: usize,
    /// What could not be held against the cluster.
    pub warnings: Vec<String>,
    /// What the cluster has, as lines of text.
    pub evidence: Vec<String>,
}

/// The error says why the table cannot be about this cluster.
pub fn revise(below: &Below, listing: &Listing, choice: &Choice) -> Result<Revision, String> {
    let chosen = |division: &Vec<Subject>| {
        let is_chosen = |subject: &&Subject| !choice.topic.has_names() || choice.takes([&subject.name].into_iter());
        Vec::from_iter(division.iter().filter(is_chosen).cloned())
    };
    let divisions = Vec::from_iter(listing.divisions.iter().map(chosen));
    let Some(coarsest) = divisions.first().filter(|subjects| !subjects.is_empty()) else {
        return Err(format!("the cluster has no {} for this table", choice.topic.noun()));
    };
    let is_filled = |(field, _): &&(Field, &str)| {
        *field == Field::Name
            || coarsest.iter().any(|subject| subject.values.get(field).is_some_and(|value| !value.is_empty()))
    };
    let mut cells: Vec<Vec<String>> = match &below.table {
        Some(table) => table.rows.iter().map(|row| row.iter().map(|cell| cell.text.clone()).collect()).collect(),
        None => vec![listing.columns.iter().filter(is_filled).map(|(_, heading)| (*heading).to_owned()).collect()],
    };
    let is_subject = |name: &str| choice.topic.has_names() && coarsest.iter().any(|subject| subject.name == name);
    let is_turned =
        below.table.as_ref().is_some_and(|table| choice.topic != Topic::Software && is_turned(table, is_subject));
    if is_turned {
        cells = turned(&cells);
    }
    let mut seen = cells.iter().map(|row| Vec::from_iter(row.iter().map(|cell| below.plain(cell))));
    let grid = Grid { headings: seen.next().unwrap_or_default(), rows: seen.collect() };
    let lacks = |(named, _): &&(String, _)| !grid.headings.iter().any(|heading| is_same_heading(heading, named));
    if let Some((named, _)) = choice.columns.iter().find(lacks) {
        return Err(format!("the table has no column `{named}`"));
    }
    let paired = divisions.iter().map(|subjects| (subjects, pair(&grid, subjects, choice)));
    let (subjects, pairing) = paired.min_by_key(|(_, pairing)| Reverse(pairing.fit)).ok_or("the listing is empty")?;
    let mut reviser = Reviser { below, choice, listing, subjects, cells: &cells, grid: &grid, pairing };
    let warnings = reviser.give_up_columns();
    check(&reviser.pairing, choice)?;
    let mut revision = reviser.revise(warnings);
    if is_turned {
        let rows = turned(&Vec::from_iter(revision.rows.into_iter().map(|row| row.cells)));
        revision.rows = rows.into_iter().enumerate().map(|(index, cells)| Row { from: Some(index), cells }).collect();
    }
    Ok(revision)
}

fn turned(rows: &[Vec<String>]) -> Vec<Vec<String>> {
    let width = rows.first().map_or(0, Vec::len);
    (0..width).map(|column| rows.iter().map(|row| row.get(column).cloned().unwrap_or_default()).collect()).collect()
}

/// A table about another machine would lose all its rows, and the author's words with them.
fn check(pairing: &Pairing, choice: &Choice) -> Result<(), String> {
    let is_paired = pairing.rows.iter().any(|about| matches!(about, About::Subject(_)));
    if pairing.fields.iter().all(Option::is_none) {
        Err("no heading of the table is known; name a column with `column='HEADING=>FIELD'`".to_owned())
    } else if !is_paired && (pairing.rows.contains(&About::Gone) || choice.is_listed) {
        let noun = choice.topic.noun();
        Err(format!("no row of the table is a {noun} of this cluster; add `cluster=`, or delete the rows"))
    } else {
        Ok(())
    }
}

struct Reviser<'a> {
    below: &'a Below,
    choice: &'a Choice,
    listing: &'a Listing,
    subjects: &'a [Subject],
    /// With their mark-up, and with the headings.
    cells: &'a [Vec<String>],
    grid: &'a Grid,
    pairing: Pairing,
}

impl Reviser<'_> {
    fn revise(&self, warnings: Vec<String>) -> Revision {
        let mut revision = Revision { warnings, ..Revision::default() };
        let mut uses: HashMap<usize, usize> = HashMap::new();
        self.pairing
            .rows
            .iter()
            .filter_map(|about| about.subject())
            .for_each(|index| *uses.entry(index).or_default() += 1);
        let mut shown = BTreeSet::from_iter(uses.keys().copied());
        shown.extend((0..self.grid.rows.len()).flat_map(|number| self.several_in(number)));
        let is_new = |index: &usize| !shown.contains(index) && self.choice.adds(&self.subjects[*index]);
        let new = Vec::from_iter((0..self.subjects.len()).filter(is_new));
        shown.extend(&new);
        let (mut rows, mut unknown) = (Vec::new(), Vec::new());
        for (number, about) in self.pairing.rows.iter().enumerate() {
            let cells = match about {
                About::Subject(index) => self.kept(
                    number,
                    |column, field| self.value_at((number, column), field, uses[index] > 1),
                    &mut unknown,
                ),
                About::Total if !self.choice.is_listed => self.total(number, &shown),
                About::Total | About::Nothing => self.cells[number + 1].clone(),
                About::Gone => {
                    revision.removed.push(self.label(number));
                    continue;
                }
            };
            rows.push((*about, Row { from: Some(number + 1), cells }));
        }
        (revision.added, revision.agreeing) = (new.len(), self.agreeing());
        let rows = self.with_new(rows, new.into_iter());
        revision.evidence = self.evidence(rows.iter().map(|(about, _)| *about));
        let headings = Row { from: self.below.table.as_ref().map(|_| 0), cells: self.cells[0].clone() };
        revision.rows = [headings].into_iter().chain(rows.into_iter().map(|(_, row)| row)).collect();
        unknown.dedup();
        if !unknown.is_empty() {
            let more = Some(unknown.len().saturating_sub(MOST_NAMED)).filter(|more| *more > 0);
            let more = more.map(|more| format!(", and {more} more")).unwrap_or_default();
            unknown.truncate(MOST_NAMED);
            revision.warnings.push(format!("the cluster cannot confirm {}{more}", unknown.join(", ")));
        }
        revision
    }

    /// A column is the author's after all if none of its cells is a figure, as under "CPUs" with their model. It is too
    /// if the scheduler sets its limit for no row: the page's limits then come from elsewhere, such as a submit filter.
    /// And a scheduler that knows of no GPU or feature at all may just not have been told.
    fn give_up_columns(&mut self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (column, heading) in self.grid.headings.iter().enumerate() {
            let Some(field) = self.pairing.fields[column].filter(|_| self.choice.column(heading).is_none()) else {
                continue;
            };
            let cell = |(row, about): (&Vec<String>, &About)| {
                let value = self.subjects[about.subject()?].values.get(&field)?;
                Some((value, (!row[column].is_empty()).then(|| value.compare(&row[column], heading))))
            };
            let (values, compared): (Vec<_>, Vec<_>) =
                self.grid.rows.iter().zip(&self.pairing.rows).filter_map(cell).unzip();
            let is_untold = self.subjects.iter().filter_map(|subject| subject.values.get(&field)).all(Value::is_empty);
            let is_unset = is_untold || values.iter().all(|value| value.is_limit() && value.is_empty());
            let compared = Vec::from_iter(compared.into_iter().flatten());
            if is_unset && compared.contains(&Comparison::Differs)
                || !compared.is_empty() && compared.iter().all(|one| *one == Comparison::Unknown)
            {
                warnings.push(format!("the cluster cannot confirm the column `{heading}`"));
                self.pairing.fields[column] = None;
            }
        }
        warnings
    }

    fn agreeing(&self) -> usize {
        let of_row = |(row, about): (&Vec<String>, &About)| {
            let values = &self.subjects[about.subject()?].values;
            let agrees = |((cell, heading), field): &((&String, &String), &Option<Field>)| {
                let value = field.and_then(|field| values.get(&field)).filter(|value| !value.is_empty());
                value.is_some_and(|value| value.compare(cell, heading) == Comparison::Agrees)
            };
            Some(row.iter().zip(&self.grid.headings).zip(&self.pairing.fields).filter(agrees).count())
        };
        self.grid.rows.iter().zip(&self.pairing.rows).filter_map(of_row).sum()
    }

    fn label(&self, number: usize) -> String {
        let row = &self.grid.rows[number];
        match name_column(&self.grid.headings, self.choice) {
            Some(column) => row[column].clone(),
            None => Vec::from_iter(row.iter().filter(|cell| !cell.is_empty()).take(3).map(String::as_str)).join(", "),
        }
    }

    fn several_in(&self, number: usize) -> Vec<usize> {
        let column = name_column(&self.grid.headings, self.choice);
        column.map(|column| several_in(&self.grid.rows[number][column], self.subjects)).unwrap_or_default()
    }

    /// What the cluster says of a cell. A row for several subjects has only what they share. A subject with several
    /// rows has one for each kind of its nodes or of its jobs, so only the limits that all rows give alike are its own.
    fn value_at(&self, (number, column): (usize, usize), field: Field, is_split: bool) -> Option<&Value> {
        let (about, rows) = (self.pairing.rows[number], &self.grid.rows);
        let value = self.subjects[about.subject()?].values.get(&field)?;
        let is_shared = |other: &usize| {
            !self.listing.total.values.contains_key(&field) && self.subjects[*other].values.get(&field) == Some(value)
        };
        let is_alike = |(row, other): (&Vec<String>, &About)| *other != about || row[column] == rows[number][column];
        let is_own = !is_split || value.is_limit() && rows.iter().zip(&self.pairing.rows).all(is_alike);
        (is_own && self.several_in(number).iter().all(is_shared)).then_some(value)
    }

    /// Partitions share nodes, so a total may be the sum of the rows or what the whole cluster has.
    fn total(&self, number: usize, shown: &BTreeSet<usize>) -> Vec<String> {
        let shown = Vec::from_iter(shown.iter().map(|index| &self.subjects[*index]));
        let (whole, sums) = (&self.listing.total, sums(&self.listing.total, &shown));
        let all = if self.choice.topic.has_names() { &self.listing.divisions[0] } else { self.subjects };
        let totals = if shown.len() == all.len() { [whole, &sums] } else { [&sums, whole] };
        let value = |column: usize, field: Field| {
            let mut values = totals.iter().filter_map(|total| total.values.get(&field));
            let (cell, heading) = (&self.grid.rows[number][column], &self.grid.headings[column]);
            values.clone().find(|value| value.compare(cell, heading) == Comparison::Agrees).or(values.next())
        };
        self.kept(number, value, &mut Vec::new())
    }

    /// The cells of a row that stays. `value_of` tells what the cluster says of each column's field.
    fn kept<'v>(
        &self,
        number: usize,
        value_of: impl Fn(usize, Field) -> Option<&'v Value>,
        unknown: &mut Vec<String>,
    ) -> Vec<String> {
        let cell = |(column, old): (usize, &String)| {
            let (heading, seen) = (&self.grid.headings[column], &self.grid.rows[number][column]);
            let Some(field) = self.pairing.fields[column].filter(|field| *field != Field::Name) else {
                return old.clone();
            };
            let value = value_of(column, field);
            match value.map_or(Comparison::Unknown, |value| value.compare(seen, heading)) {
                // A link may lead elsewhere, though it reads the same.
                _ if let Some(Value::Text(pieces)) = value => return self.below.markup(pieces),
                Comparison::Differs if let Some(value) = value => return restyled(value, old, heading, self.below),
                Comparison::Unknown if !seen.is_empty() => unknown.push(format!("`{seen}` under `{heading}`")),
                _ => {}
            }
            old.clone()
        };
        self.cells[number + 1].iter().enumerate().map(cell).collect()
    }

    /// A new row goes where its name belongs if the rows are in order, and else after the last that is about a subject.
    fn with_new(&self, rows: Vec<(About, Row)>, new: impl Iterator<Item = usize>) -> Vec<(About, Row)> {
        let place = |about: &About| about.subject();
        let places = Vec::from_iter(rows.iter().filter_map(|(about, _)| place(about)));
        let is_sorted = self.choice.topic.has_names()
            && (places.len() > 2 || self.choice.topic == Topic::Software)
            && places.is_sorted();
        let last = rows.iter().rposition(|(about, _)| *about != About::Total);
        let sibling = rows.iter().rfind(|(about, _)| place(about).is_some()).map(|(_, row)| row.cells.clone());
        let row = |index: usize| {
            (
                About::Subject(index),
                Row { from: None, cells: self.new_cells(&self.subjects[index], sibling.as_deref()) },
            )
        };
        let (mut all, mut new) = (Vec::new(), new.peekable());
        if last.is_none() {
            all.extend(new.by_ref().map(row));
        }
        for (number, old) in rows.into_iter().enumerate() {
            all.extend(std::iter::from_fn(|| new.next_if(|index| is_sorted && Some(*index) < place(&old.0))).map(row));
            all.push(old);
            if Some(number) == last {
                all.extend(new.by_ref().map(row));
            }
        }
        all
    }

    fn new_cells(&self, subject: &Subject, sibling: Option<&[String]>) -> Vec<String> {
        let cell = |(column, field): (usize, &Option<Field>)| {
            let sibling = sibling.map_or("", |cells| &cells[column]);
            match field {
                Some(Field::Name) if sibling.starts_with(char::is_alphanumeric) => {
                    self.below.markup(&[Piece::Text(subject.name.clone())])
                }
                Some(Field::Name) => self.below.markup(&[Piece::Code(subject.name.clone())]),
                Some(field) if let Some(value) = subject.values.get(field) => {
                    like(&self.in_column(value), sibling, &self.grid.headings[column], self.below)
                }
                _ => String::new(),
            }
        };
        self.pairing.fields.iter().enumerate().map(cell).collect()
    }

    /// Beside a column for the type, a column of GPUs only counts them.
    fn in_column(&self, value: &Value) -> Value {
        match value {
            Value::Gpus(gpus) if self.pairing.fields.contains(&Some(Field::GpuType)) => {
                Value::Gpus(gpus.iter().map(|(_, count)| (String::new(), *count)).collect())
            }
            _ => value.clone(),
        }
    }

    fn evidence(&self, rows: impl Iterator<Item = About>) -> Vec<String> {
        let fields = Vec::from_iter(self.pairing.fields.iter().flatten());
        let line = |subject: &Subject| {
            let cell = |field: &&Field| match field {
                Field::Name => subject.name.clone(),
                _ => subject.values.get(field).map(Value::plain).unwrap_or_default(),
            };
            Vec::from_iter(fields.iter().map(cell)).join(" | ")
        };
        let shown = BTreeSet::from_iter(rows.filter_map(About::subject));
        let names = Vec::from_iter(fields.iter().map(|field| field.name())).join(" | ");
        [names].into_iter().chain(shown.into_iter().map(|index| line(&self.subjects[index]))).collect()
    }
}
