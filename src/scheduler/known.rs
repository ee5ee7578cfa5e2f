//! The one list of the schedulers that runbook supports.

use super::interface::request::Syntax;
use super::interface::{Account, Family, Kind, Scheduler, Words};
use super::{pbs, slurm};

/// Detection tries them in this order. A job script without options is taken to be for the first one.
pub const KNOWN: [&Family; 2] = [&slurm::FAMILY, &pbs::FAMILY];

/// Collects one field of each family. `array::map` cannot be used in a constant.
macro_rules! each {
    ($field:ident) => {{
        let (mut all, mut index) = ([KNOWN[0].$field; KNOWN.len()], 1);
        while index < KNOWN.len() {
            all[index] = KNOWN[index].$field;
            index += 1;
        }
        all
    }};
}

pub const WORDS: [&Words; KNOWN.len()] = each!(words);
pub const ACCOUNTS: [&Account; KNOWN.len()] = each!(account);
pub const SYNTAXES: [&dyn Syntax; KNOWN.len()] = each!(syntax);

pub fn schedulers() -> impl Iterator<Item = &'static dyn Scheduler> {
    KNOWN.into_iter().flat_map(|family| family.schedulers).copied()
}

impl Kind {
    /// Returns `None` for `scheduler = "none"`.
    pub fn scheduler(self) -> Option<&'static dyn Scheduler> {
        schedulers().find(|scheduler| scheduler.kind() == self)
    }
}
