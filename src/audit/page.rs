//! A page as `check`, `audit` and `adopt` see it: its fences, and where each of them stands.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, Range};

use super::example::Example;
use super::finding::{Code, Finding};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Guide, Step};
use crate::page::{Block, Fence, Parsed, Source};
use crate::scheduler::Objection;

pub struct Page {
    parsed: Parsed,
    pub guide: Result<Guide>,
    pub listings: Vec<Listing>,
    /// The titles in each set of tabs.
    pub tab_sets: Vec<Vec<String>>,
}

pub struct Listing {
    pub fence: Fence,
    pub example: Example,
    /// The tabs that hold it, the outermost first.
    pub tabs: Vec<Tab>,
    /// It is marked as a step's output.
    pub is_output: bool,
    /// Its index among the guide's steps, if it is one.
    step: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tab {
    pub set: usize,
    pub index: usize,
}

impl Deref for Page {
    type Target = Parsed;

    fn deref(&self) -> &Parsed {
        &self.parsed
    }
}

impl Page {
    pub fn read(config: &Config, path: &str) -> Result<Self> {
        let parsed = Parsed::read(config, path)?;
        let guide = Guide::parse(config, &parsed.source, &parsed.blocks);
        let steps = guide.as_ref().map_or(&[][..], |guide| &guide.steps);
        let by_fence: HashMap<_, usize> = steps.iter().map(|step| &step.fence.open).zip(0..).collect();
        let outputs: HashSet<_> = steps.iter().filter_map(|step| Some(&step.output.as_ref()?.open)).collect();
        let (mut listings, mut tab_sets) = (Vec::new(), Vec::<Vec<String>>::new());
        let (mut tabs, mut just_ended) = (Vec::new(), None::<Tab>);
        for block in &parsed.blocks {
            let ended = just_ended.take();
            match block {
                Block::TabStart { title } => {
                    let set = ended.map_or(tab_sets.len(), |tab| tab.set);
                    tab_sets.resize_with(tab_sets.len().max(set + 1), Vec::new);
                    tabs.push(Tab { set, index: tab_sets[set].len() });
                    tab_sets[set].push(title.clone());
                }
                Block::TabEnd => just_ended = tabs.pop(),
                Block::Fence(fence) => {
                    listings.push(Listing {
                        fence: fence.clone(),
                        example: Example::read(&parsed.source, fence),
                        tabs: tabs.clone(),
                        is_output: outputs.contains(&fence.open),
                        step: by_fence.get(&fence.open).copied(),
                    });
                }
                _ => {}
            }
        }
        Ok(Self { parsed, guide, listings, tab_sets })
    }

    /// Why the page at `path` could not be read, as a finding in that file.
    pub fn unreadable(path: &str, error: Diagnostic) -> Finding {
        Code::BadPage.of(if error.place.is_some() { error } else { error.at(Source::new(path, "").place(0..0)) })
    }

    pub fn steps(&self) -> &[Step] {
        self.guide.as_ref().map_or(&[], |guide| &guide.steps)
    }

    pub fn step_of(&self, listing: &Listing) -> Option<&Step> {
        self.steps().get(listing.step?)
    }

    /// All but the fences that are marked as output.
    pub fn code(&self) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(|listing| !listing.is_output)
    }

    pub fn finding_of(&self, objection: Objection) -> Finding {
        self.finding(objection.mistake.into(), &objection.word.span, objection.diagnostic)
    }

    pub fn finding(&self, code: Code, span: &Range<usize>, diagnostic: Diagnostic) -> Finding {
        code.of(diagnostic.at(self.source.place(span.clone())))
    }
}

impl Listing {
    /// A reader follows one of the two, since they are in different tabs of a set.
    pub fn is_alternative_to(&self, other: &Self) -> bool {
        self.tabs.iter().any(|own| other.tabs.iter().any(|theirs| own.set == theirs.set && own.index != theirs.index))
    }
}
