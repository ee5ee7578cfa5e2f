//! `runbook status`.

mod report;
mod table;

use std::io::Write;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::Exit;
use crate::config::{Config, Owners};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::health::{Audited, ReadPage};
use crate::markdown::Source;
use crate::report::ReportFile;
use report::Row;

/// Show where every page stands on every cluster
#[derive(clap::Args)]
pub struct Args {
    /// Exit 1 unless every guide has a fresh pass and no false claim
    #[arg(long)]
    require_fresh: bool,
    /// Only this cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// List only the pages that a person should read again
    #[arg(long, conflicts_with = "require_fresh")]
    review: bool,
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let config = Config::find()?;
    args.cluster.iter().try_for_each(|name| config.cluster(name).map(drop))?;
    let owners = Owners::read(&config)
        .inspect_err(|error| Diagnostic { severity: Severity::Warning, ..error.clone() }.print())
        .unwrap_or_default();
    let (audits, warnings) = Audited::read(&config);
    warnings.iter().for_each(Diagnostic::print);
    let of_page = |path: &String| {
        let source = Source::read(&config.root, path)?;
        let Some(page) = ReadPage::with_results(&config, &audits, &source)? else { return Ok(Default::default()) };
        let rows = Row::all_of(&config, &page, &audits, &owners.of(&source), args.cluster.as_deref());
        Ok((rows, page.error.into_iter().chain(page.warnings).collect()))
    };
    let pages: Vec<Result<(Vec<Row>, Vec<Diagnostic>)>> = config.pages()?.par_iter().map(of_page).collect();
    let (mut rows, mut exit) = (Vec::new(), Exit::Success);
    for (of_page, diagnostics) in pages.into_iter().map(|page| page.unwrap_or_else(|error| (Vec::new(), vec![error]))) {
        diagnostics.iter().for_each(Diagnostic::print);
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            exit = Exit::CouldNotStart;
        }
        rows.extend(of_page);
    }
    rows.retain(|row| !args.review || row.review.is_some());
    if let Some(file) = &args.json {
        file.write(&report::json(&rows))?;
    }
    if !args.json.as_ref().is_some_and(ReportFile::is_stdout) {
        let text = if args.review { table::to_review(&rows) } else { table::of_standings(&rows) };
        let _ = anstream::stdout().write_all(text.as_bytes());
    }
    Ok(if args.require_fresh && rows.iter().any(Row::lacks_a_fresh_pass) { exit.max(Exit::Failed) } else { exit })
}
