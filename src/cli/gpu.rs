//! `runbook gpu`.

use super::Exit;
use crate::diagnostic::{Diagnostic, Result};

/// List this node's GPUs and prove that each computes
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit> {
    Err(Diagnostic::error("`gpu` is not built yet"))
}
