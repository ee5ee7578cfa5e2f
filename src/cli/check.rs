//! `runbook check`.

use super::Exit;
use super::findings::Flags;
use crate::audit::{check, output};
use crate::config::Config;
use crate::diagnostic::{Result, Subject};
use crate::site::Site;

/// Find faults with no cluster: directives, links, batch scripts and stale records
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let baseline = args.flags.baseline()?;
    let config = Config::find()?;
    let (of_site, config) = if config.other_builder().is_some() {
        // Only the site's own builder knows what its links may lead to.
        (Vec::new(), config)
    } else {
        let site = Site::load(config)?;
        let warnings = site.warnings.iter().filter(|warning| warning.subject != Subject::Unrendered).cloned();
        (warnings.chain(site.findings()?).collect(), site.config)
    };
    let mut findings = check::run(&config, &config.pages()?, of_site)?;
    if let Some(baseline) = baseline {
        baseline.subtract_from(&mut findings);
    }
    let summary = format!("Checked {}", output::summary(&findings));
    args.flags.write(&config.root, &findings, &output::json(&findings), &summary)
}
