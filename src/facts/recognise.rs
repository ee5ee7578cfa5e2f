//! Recognises a table of partitions or of nodes by its headings, and says what each cell holds.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::choice::Topic;
use super::field::{Field, spaced};
use super::labels::{names_in, says_qos};
use super::units;
use crate::page::{Cell, Table};

static GPUS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[0-9]{1,2} GPUs").unwrap());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    TimeLimit,
    Nodes,
    Cores,
    Memory,
    MemoryPerCore,
    Gpus,
}

pub struct Row {
    /// Of its first cell.
    pub span: Range<usize>,
    /// All its cells as a reader sees them.
    pub text: String,
    /// The name of its partition, or what it calls its nodes.
    pub label: String,
    pub partitions: Vec<(String, Range<usize>)>,
    /// The heading says that those are partitions. Otherwise it says only that they are names.
    pub names_partitions: bool,
    pub cells: Vec<Figure>,
}

/// A row of a table of QOS.
pub struct QosRow {
    pub name: String,
    pub time_limit: Figure,
}

#[derive(Clone)]
pub struct Figure {
    pub column: Column,
    pub heading: String,
    pub text: String,
    pub span: Range<usize>,
}

impl Column {
    pub fn noun(self) -> &'static str {
        match self {
            Self::TimeLimit => "time limit",
            Self::Nodes => "number of nodes",
            Self::Cores => "number of cores",
            Self::Memory => "memory",
            Self::MemoryPerCore => "memory per core",
            Self::Gpus => "number of GPUs",
        }
    }

    fn of(heading: &str) -> Option<Self> {
        Some(match Field::readings(heading) {
            [Field::TimeLimit] => Self::TimeLimit,
            [Field::Nodes | Field::MaxNodes] | [Field::Nodes, Field::MaxNodes] => Self::Nodes,
            [Field::Cores | Field::MaxCores | Field::TotalCores, ..] => Self::Cores,
            [Field::Memory | Field::MaxMemory] => Self::Memory,
            [Field::MemoryPerCore, ..] => Self::MemoryPerCore,
            [Field::Gpus | Field::MaxGpus | Field::TotalGpus, ..] => Self::Gpus,
            _ => return None,
        })
    }
}

fn whole_rows(table: &Table) -> Vec<Vec<&Cell>> {
    let width = table.rows.first().map(Vec::len);
    table.rows.iter().filter(|row| Some(row.len()) == width).map(|row| row.iter().collect()).collect()
}

/// No rows for any other table. A table may as well have a column for each partition.
pub fn rows_of(table: &Table, is_partition: impl Fn(&str) -> bool) -> Vec<Row> {
    let whole = whole_rows(table);
    let width = whole.first().map_or(0, Vec::len);
    let turned = || Vec::from_iter((0..width).map(|column| Vec::from_iter(whole.iter().map(|row| row[column]))));
    Some(read(&whole, &is_partition)).filter(|rows| !rows.is_empty()).unwrap_or_else(|| {
        let mut rows = read(&turned(), &is_partition);
        rows.retain(|row| !row.partitions.is_empty() && width > 2);
        rows
    })
}

/// Whether a table has a column for each subject, and a row for each figure.
pub(super) fn is_turned(table: &Table, is_subject: impl Fn(&str) -> bool) -> bool {
    let (Some(head), is_named) = (table.rows.first(), |cell: &Cell| is_subject(&cell.plain())) else { return false };
    let firsts = || table.rows.iter().skip(1).filter_map(|row| row.first());
    head.iter().skip(1).any(is_named)
        && !firsts().any(is_named)
        && firsts().any(|cell| !Field::readings(&cell.plain()).is_empty())
}

/// The rows of a table that has a QOS in its first column, and its time limit in another.
pub fn qos_rows(table: &Table) -> Vec<QosRow> {
    let whole = whole_rows(table);
    let headings = Vec::from_iter(whole.first().into_iter().flatten().map(|cell| cell.plain()));
    let time = headings.iter().position(|heading| Column::of(heading) == Some(Column::TimeLimit));
    let Some(time) = time.filter(|_| says_qos(&headings[0])) else { return Vec::new() };
    let row = |cells: &Vec<&Cell>| {
        let (heading, text, span) = (headings[time].clone(), cells[time].plain(), cells[time].span.clone());
        let time_limit = Figure { column: Column::TimeLimit, heading, text, span };
        Some(QosRow { name: names_in(&cells[0].plain()).into_iter().next()?, time_limit })
    };
    whole.iter().skip(1).filter_map(row).collect()
}

/// What a `table` directive above this table would be about, if it has figures that a cluster could fill in.
/// A table with a column for the machine is about several.
pub fn topic_of(table: &Table, is_partition: impl Fn(&str) -> bool) -> Option<Topic> {
    let rows = rows_of(table, is_partition);
    let names = BTreeSet::from_iter(rows.iter().map(|row| &row.label));
    let is_of_machines = |heading: &Cell| {
        [" cluster ", " cluster name ", " system ", " machine "].contains(&spaced(&heading.plain()).as_str())
    };
    let is_readable = |Figure { text, heading, .. }: &&Figure| {
        [units::gpu_counts(text), units::mebibytes(text, heading), units::seconds(text, heading)]
            .iter()
            .any(|read| !read.is_empty())
    };
    let mut figures = rows.iter().flat_map(|row| &row.cells).filter(is_readable).peekable();
    match () {
        () if table.rows.first().into_iter().flatten().any(is_of_machines) => None,
        () if !qos_rows(table).is_empty() => Some(Topic::Qos),
        () if figures.peek().is_none() => None,
        () if rows[0].partitions.is_empty() => Some(Topic::Nodes),
        () if names.len() < rows.len() && figures.any(|figure| figure.column != Column::TimeLimit) => {
            Some(Topic::Nodes)
        }
        () => Some(Topic::Partitions),
    }
}

fn read(table: &[Vec<&Cell>], is_partition: &impl Fn(&str) -> bool) -> Vec<Row> {
    let Some((head, body)) = table.split_first() else { return Vec::new() };
    let headings: Vec<String> = head.iter().map(|cell| cell.plain()).collect();
    let columns: Vec<Option<Column>> = headings.iter().map(|heading| Column::of(heading)).collect();
    let has = |column| columns.contains(&Some(column));
    // A list of options, with a default or an example for each, has the same words as a table of limits.
    let is_of_options = headings.iter().skip(1).all(|heading| heading.starts_with(['-', '#']) && heading.contains('-'));
    if headings.first().is_some_and(|heading| says_qos(heading)) || headings.len() > 2 && is_of_options {
        return Vec::new();
    }
    // PBS sites list the queue that a job is sent to beside those that it may run in.
    let of_partitions =
        Vec::from_iter((0..head.len()).filter(|at| Field::readings(&headings[*at]) == [Field::Partitions]));
    let stated = of_partitions.first().copied();
    let known_in =
        |column: usize| body.iter().filter(|row| names(row[column]).iter().any(|(name, _)| is_partition(name))).count();
    let is_name = headings.first().is_some_and(|heading| [" name ", "  "].contains(&spaced(heading).as_str()));
    let named = stated.or((is_name && has(Column::TimeLimit) && known_in(0) > 0).then_some(0));
    // Tables of timings have nodes, cores and memory too.
    let is_of_runs = headings.iter().any(|heading| {
        ["time", "speedup", "speed-up", "speed up", "efficien", "perform", "flavo", "ns/"]
            .iter()
            .any(|word| heading.to_lowercase().contains(word))
    });
    let is_of_nodes = has(Column::Nodes)
        && (columns.first() == Some(&None) || has(Column::Cores) && has(Column::Memory))
        && !is_of_runs
        && [Column::Cores, Column::Memory, Column::Gpus].into_iter().any(has);
    let is_of_partitions = named.is_some_and(|column| columns.iter().any(Option::is_some) || known_in(column) > 0);
    if !is_of_partitions && !is_of_nodes {
        return Vec::new();
    }
    let row = |cells: &Vec<&Cell>| {
        let figure = |((cell, heading), column): ((&&Cell, &String), &Option<Column>)| {
            Some(Figure { column: (*column)?, heading: heading.clone(), text: cell.plain(), span: cell.span.clone() })
        };
        // A table with no column for GPUs may count them in another.
        let gpus = |cell: &&Cell| {
            let text = GPUS.find(&cell.plain())?.as_str().to_owned();
            Some(Figure { column: Column::Gpus, heading: String::new(), text, span: cell.span.clone() })
        };
        let gpus = cells.iter().find_map(gpus).filter(|_| named.is_none() && !has(Column::Gpus));
        let naming = named.iter().chain(of_partitions.iter().skip(1));
        let partitions = Vec::from_iter(naming.flat_map(|column| names(cells[*column])));
        Row {
            span: cells[0].span.clone(),
            text: Vec::from_iter(cells.iter().map(|cell| cell.plain())).join(" "),
            label: partitions.first().map_or_else(|| cells[0].plain(), |(name, _)| name.clone()),
            partitions,
            names_partitions: stated.is_some(),
            cells: cells.iter().zip(&headings).zip(&columns).filter_map(figure).chain(gpus).collect(),
        }
    };
    // A row with only its first cell is a heading within the table.
    let has_more = |cells: &&Vec<&Cell>| {
        cells.len() == 1 || cells.iter().any(|cell| !cell.text.is_empty() && cell.span != cells[0].span)
    };
    body.iter().filter(has_more).map(row).filter(|row| named.is_none() || !row.partitions.is_empty()).collect()
}

fn names(cell: &Cell) -> Vec<(String, Range<usize>)> {
    let placed = |name: String| {
        let start =
            cell.text.find(&name).filter(|at| at + name.len() <= cell.span.len()).map(|at| cell.span.start + at);
        let span = start.map_or(cell.span.clone(), |start| start..start + name.len());
        (name, span)
    };
    names_in(&cell.plain()).into_iter().map(placed).collect()
}
