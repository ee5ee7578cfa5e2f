//! Where a page stands on all its clusters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::across::Proof;
use super::blocks::Blocks;
use super::claims::{Audited, Claims};
use super::cluster::{ClusterStanding, Run};
use super::heading::Heading;
use crate::config::Config;
use crate::guide::Guide;
use crate::page::{Block, Parsed, Source};
use crate::record::{Record, State, Verdict};

/// A page as it reads today.
#[derive(Clone, Copy)]
pub struct Today<'p> {
    pub source: &'p Source,
    /// They may be left out if the page has no step.
    pub blocks: &'p [Block],
    pub guide: &'p Guide,
    /// It may be left out if no audit has the page.
    pub digest: &'p str,
}

impl<'p> Today<'p> {
    pub fn of(page: &'p Parsed, guide: &'p Guide) -> Self {
        Self { source: &page.source, blocks: &page.blocks, guide, digest: &page.digest }
    }
}

#[derive(Default)]
pub struct PageStanding<'a> {
    /// The one to show first comes first.
    pub clusters: Vec<ClusterStanding<'a>>,
    /// There is none while a cluster objects.
    pub across: Option<Proof<'a>>,
}

impl<'a> PageStanding<'a> {
    /// Results from before `oldest` are stale.
    pub fn of(
        config: &Config,
        page: Today,
        records: &'a [Record],
        audits: &'a Audited,
        oldest: Option<Timestamp>,
    ) -> Self {
        let guide = page.guide;
        let mut results: BTreeMap<&str, (Option<Run>, Option<Claims>)> = BTreeMap::new();
        for record in records.iter().filter(|record| guide.steps_on(&record.cluster).next().is_some()) {
            results.entry(&record.cluster).or_default().0 = Some(Run::of(guide, record, oldest));
        }
        for claims in audits.all().iter().filter_map(|audit| Claims::of(audit, page.source, page.digest, oldest)) {
            let cluster = claims.cluster;
            results.entry(cluster).or_default().1 = Some(claims);
        }

        let runs = || results.values().filter_map(|(run, _)| run.as_ref());
        let blocks = runs().next().map(|_| Blocks::of(page.source, page.blocks, guide));
        let has_passed_somewhere =
            |number| runs().any(|run| !config.is_trial(&run.record.cluster) && run.has_passed(number));
        let passed_somewhere: Vec<bool> = (0..guide.steps.len()).map(has_passed_somewhere).collect();
        let on_cluster = |(name, (run, claims)): (&'a str, (Option<Run<'a>>, Option<Claims<'a>>))| {
            // Another cluster's step is no block of this one's readers, but someone must have run it.
            let count = run.as_ref().zip(blocks.as_ref()).map(|(run, blocks)| {
                blocks.count(|step| run.has_passed(step), |step| run.steps[step].is_none() && passed_somewhere[step])
            });
            ClusterStanding::new(name, run, claims, count.unwrap_or_default())
        };
        let mut clusters: Vec<ClusterStanding> = results.into_iter().map(on_cluster).collect();

        // A typo must not clear a failure.
        for record in records.iter().filter(|_| guide.is_unreadable) {
            clusters.retain(|cluster| cluster.name != record.cluster);
            clusters.push(ClusterStanding::of_unreadable_guide(record));
        }

        let has_named = clusters.iter().any(|cluster| cluster.has_result() && !config.is_trial(cluster.name));
        clusters.iter_mut().for_each(|cluster| cluster.is_trial = has_named && config.is_trial(cluster.name));
        clusters.sort_by_key(|cluster| rank(config, cluster));
        let mut standing = Self { clusters, across: None };
        if standing.objecting().is_empty() {
            standing.across = blocks.and_then(|blocks| Proof::of(&standing.clusters, guide.steps.len(), &blocks));
        }
        standing
    }

    pub fn on(&self, cluster: &str) -> Option<&ClusterStanding<'a>> {
        self.clusters.iter().find(|standing| standing.name == cluster)
    }

    /// The clusters that readers may pick.
    pub fn shown(&self) -> impl Iterator<Item = &ClusterStanding<'a>> + Clone {
        self.clusters.iter().filter(|cluster| cluster.has_result())
    }

    /// The clusters whose results count for the page as a whole.
    pub fn named(&self) -> impl Iterator<Item = &ClusterStanding<'a>> + Clone {
        self.shown().filter(|cluster| !cluster.is_trial)
    }

    /// The clusters that speak against the page, whatever the others say: those on which it fails, then those on which
    /// a claim is false, and then those on which it last gave other output than it shows.
    pub fn objecting(&self) -> Vec<&ClusterStanding<'a>> {
        let weight = |cluster: &ClusterStanding| match cluster.heading {
            Heading::Failed => Some(0),
            Heading::OutOfDate => Some(1),
            _ => cluster.steps().any(|(_, step)| step.has_drifted()).then_some(2),
        };
        let mut objecting: Vec<_> = self.named().filter(|cluster| weight(cluster).is_some()).collect();
        objecting.sort_by_key(|cluster| weight(cluster));
        objecting
    }

    /// What the page says first: its heading, the clusters that it is about, and when it was found.
    pub fn overall(&self) -> Option<(Heading, Vec<&'a str>, Timestamp)> {
        if let Some(proof) = &self.across {
            return Some((proof.heading, proof.clusters.clone(), proof.as_of));
        }
        let first = self.objecting().into_iter().chain(self.shown()).next()?;
        Some((first.heading, vec![first.name], first.as_of))
    }
}

/// First comes the primary cluster, or else the one that says most about today's page, or else the latest.
fn rank(config: &Config, cluster: &ClusterStanding) -> impl Ord + use<> {
    let is_known =
        |state| matches!(state, State::Current(verdict) if ![Verdict::Skip, Verdict::Unavailable].contains(&verdict));
    let unknown = cluster.steps().filter(|(_, step)| !is_known(step.state)).count();
    let is_primary = config.settings.primary.as_deref() == Some(cluster.name);
    let latest = Reverse(cluster.run.as_ref().map(|run| run.record.run.time));
    let is_checked = cluster.heading == Heading::Checked;
    (!cluster.has_result(), cluster.is_trial, !is_primary, cluster.run.is_none(), unknown, latest, !is_checked)
}
