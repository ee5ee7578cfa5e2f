//! A guide together with its records, ready to be shown.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::guide::{Guide, Step};
use crate::page::Block;
use crate::record::{Evidence, GuideStanding, Record, Standing, State, Store, Verdict};
use crate::render::escaped;
use crate::site::page::Page;

pub struct GuideView<'a> {
    pub(super) config: &'a Config,
    pub(super) page: &'a Page,
    pub(super) guide: &'a Guide,
    /// The one to show first comes first.
    pub(super) clusters: Vec<ClusterView<'a>>,
    /// By where each fence starts.
    pub(super) roles: HashMap<usize, Role>,
    /// For each step, the path in the site of the file that it writes.
    pub(super) files: OnceCell<Vec<Option<String>>>,
    /// The numbers of the steps that the site's builder leaves out of the page. No download has them.
    pub(super) hidden: &'a [usize],
}

/// A guide as it stands on one cluster.
pub(super) struct ClusterView<'a> {
    pub record: &'a Record,
    pub standing: GuideStanding<'a>,
    /// One for each of the guide's steps. `None` if the step does not exist on this cluster.
    pub steps: Vec<Option<Standing<'a>>>,
    /// It is someone's trial on `local`, beside the runs on real clusters. It is shown only to a reader who picks it.
    pub is_trial: bool,
}

/// What one step shows to a reader who has picked one cluster.
pub(super) struct Panel<'a> {
    /// The attributes by which the theme shows it for that cluster alone.
    pub selector: String,
    /// The record that `standing` is from. For a step that belongs to another cluster, it is that one's.
    pub record: Option<&'a Record>,
    pub standing: Standing<'a>,
    /// For a step that did not run here, its panel for a cluster on which it passed.
    pub passed_elsewhere: Option<Box<Self>>,
}

pub(super) enum Role {
    Step(usize),
    /// An `output` fence right below its step, which shows the output itself.
    AttachedOutput,
    /// An `output` fence with prose before it.
    DetachedOutput(usize),
}

/// A guide's records, and a warning for each that cannot be used.
pub fn records(config: &Config, guide: &Guide) -> (Vec<Record>, Vec<Diagnostic>) {
    if guide.steps.is_empty() {
        Default::default()
    } else {
        Store::new(&config.root).records(&guide.path, |hash| guide.shown_output(hash))
    }
}

impl<'a> GuideView<'a> {
    pub fn new(config: &'a Config, page: &'a Page, guide: &'a Guide, records: &'a [Record], blocks: &[Block]) -> Self {
        let records = || records.iter().filter(|record| guide.steps_on(&record.cluster).next().is_some());
        let has_named = records().any(|record| !config.is_trial(&record.cluster));
        let mut clusters: Vec<_> = records().map(|record| ClusterView::new(config, guide, record, has_named)).collect();
        // First comes the primary cluster, or else the one that says most about today's page, or else the latest.
        clusters.sort_by_key(|view| {
            let is_known = |step: &&Standing| {
                matches!(step.state, State::Current(verdict) if ![Verdict::Skip, Verdict::Unavailable].contains(&verdict))
            };
            let is_primary = config.settings.primary.as_ref() == Some(&view.record.cluster);
            let unknown = view.standing.steps.len() - view.standing.steps.iter().filter(is_known).count();
            (view.is_trial, !is_primary, unknown, Reverse(view.record.run.time))
        });
        Self { config, page, guide, clusters, roles: roles(guide, blocks), files: OnceCell::new(), hidden: &[] }
    }

    /// The clusters whose results count for the guide as a whole.
    pub(super) fn named(&self) -> impl Iterator<Item = &ClusterView<'a>> + Clone {
        self.clusters.iter().filter(|view| !view.is_trial)
    }

    pub(super) fn has_detached_output(&self, step: &Step) -> bool {
        let role = step.output.as_ref().and_then(|fence| self.roles.get(&fence.open.start));
        matches!(role, Some(Role::DetachedOutput(_)))
    }

    /// There is at least one, and the first is the one on show.
    pub(super) fn panels(&self, number: usize) -> Vec<Panel<'a>> {
        let unverified = Standing { state: State::Unverified, record: None };
        let panel = |(place, view): (usize, &ClusterView<'a>)| {
            let found =
                [view].into_iter().chain(self.named()).find_map(|view| Some((view.record, view.steps[number]?)));
            let (record, standing) =
                (found.map(|(record, _)| record), found.map_or(unverified, |(_, standing)| standing));
            let did_not_run =
                matches!(standing.state, State::Current(Verdict::Skip | Verdict::Unavailable) | State::Unverified);
            let passed_elsewhere = self.passed_somewhere(number).filter(|_| did_not_run).map(Box::new);
            Panel { selector: view.selector(place), record, standing, passed_elsewhere }
        };
        if self.clusters.is_empty() {
            let selector = " data-cluster=\"\"".to_owned();
            return vec![Panel { selector, record: None, standing: unverified, passed_elsewhere: None }];
        }
        self.clusters.iter().enumerate().map(panel).collect()
    }

    fn passed_somewhere(&self, number: usize) -> Option<Panel<'a>> {
        self.named().find_map(|view| {
            let standing = view.steps[number].filter(|step| step.current(Verdict::Pass).is_some())?;
            Some(Panel { selector: String::new(), record: Some(view.record), standing, passed_elsewhere: None })
        })
    }
}

impl<'a> ClusterView<'a> {
    fn new(config: &Config, guide: &Guide, record: &'a Record, has_named: bool) -> Self {
        let standing = record.standing(guide.hashes_on(&record.cluster), config.oldest_fresh());
        let mut existing = standing.steps.iter().copied();
        let steps =
            guide.steps.iter().map(|step| step.exists_on(&record.cluster).then(|| existing.next()).flatten()).collect();
        Self { record, standing, steps, is_trial: has_named && config.is_trial(&record.cluster) }
    }

    pub fn selector(&self, place: usize) -> String {
        format!(" data-cluster=\"{}\"{}", escaped(&self.record.cluster), if place > 0 { " hidden" } else { "" })
    }
}

impl<'a> Panel<'a> {
    pub fn evidence(&self) -> Option<&'a Evidence> {
        self.standing.record?.evidence.as_ref()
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
