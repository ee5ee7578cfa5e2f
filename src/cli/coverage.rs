//! `runbook coverage`.

use std::io::Write;
use std::path::PathBuf;

use super::{Exit, select};
use crate::audit::coverage::{Counts, Coverage};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::health::Audited;
use crate::report::{ReportFile, count};

/// Count the shell blocks that are run, tried, only checked, skipped and not covered
#[derive(clap::Args)]
pub struct Args {
    /// Files, directories or bare names [default: every page]
    #[arg(value_name = "PAGE")]
    pages: Vec<String>,
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
    /// Exit with 1 if less is covered than in this earlier JSON report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if a smaller share of the blocks is run or tried
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(0..=100))]
    fail_under: Option<u8>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.json.as_ref().zip(args.baseline.as_ref()).is_some_and(|(json, baseline)| json.is(baseline)) {
        return Err(Diagnostic::error("the report would replace the baseline")
            .help("to renew the baseline, leave out `--baseline`"));
    }
    let baseline = args.baseline.as_deref().map(Coverage::read).transpose()?;
    let config = Config::find()?;
    let paths: Vec<String> = select::pages(&config, &args.pages)?.into_iter().map(|page| page.path).collect();
    let (audits, warnings) = Audited::read(&config);
    warnings.iter().for_each(Diagnostic::print);
    let coverage = Coverage::of(&config, &audits, &paths)?;
    let site = coverage.site;
    if !args.json.as_ref().is_some_and(ReportFile::is_stdout) {
        let _ = writeln!(anstream::stdout(), "{}\n{}", coverage.table(), share(site));
    }
    if let Some(file) = &args.json {
        file.write(&format!("{:#}\n", serde_json::json!(coverage)))?;
    }
    let mut errors = Vec::new();
    if let Some(least) = args.fail_under.filter(|least| site.percent() < f64::from(*least)) {
        errors.push(Diagnostic::error(format!("less than {least}% of the shell blocks are run or tried")));
    }
    if let Some(baseline) = baseline {
        let before = if args.pages.is_empty() { baseline.site } else { baseline.within(&paths) };
        let has_fallen = |path: &&String| {
            let [now, then] = [&coverage, &baseline].map(|report| report.within(std::slice::from_ref(path)));
            now.all() - now.run > then.all() - then.run
        };
        if site.falls_from(before) {
            let pages: Vec<&str> = paths.iter().filter(has_fallen).map(String::as_str).collect();
            let error = Diagnostic::error(format!(
                "coverage has fallen. In the baseline, {}, and {} run",
                share(before),
                before.run
            ));
            errors.push(error.help(format!("mark the blocks in {}, or write the baseline again", pages.join(", "))));
        }
    }
    errors.iter().for_each(Diagnostic::print);
    if site.all() == 0 {
        Diagnostic::warning("these pages have no shell blocks").print();
        return Ok(Exit::NothingVerified);
    }
    Ok(if errors.is_empty() { Exit::Success } else { Exit::Failed })
}

/// The percentage is rounded down, so that it never seems to meet a limit that it misses.
fn share(counts: Counts) -> String {
    format!(
        "{} of {} are run or tried ({}%)",
        counts.run + counts.tried,
        count(counts.all(), "shell block"),
        counts.percent().floor()
    )
}
