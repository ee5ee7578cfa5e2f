//! The claim of a sentence that a partition has some time limit.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::columns::{Column, Figure, Row};
use super::inventory::Noun;
use super::mentions;
use crate::audit::page::Page;
use crate::audit::sentences::Sentence;

static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(time|wall\w*) ?limit|max\w*\.? (wall|run|job )? ?-?(clock|time|duration)|run for (up to|at most)")
        .unwrap()
});
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)\b[0-9]+(\.[0-9]+)?[ -]?(days?|hours?|hrs?|h|minutes?|min)\b|\b([0-9]+-)?[0-9]+:[0-9]{2}:[0-9]{2}\b",
    )
    .unwrap()
});

/// Each sentence with one time and one partition, as a row of a table would say it. The heading above it may name the
/// partition.
pub fn in_sentences(page: &Page, is_partition: impl Fn(&str) -> bool) -> Vec<Row> {
    let row = |sentence: &Sentence| {
        let text = &page.source.text[sentence.span.clone()];
        if text.contains('|') || !LIMIT.is_match(text) || text.to_lowercase().contains("default") {
            return None;
        }
        let [time] = Vec::from_iter(TIME.find_iter(text))[..] else { return None };
        let heading = page.sections[page.sentence_at(sentence.span.start).0]
            .headings
            .last()
            .and_then(|line| page.prose.get(*line));
        let named = |span| {
            let words = mentions::in_sentence(page, span).into_iter().filter(|word| word.noun == Some(Noun::Partition));
            Some(BTreeSet::from_iter(words.map(|word| word.name))).filter(|names| !names.is_empty())
        };
        let names = named(&sentence.span).or_else(|| named(heading?))?;
        let name = names.first().filter(|name| names.len() == 1 && is_partition(name))?;
        let span = sentence.span.start + time.start()..sentence.span.start + time.end();
        let figure = Figure {
            column: Column::TimeLimit,
            heading: String::new(),
            text: time.as_str().to_owned(),
            span: span.clone(),
        };
        Some(Row {
            text: text.to_owned(),
            label: (*name).to_owned(),
            partitions: vec![((*name).to_owned(), span.clone())],
            span,
            names_partitions: true,
            cells: vec![figure],
        })
    };
    page.sentences().iter().filter_map(row).collect()
}
