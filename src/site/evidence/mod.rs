//! What records prove, put on the site: steps, a guide's summary, downloads, badges and the status page.
//!
//! Nothing here judges. Every claim is one of [`Record::standing`]'s, put into words.

mod badge;
mod claim;
mod details;
mod downloads;
mod markup;
mod status;
mod step;
mod summary;

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Site;
use super::page::Page;
use crate::diagnostic::Diagnostic;
use crate::guide::{Guide, Step, syntax};
use crate::markdown::{Block, Listing};
use crate::record::{GuideStanding, Record, Standing, State, Store, Verdict};
use crate::render::escaped;
pub use downloads::attachment_paths;

/// A guide as it stands on one cluster.
struct ClusterView<'a> {
    record: &'a Record,
    standing: GuideStanding<'a>,
    /// One for each of the guide's steps. `None` if it does not exist on this cluster.
    steps: Vec<Option<Standing<'a>>>,
}

/// What one step shows to a reader who has picked one cluster.
struct Panel<'a> {
    /// The attributes by which the theme shows it for that cluster alone.
    selector: String,
    /// The record that `standing` is from. For a step that belongs to another cluster, it is that one's.
    record: Option<&'a Record>,
    standing: Standing<'a>,
}

enum Role {
    Step(usize),
    /// An `output` fence right below its step, which shows the output itself.
    AttachedOutput,
    /// An `output` fence with prose before it.
    DetachedOutput(usize),
}

pub struct GuideView<'a> {
    site: &'a Site,
    page: &'a Page,
    guide: &'a Guide,
    /// The one to show first comes first.
    clusters: Vec<ClusterView<'a>>,
    /// By where each fence starts.
    roles: HashMap<usize, Role>,
    /// For each step, the path in the site of the file that it writes.
    files: Vec<Option<String>>,
}

impl Site {
    pub(super) fn records(&self, guide: &Guide) -> (Vec<Record>, Vec<Diagnostic>) {
        if guide.steps.is_empty() { Default::default() } else { Store::new(&self.config.root).records(&guide.path) }
    }
}

impl<'a> GuideView<'a> {
    pub fn new(site: &'a Site, page: &'a Page, guide: &'a Guide, records: &'a [Record], blocks: &[Block]) -> Self {
        let has_steps = |record: &&Record| guide.steps_on(&record.cluster).next().is_some();
        let mut clusters: Vec<_> =
            records.iter().filter(has_steps).map(|record| ClusterView::new(site, guide, record)).collect();
        // The primary cluster; or else the one that says most about today's page; or else the latest.
        clusters.sort_by_key(|view| {
            let unknown = |step: &&Standing| !matches!(step.state, State::Current(verdict) if ![Verdict::Skip, Verdict::Unavailable].contains(&verdict));
            let is_primary = site.config.settings.primary.as_ref() == Some(&view.record.cluster);
            (!is_primary, view.standing.steps.iter().filter(unknown).count(), Reverse(view.record.run.time))
        });
        Self { site, page, guide, clusters, roles: roles(guide, blocks), files: downloads::file_paths(page, guide) }
    }

    /// Writes a step or its output, if that is what `listing` is.
    pub fn write_fence(&self, listing: &Listing, html: &mut String) -> bool {
        match self.roles.get(&listing.fence.open.start) {
            Some(&Role::Step(number)) => self.write_step(number, listing, html),
            Some(&Role::DetachedOutput(number)) => self.write_detached_output(number, html),
            Some(Role::AttachedOutput) => {}
            None => return false,
        }
        true
    }

    fn has_detached_output(&self, step: &Step) -> bool {
        step.output
            .as_ref()
            .is_some_and(|fence| matches!(self.roles.get(&fence.open.start), Some(Role::DetachedOutput(_))))
    }

    /// At least one, and the first is the one on show.
    fn panels(&self, number: usize) -> Vec<Panel<'a>> {
        let unverified = Standing { state: State::Unverified, record: None };
        let panel = |(place, view): (usize, &ClusterView<'a>)| {
            let found =
                [view].into_iter().chain(&self.clusters).find_map(|view| Some((view.record, view.steps[number]?)));
            Panel {
                selector: view.selector(place),
                record: found.map(|(record, _)| record),
                standing: found.map_or(unverified, |(_, standing)| standing),
            }
        };
        if self.clusters.is_empty() {
            return vec![Panel { selector: " data-cluster=\"\"".to_owned(), record: None, standing: unverified }];
        }
        self.clusters.iter().enumerate().map(panel).collect()
    }

    /// Those that the steps fill, and those that they would need filled.
    pub fn placeholders(&self) -> Vec<String> {
        let mut names = Vec::new();
        for step in &self.guide.steps {
            names.extend(step.options.fills.iter().map(|(name, _)| name.clone()));
            for command in step
                .commands()
                .iter()
                .filter(|command| command.text.contains('<') && command.prompt.of_program().is_none())
            {
                names.extend(
                    syntax::Line::scan(&command.text)
                        .placeholders
                        .into_iter()
                        .map(|span| command.text[span].to_owned()),
                );
            }
        }
        let steps = self.clusters.iter().flat_map(|view| &view.record.steps);
        names.extend(steps.filter_map(|step| step.evidence.as_ref()).flat_map(|evidence| evidence.filled.clone()));
        names
    }
}

impl<'a> ClusterView<'a> {
    fn new(site: &Site, guide: &Guide, record: &'a Record) -> Self {
        let standing = record.standing(guide.hashes_on(&record.cluster), site.config.oldest_fresh());
        let mut existing = standing.steps.iter().copied();
        let steps =
            guide.steps.iter().map(|step| step.exists_on(&record.cluster).then(|| existing.next()).flatten()).collect();
        Self { record, standing, steps }
    }

    fn selector(&self, place: usize) -> String {
        format!(" data-cluster=\"{}\"{}", escaped(&self.record.cluster), if place > 0 { " hidden" } else { "" })
    }
}

fn roles(guide: &Guide, blocks: &[Block]) -> HashMap<usize, Role> {
    let seen: Vec<&Block> = blocks.iter().filter(|block| !matches!(block, Block::Comment { .. })).collect();
    let next_fence: HashMap<usize, usize> = seen
        .windows(2)
        .filter_map(|pair| match pair {
            [Block::Fence(first), Block::Fence(second)] => Some((first.open.start, second.open.start)),
            _ => None,
        })
        .collect();
    let mut roles = HashMap::new();
    for (number, step) in guide.steps.iter().enumerate() {
        roles.insert(step.fence.open.start, Role::Step(number));
        if let Some(output) = &step.output {
            let is_attached = next_fence.get(&step.fence.open.start) == Some(&output.open.start);
            roles.insert(
                output.open.start,
                if is_attached { Role::AttachedOutput } else { Role::DetachedOutput(number) },
            );
        }
    }
    roles
}
