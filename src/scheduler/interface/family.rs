//! Everything that one scheduler's directory gives to the rest of runbook.

use super::request::Syntax;
use super::{Account, Printed, Scheduler, Variables, Words};

/// Schedulers that share their commands and job scripts, as OpenPBS and Torque do.
pub struct Family {
    pub schedulers: &'static [&'static dyn Scheduler],
    pub words: &'static Words,
    pub syntax: &'static dyn Syntax,
    pub account: &'static Account,
    pub printed: &'static Printed,
    pub variables: &'static Variables,
}
