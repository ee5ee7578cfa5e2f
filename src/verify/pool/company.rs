//! Runs pieces of guides beside each other, for a caller that has its own threads and finds more work as it goes.

use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use super::{Spread, pieces};
use crate::verify::run::{join, run_parts};
use crate::verify::slots::Slots;
use crate::verify::{Access, GuideRun, Plan, Progress, StepOutcome};

pub struct Company<'a> {
    access: &'a Access<'a>,
    spread: Spread,
    slots: Slots,
    /// A piece that must run alone writes, and any other reads.
    turns: RwLock<()>,
}

/// Some parts of a guide, and whether they share something outside their homes.
pub struct Parts(Range<usize>, bool);

impl<'a> Company<'a> {
    pub fn new(access: &'a Access) -> Self {
        let spread = Spread::new(access, None, false, Vec::new());
        access.listings.expect_company();
        Self { access, slots: Slots::new(spread.busy), spread, turns: RwLock::default() }
    }

    /// How many threads may call [`Self::run`].
    pub fn at_once(&self) -> usize {
        self.spread.at_once
    }

    pub fn divide(&self, plan: &Plan) -> Vec<Parts> {
        let pieces = pieces::of(self.access, std::slice::from_ref(plan), &self.spread);
        pieces.into_iter().map(|piece| Parts(piece.parts, !piece.shares.is_empty())).collect()
    }

    /// Keeps no record.
    pub fn run(&self, plan: &Plan, Parts(parts, shares): &Parts, progress: &dyn Progress) -> GuideRun {
        let run = || {
            let slot = self.slots.slot();
            slot.hold();
            join(plan, vec![run_parts(self.access, plan, parts.clone(), &slot, progress)])
        };
        let beside_others = (!shares).then(|| {
            let _turn = self.turns.read().unwrap_or_else(PoisonError::into_inner);
            run()
        });
        beside_others.filter(|ran| !ran.steps.iter().any(StepOutcome::met_job_limit)).unwrap_or_else(|| {
            let _turn = self.turns.write().unwrap_or_else(PoisonError::into_inner);
            run()
        })
    }
}
