//! `runbook serve`.

use super::Exit;
use crate::diagnostic::{Diagnostic, Result};

/// Browse the site, with live reload
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit> {
    Err(Diagnostic::error("`serve` is not built yet"))
}
