//! `runbook audit`.

use super::findings::Flags;
use super::{Exit, select};
use crate::audit::{live, output};
use crate::config::{Config, LOCAL};
use crate::diagnostic::{Diagnostic, Result};

/// Ask the cluster about the modules, partitions and batch options in any block, marked or not
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders or bare names [default: every page]
    #[arg(value_name = "GUIDE")]
    guides: Vec<String>,
    /// The cluster to ask
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    cluster: String,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let baseline = args.flags.baseline()?;
    let config = Config::find()?;
    let paths: Vec<String> = select::pages(&config, &args.guides)?.into_iter().map(|page| page.path).collect();
    let (mut findings, tally) = live::run(&config, &args.cluster, &paths)?;
    if let Some(baseline) = baseline {
        baseline.subtract_from(&mut findings);
    }
    let mut json = output::json(&findings);
    json["cluster"] = args.cluster.as_str().into();
    json["judged"] = tally.judged.into();
    json["unjudged"] = serde_json::json!(tally.unjudged);
    let summary = format!("{}\nAudited {}", tally.summary(), output::summary(&findings));
    let exit = args.flags.write(&config.root, &findings, &json, &summary)?;

    let trouble = match &tally.outage {
        Some(cause) => {
            Diagnostic::warning(format!("{} is unavailable: {cause}", args.cluster)).help("audit again when it is back")
        }
        None if tally.found_nothing_to_ask() => {
            Diagnostic::warning(format!("{} has no module system or scheduler for these pages", args.cluster))
                .help("run this on a login node, or name a cluster of runbook.toml with `--cluster`")
        }
        None => return Ok(exit),
    };
    trouble.print();
    Ok(exit.max(Exit::NothingVerified))
}
