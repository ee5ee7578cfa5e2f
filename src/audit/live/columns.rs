//! Recognises a table of partitions or of nodes by its headings, and says what each cell holds.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::page::{Cell, Table};

static GPUS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[0-9]{1,2} GPUs").unwrap());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    TimeLimit,
    Nodes,
    Cores,
    Memory,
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

pub struct Figure {
    pub column: Column,
    pub heading: String,
    pub text: String,
    pub span: Range<usize>,
}

/// A heading in lower case, with a space around each word.
fn spaced(heading: &str) -> String {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
}

impl Column {
    pub fn noun(self) -> &'static str {
        match self {
            Self::TimeLimit => "time limit",
            Self::Nodes => "number of nodes",
            Self::Cores => "number of cores",
            Self::Memory => "memory",
            Self::Gpus => "number of GPUs",
        }
    }

    fn of(heading: &str) -> Option<Self> {
        let heading = spaced(heading).replace(" per ", " ").replace(" cpu cores ", " cores ");
        let has = |words: &str| words.split(',').any(|word| heading.contains(&format!(" {word} ")));
        Some(match () {
            () if has(
                "default,minimum,billing,cost,charge,disk,storage,sockets,socket,slices,speed,type,types,model,running,queued",
            ) =>
            {
                return None;
            }
            () if heading.starts_with(" min ") => return None,
            () if has("walltime,wallclock,wall,timelimit,maxtime,maxwall,duration")
                || has("time,runtime,length")
                    && (has("limit,max,maximum") || [" time ", " runtime "].contains(&heading.as_str())) =>
            {
                Self::TimeLimit
            }
            () if has("user") => return None,
            () if has("memory,ram,mem") => {
                return (!has("gpu,core,cpu,vram,bandwidth,total,hbm,task")).then_some(Self::Memory);
            }
            () if has("cores,cpus,core count") => return (!has("gpu,cuda,tensor,cpu")).then_some(Self::Cores),
            () if has("gpus,gpu count,accelerators") || [" gpu ", " gpu node "].contains(&heading.as_str()) => {
                Self::Gpus
            }
            () if has("nodes,node count,count,quantity,maxnodes,node limit") && !has("names,name,list") => Self::Nodes,
            () => return None,
        })
    }
}

/// No rows for any other table. A table may as well have a column for each partition.
pub fn rows_of(table: &Table, is_partition: impl Fn(&str) -> bool) -> Vec<Row> {
    let Some(width) = table.rows.first().map(Vec::len) else { return Vec::new() };
    let whole: Vec<Vec<&Cell>> =
        table.rows.iter().filter(|row| row.len() == width).map(|row| row.iter().collect()).collect();
    let turned = || Vec::from_iter((0..width).map(|column| Vec::from_iter(whole.iter().map(|row| row[column]))));
    Some(read(&whole, &is_partition)).filter(|rows| !rows.is_empty()).unwrap_or_else(|| {
        let mut rows = read(&turned(), &is_partition);
        rows.retain(|row| !row.partitions.is_empty() && width > 2);
        rows
    })
}

fn read(table: &[Vec<&Cell>], is_partition: &impl Fn(&str) -> bool) -> Vec<Row> {
    let Some((head, body)) = table.split_first() else { return Vec::new() };
    let headings: Vec<String> = head.iter().map(|cell| cell.plain()).collect();
    let says_partition = |heading: &String| {
        let heading =
            spaced(heading).replace(" slurm ", " ").replace(" pbs ", " ").replace(" name ", " ").replace(" s ", " ");
        [" partition ", " partitions ", " queue ", " queues "].contains(&heading.as_str())
    };
    let columns: Vec<Option<Column>> = headings.iter().map(|heading| Column::of(heading)).collect();
    let has = |column| columns.contains(&Some(column));
    let stated = headings.iter().position(says_partition);
    let known_in =
        |column: usize| body.iter().filter(|row| names(row[column]).iter().any(|(name, _)| is_partition(name))).count();
    let is_name = headings.first().is_some_and(|heading| [" name ", "  "].contains(&spaced(heading).as_str()));
    let named = stated.or((is_name && has(Column::TimeLimit) && known_in(0) > 0).then_some(0));
    // Tables of timings have nodes, cores and memory too.
    let is_of_runs = headings.iter().any(|heading| {
        ["time", "speed", "efficien", "perform", "flavo", "ns/"]
            .iter()
            .any(|word| heading.to_lowercase().contains(word))
    });
    let is_of_nodes = has(Column::Nodes)
        && columns.first() == Some(&None)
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
        let partitions = named.map(|column| names(cells[column])).unwrap_or_default();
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

/// A cell may list several names, and have a remark in brackets. With any other words it names none.
fn names(cell: &Cell) -> Vec<(String, Range<usize>)> {
    let plain = cell.plain();
    let list = plain.split('(').next().unwrap_or_default().replace('*', "").replace(" and ", ",").replace(" or ", ",");
    // As in `--partition=debug`.
    let list = if list.starts_with('-') {
        list.rsplit(['=', ' ']).find(|word| !word.is_empty()).unwrap_or_default()
    } else {
        &list
    };
    let is_name = |name: &&str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
            && !["total", "all", "any", "other", "others", "none", "default"].contains(&name.to_lowercase().as_str())
    };
    let placed = |name: &str| {
        let start = cell.text.find(name).filter(|at| at + name.len() <= cell.span.len()).map(|at| cell.span.start + at);
        (name.to_owned(), start.map_or(cell.span.clone(), |start| start..start + name.len()))
    };
    list.split(',')
        .map(str::trim)
        .map(|name| Some(name).filter(is_name).map(placed))
        .collect::<Option<_>>()
        .unwrap_or_default()
}
