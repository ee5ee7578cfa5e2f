//! `runbook check`.

use super::Exit;
use super::findings::Flags;
use crate::audit::{check, output};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::site::Site;

/// Find faults with no cluster: directives, links, batch scripts and stale records
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let baseline = args.flags.baseline()?;
    let site = Site::load(Config::find()?)?;
    let of_site = [site.warnings.clone(), site.findings()?].concat();
    let mut findings = check::run(&site.config, &site.config.pages()?, of_site)?;
    if let Some(baseline) = baseline {
        baseline.subtract_from(&mut findings);
    }
    let summary = format!("Checked {}", output::summary(&findings));
    args.flags.write(&site.config.root, &findings, &output::json(&findings), &summary)
}
