//! `runbook check`.

use super::Exit;
use super::findings::Flags;
use super::scope::Pages;
use crate::audit::check::Stored;
use crate::audit::external::Moves;
use crate::audit::{Command, PassedOver, check, fix, output};
use crate::config::Config;
use crate::diagnostic::{Result, Subject};
use crate::site::Site;

/// Mending one fault can bring another to light.
const MOST_PASSES: usize = 10;

/// Find faults with no cluster: commands, job scripts, links, directives and stale records
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pages: Pages,
    /// Mend the faults that have only one right answer
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let baseline = args.flags.baseline()?;
    let config = Config::find()?;
    let mut scope = args.pages.scope(&config, true)?;
    let (mut fixed, clusters) = (0, args.pages.recorded(&config)?);
    let moves = if args.fix { Moves::stored(&config)? } else { Moves::default() };
    for _ in 0..if args.fix { MOST_PASSES } else { 0 } {
        match fix::apply(
            &config,
            &check::run(&config, &scope, Vec::new(), Stored { moves: &moves, clusters: &clusters })?.0,
        )? {
            0 => break,
            count => fixed += count,
        }
    }
    let mut notes = String::new();
    let (mut of_site, config) = if config.other_builder().is_some() {
        if config.sphinx.is_none() {
            notes += "Passed over the links between pages: only the site's own builder knows what they may lead to\n";
        }
        (Vec::new(), config)
    } else {
        let site = Site::load(config)?;
        let warnings = site.warnings.iter().cloned().chain(site.findings()?);
        (warnings.filter(|warning| warning.subject != Subject::Unrendered).collect(), site.config)
    };
    scope.passed_over.extend(check::pass_over_generated_anchors(&config, &mut of_site).filter(|_| scope.is_whole_site));
    if args.pages.since.is_some() && clusters.inventories.is_empty() {
        notes += "Passed over modules and partitions: no audit of a cluster is on record\n";
    }
    notes += &output::passed_over(&scope.passed_over);
    let (mut findings, unread) =
        check::run(&config, &scope, of_site, Stored { moves: &Moves::default(), clusters: &clusters })?;
    findings.fixed = fixed;
    Flags::settle(&config, &scope, Command::Check, baseline.map(|baseline| (baseline, true)), &mut findings)?;

    if !unread.is_empty() {
        let mut languages = Vec::from_iter(&unread);
        languages.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let named: Vec<String> =
            languages.iter().take(4).map(|(language, count)| format!("{count} {language}")).collect();
        let why =
            format!("not in a shell's language ({}{})", named.join(", "), if languages.len() > 4 { ", …" } else { "" });
        notes += &output::passed_over(&[PassedOver { what: "block".to_owned(), count: unread.values().sum(), why }]);
    }
    let summary = format!("{notes}Checked {}{}", output::summary(&findings), output::fixable(&findings));
    let exit = args.flags.write(&config.root, &findings, &output::json(&findings, &scope), &summary)?;
    Ok(exit.max(Flags::demand_pages(&scope)))
}
