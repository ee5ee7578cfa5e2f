//! The figures that a page shares with the cluster, outside the tables that runbook can read. One that agrees is a
//! claim from then on. One that never has may mean anything, and gets no finding.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::figures::{Figures, Subject};
use super::inventory::Noun;
use super::mentions;
use super::sheet::Sheet;
use super::ties::PageTies;
use crate::audit::page::Page;
use crate::facts::recognise::{Column, Figure, QosRow, Row};
use crate::facts::{loose, units};
use crate::record::ClaimKind;

/// The size of a job or of a benchmark may be that of some nodes by chance.
static OF_A_JOB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)job|request|example|e\.g\.|task|rank|process(es)?\b|\b(run|ran|us(e|ing)|ask|allocat|reserv|test|if\b)",
    )
    .unwrap()
});

pub fn judge(figures: &Figures, sheet: &mut Sheet) {
    let (page, resources) = (sheet.page, figures.resources);
    let of_figures = sheet.claims.iter().filter(|(claim, _)| claim.kind == ClaimKind::Figure);
    let mut taken: HashSet<_> = of_figures.map(|(claim, _)| claim.span.start).collect();
    let is_qos = |name: &str| resources.qos.as_ref().is_some_and(|all| all.contains_key(name));
    let is_partition = |name: &str| resources.partition(name).is_some();
    let is_name = |name: &str| is_partition(name) || is_qos(name) || figures.partitions.names.gone.contains_key(name);
    let mut rows = Vec::new();
    for table in &page.tables {
        let own = loose::in_table(table, is_name);
        // `debug` and `long` are English too, so one alone says nothing.
        let lists_names = own.iter().filter(|row| !row.partitions.is_empty()).count() > 1;
        own.iter().filter(|_| lists_names).for_each(|row| judge_names(figures, row, sheet));
        rows.extend(own);
    }
    rows.extend(in_prose(page, is_name));
    for mut row in rows {
        for cell in
            row.cells.iter().filter(|cell| cell.column == Column::TimeLimit && !taken.contains(&cell.span.start))
        {
            for (name, _) in row.partitions.iter().filter(|(name, _)| is_qos(name)) {
                figures.judge_qos(
                    &QosRow { name: name.clone(), time_limit: cell.clone() },
                    Certainty::Unsure(None),
                    sheet,
                );
            }
        }
        row.partitions.retain(|(name, _)| is_partition(name));
        if let Some(subject) = Some(&row).filter(|row| !row.cells.is_empty()).and_then(|row| figures.subject_of(row)) {
            judge_row(figures, &row, &subject, &mut taken, sheet);
        }
    }
}

fn judge_names(figures: &Figures, row: &Row, sheet: &mut Sheet) {
    for (name, span) in &row.partitions {
        let claim = Claim::of_name(Noun::Partition, span, name);
        let is_taken =
            sheet.claims.iter().any(|(other, _)| span.contains(&other.span.start) && other.name == claim.name);
        let is_there = figures.resources.partition(name).is_some();
        match sheet.ties.excuse_at(span.start) {
            _ if is_taken || !is_there && !sheet.once_held(&claim) => {}
            Some(reason) => sheet.pass_over(claim, reason),
            None if is_there => sheet.holds(claim),
            None => {
                sheet.refute(claim, Certainty::Sure, figures.partitions.code(), || figures.partitions.missing(name))
            }
        }
    }
}

/// Figures may agree by chance, and small ones often do. So a row needs a partition's name or two large figures, and
/// more where its page may be about another machine.
fn is_echo<'r>(row: &Row, agreeing: impl Iterator<Item = &'r Figure> + Clone, ties: &PageTies) -> bool {
    let weight = |column: Column| {
        let weight = |cell: &Figure| if units::gpus(&cell.text).is_some_and(|count| count < 5) { 1 } else { 2 };
        agreeing.clone().filter(|cell| cell.column == column).map(weight).max().unwrap_or(0)
    };
    let weight: usize = [Column::Nodes, Column::Cores, Column::Memory, Column::Gpus].map(weight).iter().sum();
    let needed = if ties.is_in_doubt_at(row.span.start) { 5 } else { 4 };
    (!row.partitions.is_empty() || weight >= needed) && !ties.has_other_topic(ties.page.sentence_at(row.span.start).0)
}

/// `taken` has the places that hold a claim already.
fn judge_row(figures: &Figures, row: &Row, subject: &Subject, taken: &mut HashSet<usize>, sheet: &mut Sheet) {
    let agrees =
        |cell: &Figure| figures.compare(cell.column, &cell.text, &cell.heading, subject).map(|found| found.is_ok());
    let is_echo = is_echo(row, row.cells.iter().filter(|cell| agrees(cell) == Some(true)), sheet.ties);
    let (excuse, mut claimed) = (figures.excuse(row, sheet.ties), Vec::<&Figure>::new());
    // A cell may have several readings. That which once held is the page's meaning.
    let (old, new): (Vec<&Figure>, _) = row
        .cells
        .iter()
        .filter(|cell| !taken.contains(&cell.span.start))
        .partition(|cell| sheet.once_held(&Figures::claim(row, cell)));
    for cell in
        old.into_iter().chain(new.into_iter().filter(|cell| is_echo && excuse.is_none() && agrees(cell) == Some(true)))
    {
        if !claimed.iter().any(|other| (&other.span, other.column) == (&cell.span, cell.column)) {
            figures.judge_cell(row, cell, subject, Certainty::Unsure(None), excuse, sheet);
            claimed.push(cell);
        }
    }
    taken.extend(claimed.iter().map(|cell| cell.span.start));
}

/// A sentence with several figures is a row. So is each section's list of single ones.
fn in_prose(page: &Page, is_name: impl Fn(&str) -> bool) -> Vec<Row> {
    let (mut rows, mut lists) = (Vec::new(), BTreeMap::<usize, Row>::new());
    for sentence in page.sentences() {
        let (span, text) = (&sentence.span, &page.source.text[sentence.span.clone()]);
        let is_in_table = || page.tables.iter().any(|table| table.span.contains(&(span.end - 1)));
        if !text.contains(|c: char| c.is_ascii_digit()) || OF_A_JOB.is_match(text) || is_in_table() {
            continue;
        }
        let cells = loose::in_text(text, |bytes| span.start + bytes.start..span.start + bytes.end);
        let Some(first) = cells.first() else { continue };
        let words = mentions::in_sentence(page, span).into_iter();
        let named = words.filter(|word| (word.is_code || word.noun == Some(Noun::Partition)) && is_name(word.name));
        let partitions = Vec::from_iter(named.map(|word| (word.name.to_owned(), word.span)));
        let is_whole = cells.iter().any(|cell| cell.column != first.column)
            && cells.iter().any(|cell| cell.column == Column::Nodes)
            || !partitions.is_empty();
        let row = Row {
            span: span.clone(),
            text: text.to_owned(),
            label: String::new(),
            partitions,
            names_partitions: false,
            cells,
        };
        match lists.get_mut(&page.sentence_at(span.start).0) {
            _ if is_whole => rows.push(row),
            Some(list) => list.cells.extend(row.cells),
            None => drop(lists.insert(page.sentence_at(span.start).0, row)),
        }
    }
    rows.extend(lists.into_values());
    rows
}
