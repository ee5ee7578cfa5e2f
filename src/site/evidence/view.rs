//! A page together with its standing, ready to be shown.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::config::{Config, Headings};
use crate::guide::{Form, Guide, Step};
use crate::health::{ClusterStanding, PageStanding, Run};
use crate::page::Block;
use crate::record::{Evidence, Record, Standing, State, Verdict};
use crate::render::escaped;
use crate::site::page::Page;

pub struct PageView<'a> {
    pub(super) config: &'a Config,
    pub(super) page: &'a Page,
    /// It may have no steps.
    pub(super) guide: &'a Guide,
    pub standing: PageStanding<'a>,
    /// By where each fence starts.
    pub(super) roles: HashMap<usize, Role>,
    /// For each step, the path in the site of the file that it writes.
    pub(super) files: OnceCell<Vec<Option<String>>>,
    /// The numbers of the steps that the site's builder leaves out of the page. No download has them.
    pub(super) hidden: &'a [usize],
    /// The route of the status page.
    pub(super) status: Option<&'a str>,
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

impl<'a> PageView<'a> {
    pub fn new(
        config: &'a Config,
        page: &'a Page,
        guide: &'a Guide,
        standing: PageStanding<'a>,
        blocks: &[Block],
        status: Option<&'a str>,
    ) -> Self {
        Self { config, page, guide, standing, roles: roles(guide, blocks), files: OnceCell::new(), hidden: &[], status }
    }

    /// Whether the settings let readers of this page see what an audit found.
    pub(super) fn shows_claims(&self) -> bool {
        self.config.settings.audit.headings == Headings::All
            || !self.guide.steps.is_empty()
            || self.guide.is_unreadable
            || !self.guide.skipped.is_empty()
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Run<'a>> {
        self.standing.shown().filter_map(|cluster| cluster.run.as_ref())
    }

    pub(super) fn has_detached_output(&self, step: &Step) -> bool {
        let role = step.output.as_ref().and_then(|fence| self.roles.get(&fence.open.start));
        matches!(role, Some(Role::DetachedOutput(_)))
    }

    /// There is at least one, and the first is the one on show.
    pub(super) fn panels(&self, number: usize) -> Vec<Panel<'a>> {
        let unverified = Standing { state: State::Unverified, record: None };
        let panel = |(place, cluster): (usize, &ClusterStanding<'a>)| {
            let found = [cluster].into_iter().chain(self.standing.named()).find_map(|on| recorded(on, number));
            let (record, standing) =
                (found.map(|(record, _)| record), found.map_or(unverified, |(_, standing)| standing));
            let did_not_run =
                matches!(standing.state, State::Current(Verdict::Skip | Verdict::Unavailable) | State::Unverified);
            let passed_elsewhere = self.passed_somewhere(number).filter(|_| did_not_run).map(Box::new);
            Panel { selector: selector(cluster, place), record, standing, passed_elsewhere }
        };
        if self.standing.shown().next().is_none() {
            let selector = " data-cluster=\"\"".to_owned();
            return vec![Panel { selector, record: None, standing: unverified, passed_elsewhere: None }];
        }
        self.standing.shown().enumerate().map(panel).collect()
    }

    fn passed_somewhere(&self, number: usize) -> Option<Panel<'a>> {
        let mut results = self.standing.named().filter_map(|cluster| recorded(cluster, number));
        let (record, standing) = results.find(|(_, step)| step.current(Verdict::Pass).is_some())?;
        Some(Panel { selector: String::new(), record: Some(record), standing, passed_elsewhere: None })
    }
}

/// What readers see of a fact's words.
pub(super) fn fact_words(step: &Step) -> Option<String> {
    let target = step.targets.first()?;
    if let Form::Words(words, _) = &target.form { Some(target.below.plain(words)) } else { None }
}

fn recorded<'a>(cluster: &ClusterStanding<'a>, number: usize) -> Option<(&'a Record, Standing<'a>)> {
    Some((cluster.run.as_ref()?.record, cluster.step(number)?))
}

/// The attributes by which the theme shows an element for one cluster alone. The cluster at `place` 0 is on show.
pub(super) fn selector(cluster: &ClusterStanding, place: usize) -> String {
    format!(" data-cluster=\"{}\"{}", escaped(cluster.name), if place > 0 { " hidden" } else { "" })
}

impl<'a> Panel<'a> {
    /// Whether the step's output stands on the page. If not, it is in the details of its verdict.
    pub fn shows_output(&self, step: &Step) -> bool {
        step.shows_text() || step.has_block() && self.standing.has_failed()
    }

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
    for (number, step) in guide.steps.iter().enumerate().filter(|(_, step)| step.has_block()) {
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
