//! `runbook adopt`: the markers that would turn pages into guides. It starts no process.

mod marker;
mod naming;
mod obstacle;
mod placeholders;
mod program;
pub mod report;
mod risk;
mod tables;
mod trial;
mod walk;
mod workspace;

use std::collections::BTreeSet;

use super::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::guide::Guide;
use crate::names::last_part;
use crate::page::{Fence, Source};
use marker::{Choice, Markers};
use obstacle::Obstacle;
use tables::TableDecision;
pub use tables::{Known, known_clusters};

pub struct Proposal {
    pub source: Source,
    /// The page with its new markers.
    pub text: String,
    /// The blocks that had no marker.
    blocks: Vec<Decision>,
    tables: Vec<TableDecision>,
    /// Those in the newly marked blocks that `runbook.toml` does not fill.
    placeholders: BTreeSet<String>,
}

struct Decision {
    line: usize,
    is_shell: bool,
    marker: Option<String>,
    obstacles: Vec<Obstacle>,
}

impl Proposal {
    pub fn markers(&self) -> usize {
        self.blocks.iter().filter(|block| block.marker.is_some()).count() + self.marked_tables()
    }

    fn marked_tables(&self) -> usize {
        self.tables.iter().filter(|table| table.marker.is_ok()).count()
    }
}

pub fn propose(config: &Config, clusters: &[Known], path: &str) -> Result<Proposal> {
    let page = Page::read(config, path)?;
    page.guide.as_ref().map_err(Clone::clone)?;
    // Parsing the page again for every marker is slow, and needed only to find one that is at fault.
    let mut choices = choose(config, &page, |_| Ok(()));
    if try_markers(config, &page, &choices).is_err() {
        choices = choose(config, &page, |choices| try_markers(config, &page, choices));
    }
    let tables = tables::decide(config, clusters, &page)?;
    let mut edits = page.directive_edits(&Vec::from_iter(marked(&choices)));
    edits.extend(tables.iter().flat_map(|table| &table.marker).map(|(_, edit)| edit.clone()));
    let text = page.source.edited(edits).own_text().to_owned();
    let placeholders =
        choices.iter().filter(|(_, choice)| choice.marker.is_some()).flat_map(|(_, choice)| &choice.placeholders);
    let placeholders = placeholders.filter(|text| !placeholders::is_filled(config, text)).cloned().collect();
    let decision = |(listing, choice): Chosen| Decision {
        line: page.source.place(line_of(&page.source, listing)).line,
        is_shell: listing.example.is_shell() && choice.marker.as_deref() != Some("output"),
        marker: choice.marker,
        obstacles: choice.obstacles,
    };
    Ok(Proposal {
        source: page.source.clone(),
        text,
        blocks: choices.into_iter().map(decision).collect(),
        tables,
        placeholders,
    })
}

/// For a block in an included file, the place where the page includes it.
fn line_of(source: &Source, listing: &Listing) -> std::ops::Range<usize> {
    let at = source.anchor(listing.fence.open.start);
    at..at
}

type Chosen<'a> = (&'a Listing, Choice);

/// The choice for each block that has no marker. A marker that `test` refuses is taken back.
fn choose<'a>(config: &'a Config, page: &'a Page, test: impl Fn(&[Chosen]) -> Result<(), String>) -> Vec<Chosen<'a>> {
    let (mut markers, mut choices) = (Markers::new(config, page), Vec::new());
    for (index, listing) in page.listings.iter().enumerate() {
        let Some((choice, after)) = markers.choose(index) else { continue };
        let is_marked = choice.marker.is_some();
        choices.push((listing, choice));
        if !is_marked {
            continue;
        }
        match page.refuses_directive(&listing.fence).map_or_else(|| test(&choices), |reason| Err(reason.to_owned())) {
            Ok(()) => markers = after,
            Err(reason) => {
                choices.last_mut().into_iter().for_each(|last| last.1 = Choice::left([Obstacle::Other(reason.clone())]))
            }
        }
    }
    // Writing a file proves nothing, unless a step then uses it.
    for (_, choice) in &mut choices {
        let name = choice.marker.as_deref().and_then(|marker| marker.strip_prefix("file "));
        if name.is_some_and(|name| !markers.workspace.used.iter().any(|path| last_part(path) == name)) {
            *choice = Choice::left([Obstacle::other("no step that can pass uses this file")]);
        }
    }
    choices
}

fn marked<'a>(choices: &'a [Chosen]) -> impl Iterator<Item = (&'a Fence, &'a str)> {
    choices.iter().filter_map(|(listing, choice)| Some((&listing.fence, choice.marker.as_deref()?)))
}

/// The real parser has the last word, so that `verify` can read whatever is written.
fn try_markers(config: &Config, page: &Page, choices: &[Chosen]) -> Result<(), String> {
    let new = marked(choices).filter(|(_, marker)| *marker != "output").count();
    if marked(choices).next().is_none() {
        return Ok(());
    }
    match Guide::read(config, &Source::new(&page.source.path, with_markers(page, choices))) {
        Ok(guide) if guide.steps.len() == page.steps().len() + new => Ok(()),
        Ok(_) => Err("a comment would not be read here: put a blank line above the fence".to_owned()),
        Err(error) => Err(error.message),
    }
}

fn with_markers(page: &Page, choices: &[Chosen]) -> String {
    page.with_directives(&Vec::from_iter(marked(choices)))
}
