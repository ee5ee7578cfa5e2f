//! Where a page stands on one cluster.

use jiff::Timestamp;

use super::blocks::BlockCount;
use super::claims::Claims;
use super::heading::Heading;
use crate::guide::{Guide, Step};
use crate::record::{FalseClaim, GuideStanding, GuideState, GuideVerdict, Record, Standing, StepRecord, Verdict};

pub struct ClusterStanding<'a> {
    pub name: &'a str,
    pub heading: Heading,
    /// When that was found. Of several results, the oldest counts.
    pub as_of: Timestamp,
    pub run: Option<Run<'a>>,
    pub claims: Option<Claims<'a>>,
    /// They are counted only where there is a run.
    pub blocks: BlockCount,
    /// It is someone's trial on `local`, beside the results from real clusters. It says nothing about the whole page.
    pub is_trial: bool,
    /// The step that failed at the last run of a guide which can no longer be read.
    pub last_failure: Option<&'a StepRecord>,
}

/// A guide's record, held against the guide as it reads today.
pub struct Run<'a> {
    pub record: &'a Record,
    pub standing: GuideStanding<'a>,
    /// One for each of the guide's steps. `None` if the step does not exist on this cluster.
    pub steps: Vec<Option<Standing<'a>>>,
    /// A step has passed that is no block that ran: a job that was only tried, a table or a fact.
    pub(super) has_checked: bool,
}

impl<'a> Run<'a> {
    pub(super) fn of(guide: &Guide, record: &'a Record, oldest: Option<Timestamp>) -> Self {
        let standing = record.standing(guide.hashes_on(&record.cluster), oldest);
        let mut existing = standing.steps.iter().copied();
        let steps: Vec<_> =
            guide.steps.iter().map(|step| step.exists_on(&record.cluster).then(|| existing.next()).flatten()).collect();
        let is_check = |(step, standing): (&Step, &Option<Standing>)| {
            standing.is_some_and(|it| it.was_only_tried() || !step.has_block() && it.current(Verdict::Pass).is_some())
        };
        Self { record, standing, has_checked: guide.steps.iter().zip(&steps).any(is_check), steps }
    }

    pub(super) fn has_passed(&self, number: usize) -> bool {
        self.steps[number].is_some_and(|step| step.current(Verdict::Pass).is_some())
    }
}

impl<'a> ClusterStanding<'a> {
    pub(super) fn new(name: &'a str, run: Option<Run<'a>>, claims: Option<Claims<'a>>, blocks: BlockCount) -> Self {
        let (heading, as_of) = heading(run.as_ref(), claims.as_ref(), blocks);
        Self { name, heading, as_of, run, claims, blocks, is_trial: false, last_failure: None }
    }

    pub(super) fn of_unreadable_guide(record: &'a Record) -> Self {
        let last_failure = record.steps.iter().find(|step| step.verdict == Verdict::Fail);
        let (heading, as_of) =
            last_failure.map_or((Heading::Stale, record.run.time), |step| (Heading::Failed, step.time));
        Self { heading, as_of, last_failure, ..Self::new(&record.cluster, None, None, BlockCount::default()) }
    }

    /// `None` if the step does not exist here, or if the guide has no run here.
    pub fn step(&self, number: usize) -> Option<Standing<'a>> {
        self.run.as_ref()?.steps[number]
    }

    /// The steps that exist here, each with its number.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Standing<'a>)> + Clone {
        let steps = self.run.iter().flat_map(|run| run.steps.iter().enumerate());
        steps.filter_map(|(number, step)| Some((number, (*step)?)))
    }

    /// The false claims that readers see.
    pub fn errors(&self) -> impl Iterator<Item = &FalseClaim> {
        self.claims.iter().flat_map(Claims::errors)
    }

    /// If this is false, the cluster has at most warnings for staff.
    pub fn has_result(&self) -> bool {
        self.run.is_some() || self.heading != Heading::Unverified
    }
}

/// A failed step comes first, then a false claim, then the rest of what the run found, and last the claims that hold.
fn heading(run: Option<&Run>, claims: Option<&Claims>, blocks: BlockCount) -> (Heading, Timestamp) {
    let of_run = run.map(|run| (heading_of_run(run, blocks), run.standing.as_of));
    let of_claims = claims.map(heading_of_claims);
    match (of_run, of_claims) {
        (Some(failed @ (Heading::Failed, _)), _) => failed,
        (_, Some(out_of_date @ (Heading::OutOfDate, _))) => out_of_date,
        (Some((Heading::Checked | Heading::Skipped | Heading::Unverified, ran)), Some((Heading::Checked, judged))) => {
            (Heading::Checked, ran.min(judged))
        }
        _ => of_run.or(of_claims).unwrap_or((Heading::Unverified, Timestamp::default())),
    }
}

fn heading_of_run(run: &Run, blocks: BlockCount) -> Heading {
    match run.standing.state {
        GuideState::Current(GuideVerdict::Fail) => Heading::Failed,
        GuideState::Current(GuideVerdict::Unavailable) => Heading::Unavailable,
        GuideState::Current(GuideVerdict::Drift) => Heading::Drifted,
        GuideState::Current(GuideVerdict::Skip) => Heading::Skipped,
        GuideState::Stale => Heading::Stale,
        GuideState::Flaky => Heading::Flaky,
        GuideState::Current(verdict @ (GuideVerdict::Pass | GuideVerdict::Partial)) => {
            match heading_of_passes(blocks, run.has_checked) {
                Heading::Verified if verdict == GuideVerdict::Partial => Heading::PartlyVerified,
                heading => heading,
            }
        }
    }
}

/// For steps that have passed.
pub(super) fn heading_of_passes(blocks: BlockCount, has_checked: bool) -> Heading {
    match blocks.ran {
        0 if has_checked => Heading::Checked,
        0 => Heading::Unverified,
        _ if blocks.is_whole() => Heading::Verified,
        _ => Heading::PartlyVerified,
    }
}

fn heading_of_claims(claims: &Claims) -> (Heading, Timestamp) {
    let heading = match claims.outage {
        _ if claims.errors().next().is_some() => Heading::OutOfDate,
        _ if !claims.has_judged() => Heading::Unverified,
        Some(outage) => return (Heading::Unanswered, outage.latest),
        None if claims.is_stale => Heading::Stale,
        None => Heading::Checked,
    };
    (heading, claims.time)
}
