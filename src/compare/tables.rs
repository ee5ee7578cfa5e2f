//! The tables that cluster tools print: which of their columns show the current load, and which show limits.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::shapes::heading_for;
use crate::names::is_in;
use crate::scheduler::printed::{self, Column};

/// A table of `ps`, `df` or `free` is recognised by having all the headings in one of these sets.
const KNOWN: [&[&str]; 5] =
    [&["PID", "TTY"], &["PID", "COMMAND"], &["PID", "CMD"], &["FILESYSTEM", "USED"], &["TOTAL", "USED", "FREE"]];

const LOAD: &str = "USER UID S START STARTED TIME TIME+ ELAPSED PID PPID PGID SID LWP TID PSR TT TTY C STIME STAT \
                    WCHAN SZ VIRT RES SHR %CPU %MEM VSZ RSS USED FREE SHARED BUFF/CACHE AVAILABLE USE%";

static TIMING: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"time(?:\b|_)|latency|bandwidth|\brate\b|speed-?up|flop";
    Regex::new(&format!(r"(?i-u){words}|/s\b|/sec|[mun]sec|\bsec(?:onds|s)?\b|[(\[_ ][mun]?s\b|^[mun]s$|^t[_\[]"))
        .unwrap()
});

/// Matches the changing values in a device's rows: fan, temperature, performance state, power drawn, memory used, load,
/// and the bus address.
static NVIDIA_SMI_LOAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([0-9]+%|[0-9]+C|P[0-9]+|[0-9A-F]{8}:[0-9A-F:.]+) |([0-9]+(?:W|MiB)) */|/ *(?<limit>[0-9]+W)").unwrap()
});

pub enum Table {
    Columns(Vec<Column>),
    /// The last column is a command, which may have several words.
    Processes(Vec<Column>),
    /// Rows of numbers, perhaps after a label. A heading may hold spaces, so there are several ways to read them.
    Timings(Vec<Vec<Column>>),
    NvidiaSmi,
}

/// Each table, with the indexes of its rows.
pub struct Tables(Vec<(Range<usize>, Table)>);

impl Tables {
    pub fn at(&self, line: usize) -> Option<&Table> {
        let candidate = self.0.get(self.0.partition_point(|(rows, _)| rows.end <= line));
        candidate.filter(|(rows, _)| rows.contains(&line)).map(|(_, table)| table)
    }
}

/// A table ends at the first line that is neither a row of it nor a rule. A row of a known form needs no heading.
pub fn tables_of(lines: &[&str]) -> Tables {
    let (mut tables, mut next) = (Vec::new(), 0);
    while let Some(heading) = lines.get(next) {
        next += 1;
        if let Some(table) = heading_for(heading).and_then(Table::headed) {
            tables.push((next - 1..next, table));
        } else if let Some(table) = Table::headed(heading) {
            let belongs = |line: &&&str| table.columns_of(line).is_some() || line.chars().all(|c| "-=+|# ".contains(c));
            let rows = next..next + lines[next..].iter().take_while(belongs).count();
            next = rows.end;
            tables.push((rows, table));
        }
    }
    Tables(tables)
}

fn headings(line: &str) -> Option<Vec<String>> {
    let names = printed::headings(&line.to_uppercase().replace("MOUNTED ON", "MOUNTED"));
    let has = |wanted: &&str| names.iter().any(|name| name == wanted);
    let is_known = KNOWN.iter().any(|set| set.iter().all(has)) || printed::is_table(&names);
    (is_known && (names.len() > 1 && !line.contains([':', '=']) || printed::has_odd_heading(line))).then_some(names)
}

fn cells(line: &str) -> Vec<Range<usize>> {
    let offset = |word: &str| word.as_ptr() as usize - line.as_ptr() as usize;
    line.split([' ', '\t', '|'])
        .filter(|word| !word.is_empty())
        .map(|word| offset(word)..offset(word) + word.len())
        .collect()
}

fn is_numbers(line: &str, cells: &[Range<usize>]) -> bool {
    cells.len() > 1 && cells[1..].iter().all(|cell| line[cell.clone()].parse::<f64>().is_ok_and(f64::is_finite))
}

impl Table {
    fn headed(line: &str) -> Option<Self> {
        if !line.contains(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        if line.contains("NVIDIA-SMI") {
            return Some(Self::NvidiaSmi);
        }
        if let Some(names) = headings(line) {
            let has = |wanted: &str| names.iter().any(|name| name == wanted);
            let column = |name: &String| match name.as_str() {
                name if let Some(column) = printed::column(name, &names) => column,
                "AVAIL" if has("FILESYSTEM") => Column::Load,
                name if is_in(LOAD, name) => Column::Load,
                _ => Column::Plain,
            };
            // The rows of `free` start with a label that has no heading.
            let label = (has("TOTAL") && has("FREE")).then_some(Column::Plain);
            if has("PID") && names.last().is_some_and(|last| is_in("CMD COMMAND", last)) {
                return Some(Self::Processes(names.iter().map(column).collect()));
            }
            return Some(Self::Columns(label.into_iter().chain(names.iter().map(column)).collect()));
        }
        (TIMING.is_match(line) && !line.contains(": ")).then(|| {
            let line = line.trim_start().strip_prefix("# ").unwrap_or(line).replace('\t', "  ");
            let glued = line.replace(" (", "(").replace(" [", "[");
            let readings: [Vec<&str>; 3] =
                [line.split("  ").collect(), line.split('|').collect(), glued.split(' ').collect()];
            let is_share = |name: &str| {
                ["error", "learning", "success", "failure"].iter().any(|word| name.to_lowercase().contains(word))
            };
            let column =
                |name: &str| if TIMING.is_match(name) && !is_share(name) { Column::Load } else { Column::Plain };
            Self::Timings(
                readings
                    .iter()
                    .map(|names| {
                        names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).map(column).collect()
                    })
                    .collect(),
            )
        })
    }

    /// Returns `None` if the line is not a row of this table.
    fn columns_of(&self, line: &str) -> Option<&[Column]> {
        let cells = cells(line);
        match self {
            Self::NvidiaSmi => line.starts_with('|').then_some(&[]),
            Self::Columns(columns) => {
                // A reason in the last column may be a whole sentence.
                let ends_in_a_reason =
                    cells.get(columns.len() - 1).is_some_and(|cell| line[cell.clone()].starts_with('('));
                (cells.len() == columns.len() || ends_in_a_reason || line.starts_with("Swap:")).then_some(columns)
            }
            Self::Processes(columns) => {
                let has_an_id = cells.iter().take(columns.len()).any(|cell| line[cell.clone()].parse::<u32>().is_ok());
                (cells.len() >= columns.len() && has_an_id).then_some(columns)
            }
            Self::Timings(readings) => readings
                .iter()
                .find(|columns| columns.len() == cells.len() && is_numbers(line, &cells))
                .map(Vec::as_slice),
        }
    }

    /// The spans of a row that change with the load, and those that must be compared whatever they look like.
    pub fn judge(&self, line: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
        if matches!(self, Self::NvidiaSmi) {
            return judge_nvidia_smi(line);
        }
        let (mut cells, columns) = (cells(line), self.columns_of(line).unwrap_or_default());
        if cells.len() > columns.len()
            && let Some(last) = columns.len().checked_sub(1)
        {
            cells[last].end = line.len();
        }
        let (mut load, mut kept) = (Vec::new(), Vec::new());
        for (cell, column) in cells.into_iter().zip(columns) {
            match column {
                Column::Plain => {}
                Column::State if printed::is_ending(&line[cell.clone()]) => {}
                Column::Load | Column::State => load.push(cell),
                Column::Limit => kept.push(cell),
                Column::Counts => load.push(cell.start..cell.start + line[cell.clone()].rfind('/').unwrap_or_default()),
            }
        }
        (load, kept)
    }
}

fn judge_nvidia_smi(line: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut load, mut kept) = (Vec::new(), Vec::new());
    let mut from = 0;
    while let Some(groups) = NVIDIA_SMI_LOAD.captures_at(line, from) {
        let Some(found) = groups.iter().skip(1).flatten().next() else { break };
        // "P100" in a model's name is no performance state.
        let is_name = found.as_str().starts_with('P') && !line.contains("W /")
            || line[..found.start()].ends_with(char::is_alphanumeric);
        if groups.name("limit").is_some() || is_name { &mut kept } else { &mut load }.push(found.range());
        from = found.end();
    }
    (load, kept)
}

/// Drops the rows that come and go with the load: `sinfo`'s for each state, and `nvidia-smi`'s for each process.
pub fn without_load(lines: &[&str]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    // `nodes` holds where the current table of nodes starts, and which of its columns do not change with the load.
    let (mut nodes, mut in_processes): (Option<(usize, Vec<bool>)>, _) = (None, false);
    for line in lines {
        in_processes = line.starts_with("| Processes:") || in_processes && line.starts_with('|');
        if let Some(columns) = headings(line).and_then(|names| printed::lasting_columns(&names)) {
            nodes = Some((kept.len(), columns));
        }
        match &nodes {
            _ if in_processes => {}
            Some((start, columns)) if line.split_whitespace().count() == columns.len() => {
                let lasting = line.split_whitespace().zip(columns).filter(|(_, lasts)| **lasts);
                let row = lasting.map(|(cell, _)| cell).collect::<Vec<_>>().join(" ");
                if !kept[*start..].contains(&row) {
                    kept.push(row);
                }
            }
            _ => kept.push((*line).to_owned()),
        }
    }
    kept
}
