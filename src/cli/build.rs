//! `runbook build`.

use super::Exit;
use crate::diagnostic::{Diagnostic, Result};

/// Write the site
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit> {
    Err(Diagnostic::error("`build` is not built yet"))
}
