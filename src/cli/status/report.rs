//! What `runbook status` says of one page on one cluster.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::config::{Config, LOCAL};
use crate::health::{Audited, BlockCount, Claims, ClusterStanding, Heading, ReadPage, Run};
use crate::record::{ClaimKind, FalseClaim, GuideState};

#[derive(Serialize)]
pub struct Row {
    pub path: String,
    pub cluster: String,
    #[serde(rename = "standing", serialize_with = "by_name")]
    pub heading: Heading,
    pub as_of: Option<Timestamp>,
    /// `None` if the page is only audited on this cluster.
    #[serde(flatten)]
    pub run: Option<RunRow>,
    pub blocks: Option<BlockCount>,
    held: BTreeMap<ClaimKind, usize>,
    pub faults: Vec<FalseClaim>,
    pub review: Option<String>,
    pub owners: Vec<String>,
    #[serde(skip)]
    pub what_holds: Option<String>,
    /// Why the cluster did not answer the latest audit.
    #[serde(skip)]
    pub outage: Option<String>,
    #[serde(skip)]
    has_false_claim: bool,
}

/// What the page's steps alone have shown.
#[derive(Default, Serialize)]
pub struct RunRow {
    pub verdict: &'static str,
    stale: bool,
    pub time: Option<Timestamp>,
    flaky: bool,
    /// When the guide was last tried. That is later than `time` if the cluster was unavailable.
    pub tried: Option<Timestamp>,
    /// Why that try failed or did not run.
    pub reason: Option<String>,
    #[serde(skip)]
    is_fresh_pass: bool,
}

fn by_name<S: Serializer>(heading: &Heading, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(heading.name())
}

pub fn json(rows: &[Row]) -> String {
    let (guides, pages): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.run.is_some());
    format!("{:#}\n", serde_json::json!({"format": 1, "guides": guides, "pages": pages}))
}

impl Row {
    /// One for each cluster that has something to say, by its name. A guide with no record has one too.
    pub fn all_of(
        config: &Config,
        page: &ReadPage,
        audits: &Audited,
        owners: &[String],
        only: Option<&str>,
    ) -> Vec<Self> {
        let standing = page.standing(config, audits);
        let is_wanted = |cluster: &str| only.is_none_or(|only| only == cluster);
        let row = |cluster: &str| Self::of(&page.parsed.source.path, cluster, standing.on(cluster), owners);
        let wanted = standing.clusters.iter().filter(|cluster| is_wanted(cluster.name));
        let mut rows: Vec<Self> = wanted.map(|cluster| row(cluster.name)).collect();
        let mut likely = config.settings.primary.as_deref().into_iter().chain([LOCAL]).chain(config.cluster_names());
        if rows.iter().all(|row| row.run.is_none())
            && let Some(cluster) = likely.find(|name| is_wanted(name) && page.guide.steps_on(name).next().is_some())
        {
            let run = RunRow { verdict: Heading::Unverified.name(), stale: true, ..RunRow::default() };
            rows.retain(|row| row.cluster != cluster);
            rows.push(Self { run: Some(run), ..row(cluster) });
        }
        rows.retain(|row| row.run.is_some() || row.as_of.is_some() || !row.faults.is_empty() || row.review.is_some());
        rows.sort_by(|one, other| one.cluster.cmp(&other.cluster));
        rows
    }

    fn of(path: &str, cluster: &str, standing: Option<&ClusterStanding>, owners: &[String]) -> Self {
        let claims = standing.and_then(|standing| standing.claims.as_ref());
        Self {
            path: path.to_owned(),
            cluster: cluster.to_owned(),
            heading: standing.map_or(Heading::Unverified, |standing| standing.heading),
            as_of: standing.filter(|standing| standing.has_result()).map(|standing| standing.as_of),
            run: standing.and_then(|standing| standing.run.as_ref()).map(RunRow::of),
            blocks: standing.filter(|standing| standing.run.is_some()).map(|standing| standing.blocks),
            held: claims.map(Claims::held).unwrap_or_default(),
            faults: claims.map(|claims| claims.faults.clone()).unwrap_or_default(),
            review: claims.and_then(|claims| claims.stored.review.clone()),
            owners: owners.to_vec(),
            what_holds: claims.and_then(Claims::what_holds),
            outage: claims.and_then(|claims| Some(claims.outage?.reason.clone())),
            has_false_claim: claims.is_some_and(|claims| claims.errors().next().is_some()),
        }
    }

    /// A page that is only audited has no pass to lack.
    pub fn lacks_a_fresh_pass(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.is_fresh_pass || self.has_false_claim)
    }
}

impl RunRow {
    fn of(Run { record, standing, .. }: &Run) -> Self {
        Self {
            verdict: standing.verdict.name(),
            stale: standing.stale,
            time: Some(standing.time),
            flaky: standing.state == GuideState::Flaky,
            tried: Some(record.run.time),
            reason: record.run.reason.clone(),
            is_fresh_pass: standing.is_fresh_pass(),
        }
    }
}
