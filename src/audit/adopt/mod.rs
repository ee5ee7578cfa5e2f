//! `runbook adopt`: the markers that would turn a page into a guide. It starts no process.

mod marker;
mod risk;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::guide::Guide;
use crate::page::Source;
use crate::placeholder::BRACKETED;
use marker::Markers;

pub struct Proposal {
    pub source: Source,
    /// The page with its new markers.
    pub text: String,
    pub marked: usize,
    /// The line of each block that stays unmarked, and why.
    pub left: Vec<(usize, String)>,
    /// Those in the newly marked blocks that `runbook.toml` does not fill.
    pub placeholders: BTreeSet<String>,
}

pub fn propose(config: &Config, path: &str) -> Result<Proposal> {
    let page = Page::read(config, path)?;
    page.guide.as_ref().map_err(Clone::clone)?;
    // Parsing the page again for every marker is slow, and needed only to find one that is at fault.
    let (mut chosen, mut left) = choose(config, &page, |_| Ok(()));
    if try_markers(config, &page, &chosen).is_err() {
        (chosen, left) = choose(config, &page, |chosen| try_markers(config, &page, chosen));
    }
    let steps = chosen.iter().filter(|(_, marker)| marker != "output");
    let mut placeholders: BTreeSet<String> = steps.flat_map(|(listing, _)| placeholders_in(listing)).collect();
    placeholders.retain(|text| !config.settings.fill.contains_key(text));
    let (text, marked) = (with_markers(&page, &chosen), chosen.len());
    Ok(Proposal { source: page.source.clone(), text, marked, left, placeholders })
}

type Marked<'a> = (&'a Listing, String);

/// The markers that `test` lets stand, and the blocks that get none.
fn choose<'a>(
    config: &Config,
    page: &'a Page,
    test: impl Fn(&[Marked]) -> Result<(), String>,
) -> (Vec<Marked<'a>>, Vec<(usize, String)>) {
    let mut markers = Markers::new(config, page);
    let (mut chosen, mut left) = (Vec::new(), Vec::new());
    for (index, listing) in page.listings.iter().enumerate() {
        let Some(choice) = markers.choose(index) else { continue };
        let tested = choice.and_then(|marker| {
            page.refuses_directive(&listing.fence).map_or(Ok(()), Err)?;
            chosen.push((listing, marker));
            test(&chosen).inspect_err(|_| drop(chosen.pop()))
        });
        match tested {
            Ok(()) => markers.accept(index),
            Err(reason) => left.push((page.source.place(listing.fence.open.clone()).line, reason)),
        }
    }
    (chosen, left)
}

/// The real parser has the last word, so that `verify` can read whatever is written.
fn try_markers(config: &Config, page: &Page, markers: &[Marked]) -> Result<(), String> {
    let wanted = page.steps().len() + markers.iter().filter(|(_, marker)| marker != "output").count();
    match Guide::read(config, &Source::new(&page.source.path, with_markers(page, markers))) {
        Ok(guide) if guide.steps.len() == wanted => Ok(()),
        Ok(_) => Err("a comment would not be read here: put a blank line above the fence".to_owned()),
        Err(error) => Err(error.message),
    }
}

fn with_markers(page: &Page, markers: &[Marked]) -> String {
    page.with_directives(&Vec::from_iter(markers.iter().map(|(listing, marker)| (&listing.fence, marker.as_str()))))
}

fn placeholders_in(listing: &Listing) -> BTreeSet<String> {
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)\byour[-_]\w+|/path/to\b[\w/.-]*|\bproject_[0-9x]+\b|\bmy[-_]?(?:project|account|user(?:name)?)\b",
        )
        .unwrap()
    });
    let example = &listing.example;
    let options = example.headers.iter().flat_map(|header| &header.lines).flat_map(|line| &line.words);
    let starts: Vec<usize> =
        example.calls.iter().flat_map(|call| &call.words).chain(options).map(|word| word.span.start).collect();
    // Output and C have angle brackets of their own.
    let lines = listing
        .fence
        .lines
        .iter()
        .filter(|line| !example.is_transcript || starts.iter().any(|start| line.span.contains(start)));
    let lines = lines.filter(|line| !starts.is_empty() && !line.text.contains("#include"));
    let found = lines.flat_map(|line| {
        let bracketed: Vec<_> = BRACKETED.find_iter(&line.text).collect();
        let is_apart = |word: &regex::Match| !bracketed.iter().any(|other| other.range().contains(&word.start()));
        let made_up: Vec<_> = MADE_UP.find_iter(&line.text).filter(is_apart).collect();
        [bracketed, made_up].concat()
    });
    found.map(|word| word.as_str().to_owned()).collect()
}
