//! The claim of a sentence that a partition has some time limit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::claim::Certainty;
use super::inventory::Noun;
use super::mentions;
use crate::audit::page::Page;
use crate::audit::sentences::Sentence;
use crate::facts::loose::times_in;
use crate::facts::recognise::{Column, Figure, Row};
use crate::page::Cell;

static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(time|wall\w*) ?limit|max\w*\.? (execution |job )?(wall|run)? ?-?(clock|time|duration)|run for (up to|at most)")
        .unwrap()
});

/// A limit that is not the partition's greatest: its default, or what an example asks for.
static OTHER_LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)default|\bexample\b|\b(following|this|above) (command|script)|\bjob\b.*\bwith an? ").unwrap()
});

static NOUN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)\s(partition|queue)(?-u:\b)").unwrap());

/// Each sentence with one time limit, as rows of a table would say it. It or its heading may name one partition. If
/// neither does, it may be about any that its section names, which is too weak a guess for a warning.
pub fn in_sentences(page: &Page, is_partition: impl Fn(&str) -> bool) -> Vec<(Row, Certainty)> {
    let mut rows = Vec::new();
    for sentence in page.sentences() {
        let Some(span) = limit_in(page, sentence) else { continue };
        let section = page.sentence_at(sentence.span.start).0;
        let heading = page.sections[section].headings.last().and_then(|line| page.prose.get(*line));
        let own =
            [&sentence.span].into_iter().chain(heading).map(|span| named(page, span)).find(|names| !names.is_empty());
        // It may name a second in a way that is not known here.
        let is_of_one = NOUN.find_iter(&page.source.text[sentence.span.clone()]).count() < 2;
        let (names, certainty) = match own {
            Some(names) if names.len() == 1 && is_of_one => (names, Certainty::Likely),
            Some(names) => (names, Certainty::Unsure(None)),
            None => (named_in_section(page, section), Certainty::Unsure(None)),
        };
        let row = |name: String| Row {
            text: page.source.text[sentence.span.clone()].to_owned(),
            label: name.clone(),
            partitions: vec![(name, span.clone())],
            span: span.clone(),
            names_partitions: true,
            cells: vec![Figure {
                column: Column::TimeLimit,
                heading: String::new(),
                text: page.source.text[span.clone()].to_owned(),
                span: span.clone(),
            }],
        };
        rows.extend(names.into_iter().filter(|name| is_partition(name)).map(|name| (row(name), certainty)));
    }
    rows
}

fn limit_in(page: &Page, sentence: &Sentence) -> Option<Range<usize>> {
    let text = &page.source.text[sentence.span.clone()];
    if text.contains('|') || !LIMIT.is_match(text) || OTHER_LIMIT.is_match(text) {
        return None;
    }
    let time = match Vec::from_iter(times_in(text))[..] {
        [time] => time,
        // As in "3 days (72 hours)".
        [time, again] if text[time.end()..again.start()].trim_matches(['*', '`', ' ']) == "(" => time,
        _ => return None,
    };
    Some(sentence.span.start + time.start()..sentence.span.start + time.end())
}

fn named(page: &Page, span: &Range<usize>) -> BTreeSet<String> {
    let words = mentions::in_sentence(page, span).into_iter().filter(|word| word.noun == Some(Noun::Partition));
    words.map(|word| word.name.to_owned()).collect()
}

/// What its sentences call a partition, the words of its heading, and all that stands alone in a cell of its tables.
fn named_in_section(page: &Page, section: usize) -> BTreeSet<String> {
    let is_here = |span: &Range<usize>| page.sentence_at(span.start).0 == section;
    let sentences = page.sentences().iter().filter(|sentence| is_here(&sentence.span));
    let cells = page.tables.iter().flat_map(|table| table.rows.iter().flatten()).filter(|cell| is_here(&cell.span));
    let heading = page.sections[section].headings.last().and_then(|line| page.prose.get(*line));
    let in_heading =
        heading.into_iter().flat_map(|span| mentions::words(page, span)).map(|word| word.name.to_lowercase());
    sentences.flat_map(|sentence| named(page, &sentence.span)).chain(cells.map(Cell::plain)).chain(in_heading).collect()
}
