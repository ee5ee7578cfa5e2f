//! Finds figures for nodes and limits where no heading says what they are: in sentences, lists and tables of any shape.
//! These readings are often wrong, so they are worth something only where the cluster agrees with them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use regex::bytes::{Match, Regex as Phrase};

use super::labels::names_in;
use super::recognise::{Column, Figure, Row};
use super::units;
use crate::page::{Cell, Table};

/// Each finds `number`, and perhaps how many `times` there are so many, or its `unit`. What is `not` rules it out.
const PHRASES: [(Column, &str); 8] = [
    (Column::Nodes, r"NUMBER(?: ?x)? (?:[a-z][\w/-]* ){0,4}?(?:nodes?|servers?)\b"),
    (Column::Nodes, r"\bnodes ?: NUMBER"),
    (Column::Cores, r"(?:TIMES[^,;:|]{0,50}?)??NUMBER[ -]?(?:(?:physical |cpu )?cores?|cpus|c)\b"),
    (Column::Cores, r"TIMES[^;:|]{0,50}?NUMBER[ -]?(?:(?:physical |cpu )?cores?|c)\b"),
    (Column::Cores, r"\bcores(?: per node)? ?: NUMBER"),
    (
        Column::Memory,
        r"NUMBER ?(?<unit>(?-i:[GT]i?B))\b(?<not>/s| ?(?:of )?(?:local |gpu )?(?:ssd|nvme|hdd|disk|storage|scratch|vram))?",
    ),
    (
        Column::Gpus,
        r"NUMBER(?: ?x ?| )(?:(?:[a-z][\w-]* ){0,4}?GPUs?\b|(?:nvidia|tesla|amd instinct|(?:[a-z]|gh|mi|rtx) ?\d{2,4})\w*\b)",
    ),
    (Column::Gpus, r"\bgpus?(?: per node)? ?[:=] ?(?:[a-z]\w*:)?NUMBER"),
];
const NUMBERS: [&str; 8] = ["one", "two", "three", "four", "five", "six", "seven", "eight"];

fn in_digits(number: &str) -> String {
    let number = number.to_lowercase().replace("dual", "two").replace("quad", "four");
    NUMBERS.iter().position(|word| *word == number).map_or(number, |index| (index + 1).to_string())
}

/// As in "12 nodes, each with two 32-core CPUs and 256 GB". `place` gives the span of some of the text's bytes.
pub fn in_text(text: &str, place: impl Fn(Range<usize>) -> Range<usize>) -> Vec<Figure> {
    static PATTERNS: LazyLock<[(Column, Phrase); PHRASES.len()]> = LazyLock::new(|| {
        let number = format!(r"\b(?<number>\d{{1,3}}(?:,\d{{3}})+|\d{{1,5}}(?:\.\d+)?|{})", NUMBERS.join("|"));
        PHRASES.map(|(column, phrase)| {
            let phrase =
                phrase.replace("NUMBER", &number).replace("TIMES", r"\b(?<times>[248]|two|four|dual|quad)(?: ?x|\b)");
            (column, Phrase::new(&format!("(?i-u){phrase}")).unwrap())
        })
    });
    let (mut figures, (plain, offsets)) = (Vec::new(), in_ascii(text));
    for (column, pattern) in PATTERNS.iter() {
        for groups in pattern.captures_iter(&plain).take(10).filter(|groups| groups.name("not").is_none()) {
            let (number, word) = (groups.name("number").expect("every phrase has one"), |found: Match| {
                String::from_utf8_lossy(found.as_bytes()).into_owned()
            });
            let times = groups.name("times").map(|times| in_digits(&word(times)) + " x ").unwrap_or_default();
            let unit = groups.name("unit").map(|unit| format!(" {}", word(unit))).unwrap_or_default();
            let span = place(offsets[number.start()]..offsets[number.end() - 1] + 1);
            let text = format!("{times}{}{unit}", in_digits(&word(number)));
            figures.push(Figure { column: *column, heading: String::new(), text, span });
        }
    }
    figures
}

/// A text without its signs of emphasis and with single spaces, and where each of its bytes stood.
fn in_ascii(text: &str) -> (Vec<u8>, Vec<usize>) {
    let (mut plain, mut offsets) = (Vec::new(), Vec::new());
    for (at, c) in text.char_indices().filter(|(_, c)| !"*`".contains(*c)) {
        let byte = match c {
            '×' => b'x',
            _ if c.is_ascii_graphic() => c as u8,
            _ => b' ',
        };
        if byte != b' ' || plain.last() != Some(&b' ') {
            plain.push(byte);
            offsets.push(at);
        }
    }
    (plain, offsets)
}

/// Each row of a table, and each of its columns, since either may describe one thing. `is_name` knows the names of
/// partitions and QOS.
pub fn in_table(table: &Table, is_name: impl Fn(&str) -> bool) -> Vec<Row> {
    let Some(head) = table.rows.first() else { return Vec::new() };
    let across = table.rows.iter().map(|row| {
        let headings = head.iter().map(Some).filter(|_| row.len() == head.len()).chain(std::iter::repeat(None));
        Vec::from_iter(headings.zip(row))
    });
    let is_turned = table
        .rows
        .iter()
        .skip(1)
        .filter_map(|row| row.first())
        .any(|cell| !columns_under(&cell.plain()).is_empty() && !cell.text.contains(|c: char| c.is_ascii_digit()));
    let down = (1..head.len())
        .filter(|_| is_turned)
        .map(|column| Vec::from_iter(table.rows.iter().filter_map(|row| Some((row.first(), row.get(column)?)))));
    across.chain(down).filter_map(|cells| row(&cells, &is_name)).collect()
}

/// What the figures below a heading may be.
fn columns_under(heading: &str) -> Vec<Column> {
    const WORDS: [(Column, &[&str]); 5] = [
        (Column::Nodes, &["node", "count", "number", "quantity", "qty", "amount", "#"]),
        (Column::Cores, &["core", "cpu", "processor"]),
        (Column::Memory, &["mem", "ram"]),
        (Column::Gpus, &["gpu", "accelerator"]),
        (Column::TimeLimit, &["time", "wall", "duration", "limit", "length"]),
    ];
    let heading = heading.to_lowercase();
    let fitting = WORDS.iter().filter(|(_, words)| words.iter().any(|word| heading.contains(word)));
    let mut columns = Vec::from_iter(fitting.map(|(column, _)| *column));
    // As in "Cores per node" and "Number of GPUs".
    if columns.len() > 1 && !heading.ends_with("nodes") {
        columns.retain(|column| *column != Column::Nodes);
    }
    columns
}

fn is_of_storage(heading: &str) -> bool {
    ["disk", "storage", "scratch", "ssd", "nvme", "quota"].iter().any(|word| heading.to_lowercase().contains(word))
}

/// Each cell comes with its heading.
fn row(cells: &[(Option<&Cell>, &Cell)], is_name: impl Fn(&str) -> bool) -> Option<Row> {
    let (mut figures, mut partitions) = (Vec::new(), Vec::new());
    for (heading, cell) in cells {
        let (heading, text) = (heading.map(Cell::plain).unwrap_or_default(), cell.plain());
        let figure = |column, text: &str| Figure {
            column,
            heading: heading.clone(),
            text: text.to_owned(),
            span: cell.span.clone(),
        };
        if is_of_storage(&heading) {
            continue;
        }
        partitions
            .extend(names_in(&text).into_iter().filter(|name| is_name(name)).map(|name| (name, cell.span.clone())));
        let columns = columns_under(&heading);
        // As in `128 @ 2.6 GHz`, and in `4 hours, or a day on request`.
        let start = text
            .split([' ', '/', ';'])
            .next()
            .filter(|start| start.len() < text.len() && units::count(start).is_some());
        let is_plain = |column: &&Column| matches!(column, Column::Nodes | Column::Cores | Column::Gpus);
        figures.extend(columns.iter().map(|column| figure(*column, &text)));
        figures.extend(in_text(&text, |_| cell.span.clone()));
        figures.extend(columns.iter().filter(is_plain).filter_map(|column| Some(figure(*column, start?))));
        figures.extend(times_in(&text).map(|time| figure(Column::TimeLimit, time.as_str())));
    }
    let (_, first) = cells.first()?;
    let text = Vec::from_iter(cells.iter().map(|(_, cell)| cell.plain())).join(" ");
    Some(Row {
        span: first.span.clone(),
        text,
        label: first.plain(),
        partitions,
        names_partitions: false,
        cells: figures,
    })
}

/// The lengths of time in a text.
pub fn times_in(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)\b[0-9]+(\.[0-9]+)?[ -]?(weeks?|days?|hours?|hrs?|h|minutes?|mins?)\b|\b([0-9]+-)?[0-9]+:[0-9]{2}:[0-9]{2}\b",
        )
        .unwrap()
    });
    TIME.find_iter(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_found_in_the_words_that_describe_nodes() {
        for (text, column, figure) in [
            ("There are 1,024 thin compute nodes.", Column::Nodes, "1,024"),
            ("**Nodes**: 16", Column::Nodes, "16"),
            ("Each has two Epyc 7742 64-core processors.", Column::Cores, "2 x 64"),
            ("2× Xeon 6248 (20 cores)", Column::Cores, "2 x 20"),
            ("with 128\n  cores", Column::Cores, "128"),
            ("and 1.5TB of memory", Column::Memory, "1.5 TB"),
            ("four NVIDIA A100 GPUs", Column::Gpus, "4"),
            ("8x H100", Column::Gpus, "8"),
        ] {
            let found = in_text(text, |bytes| bytes);
            assert!(found.iter().any(|own| (own.column, own.text.as_str()) == (column, figure)), "{text}");
        }
        assert!(in_text("Version 2.4 reads 200 GB/s from a 960 GB SSD, over 100 Gb links.", |bytes| bytes).is_empty());
    }
}
