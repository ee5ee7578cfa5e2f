//! `runbook audit`.

use super::Exit;
use super::findings::Flags;
use super::git::unchanged_for;
use super::scope::Pages;
use crate::audit::{Command, live, output};
use crate::config::{Config, LOCAL};
use crate::diagnostic::{Diagnostic, Result, Severity};

/// Hold what the pages say against the cluster: modules, jobs, programs, paths and tables
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pages: Pages,
    /// The cluster to ask
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    cluster: String,
    /// Also ask other sites whether the links to them still work
    #[arg(long)]
    links: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let baseline = args.flags.baseline()?;
    let config = Config::find()?;
    let scope = args.pages.scope(&config, false)?;
    let unchanged = unchanged_for(&config.root, live::review_after(&config).0);
    let request = live::Request { cluster: &args.cluster, scope: &scope, links: args.links, unchanged };
    let live::Audited { mut findings, tally, results } = live::run(&config, &request)?;
    // The findings are still worth having in a checkout that is read-only.
    if let Some(Err(error)) = results.map(|results| results.keep(&config)) {
        let message = format!("the results are not stored: {}", error.message);
        Diagnostic { severity: Severity::Warning, message, ..error }.print();
    }
    let is_complete = tally.outage.is_none() && !tally.found_nothing_to_ask();
    Flags::settle(&config, &scope, Command::Audit, baseline.map(|baseline| (baseline, is_complete)), &mut findings)?;
    let mut json = output::json(&findings, &scope);
    json["cluster"] = args.cluster.as_str().into();
    json["judged"] = tally.judged.into();
    json["unjudged"] = serde_json::json!(tally.unjudged);
    json["judged_by_kind"] = serde_json::json!(tally.judged_by_kind);
    json["elsewhere"] = serde_json::json!(tally.elsewhere);
    json["review"] = serde_json::json!(tally.review);
    json["site_options"] = serde_json::json!(tally.site_options);
    let (unread, learnt) = (output::passed_over(&scope.passed_over), tally.advice(&config, &args.cluster));
    let summary = format!("{learnt}{unread}{}\nAudited {}", tally.summary(), output::summary(&findings));
    let exit = args.flags.write(&config.root, &findings, &json, &summary)?;

    let trouble = match &tally.outage {
        Some(cause) => {
            Diagnostic::warning(format!("{} is unavailable: {cause}", args.cluster)).help("audit again when it is back")
        }
        None if tally.found_nothing_to_ask() => {
            Diagnostic::warning(format!("{} has no module system or scheduler for these pages", args.cluster))
                .help("run this on a login node, or name a cluster of runbook.toml with `--cluster`")
        }
        // A change to prose alone leaves nothing to ask, and that is no fault.
        None if tally.judged == 0 && scope.is_whole_site && !scope.misses_the_site() => {
            Diagnostic::warning(format!("nothing on these pages could be held against {}", args.cluster))
                .help("`audit` judges modules, jobs, programs, packages, paths, and tables of partitions")
        }
        None => return Ok(exit.max(Flags::demand_pages(&scope))),
    };
    trouble.print();
    Ok(exit.max(Exit::NothingVerified))
}
