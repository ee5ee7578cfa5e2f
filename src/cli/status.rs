//! `runbook status`.

use std::io::Write;

use jiff::Timestamp;
use serde::Serialize;

use super::Exit;
use crate::config::{Config, LOCAL, Owners};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::guide::Guide;
use crate::markdown::Source;
use crate::record::{GuideState, GuideVerdict, Store};
use crate::report::{ReportFile, age, paint};

/// Show every guide's verdict and age on every cluster
#[derive(clap::Args)]
pub struct Args {
    /// Exit 1 unless every line is a fresh pass
    #[arg(long)]
    require_fresh: bool,
    /// Only this cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
}

#[derive(Serialize)]
struct Row {
    path: String,
    cluster: String,
    verdict: &'static str,
    stale: bool,
    time: Option<Timestamp>,
    flaky: bool,
    /// When the guide was last tried. That is later than `time` if the cluster was unavailable.
    tried: Option<Timestamp>,
    /// Why that try failed or did not run.
    reason: Option<String>,
    owners: Vec<String>,
    #[serde(skip)]
    state: Option<GuideState>,
    #[serde(skip)]
    is_fresh_pass: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let config = Config::find()?;
    args.cluster.iter().try_for_each(|name| config.cluster(name).map(drop))?;
    let (mut rows, mut exit) = (Vec::new(), Exit::Success);
    let owners = Owners::read(&config)
        .inspect_err(|error| Diagnostic { severity: Severity::Warning, ..error.clone() }.print())
        .unwrap_or_default();
    for path in config.pages()? {
        match Source::read(&config.root, &path).and_then(|source| Ok((Guide::read(&config, &source)?, source))) {
            Ok((guide, _)) if guide.steps.is_empty() => {}
            Ok((guide, source)) => rows.extend(rows_of(&config, &guide, &owners.of(&source), args.cluster.as_deref())),
            Err(error) => {
                error.print();
                exit = Exit::CouldNotStart;
            }
        }
    }
    if let Some(file) = &args.json {
        file.write(&format!("{:#}\n", serde_json::json!({"format": 1, "guides": rows})))?;
    }
    if !args.json.as_ref().is_some_and(ReportFile::is_stdout) {
        let _ = anstream::stdout().write_all(table(&rows).as_bytes());
    }
    Ok(if args.require_fresh && !rows.iter().all(|row| row.is_fresh_pass) { exit.max(Exit::Failed) } else { exit })
}

/// One for each record, and one for a guide that has none.
fn rows_of(config: &Config, guide: &Guide, owners: &[String], only: Option<&str>) -> Vec<Row> {
    let (records, warnings) = Store::new(&config.root).records(&guide.path, |hash| guide.shown_output(hash));
    warnings.iter().for_each(Diagnostic::print);
    let is_wanted = |cluster: &str| only.is_none_or(|only| only == cluster) && guide.steps_on(cluster).next().is_some();
    let row = |cluster: &str| Row {
        path: guide.path.clone(),
        cluster: cluster.to_owned(),
        verdict: "unverified",
        stale: true,
        time: None,
        flaky: false,
        tried: None,
        reason: None,
        owners: owners.to_vec(),
        state: None,
        is_fresh_pass: false,
    };
    let mut rows = Vec::new();
    for record in records.iter().filter(|record| is_wanted(&record.cluster)) {
        let standing = record.standing(guide.hashes_on(&record.cluster), config.oldest_fresh());
        rows.push(Row {
            verdict: standing.verdict.name(),
            stale: standing.stale,
            time: Some(standing.time),
            flaky: standing.state == GuideState::Flaky,
            tried: Some(record.run.time),
            reason: record.run.reason.clone(),
            state: Some(standing.state),
            is_fresh_pass: standing.is_fresh_pass(),
            ..row(&record.cluster)
        });
    }
    if rows.is_empty() {
        let mut likely = config.settings.primary.as_deref().into_iter().chain([LOCAL]).chain(config.cluster_names());
        rows.extend(likely.find(|cluster| is_wanted(cluster)).map(row));
    }
    rows
}

fn table(rows: &[Row]) -> String {
    let width = |cell: fn(&Row) -> &String| rows.iter().map(|row| cell(row).chars().count()).max().unwrap_or_default();
    let (paths, clusters) = (width(|row| &row.path), width(|row| &row.cluster));
    let line = |row: &Row| {
        let ago = |time: Option<Timestamp>| {
            time.map(|time| age(Timestamp::now().as_second() - time.as_second())).unwrap_or_default()
        };
        let (state, was) =
            (row.state.map_or(row.verdict, GuideState::name), format!("was {} {}", row.verdict, ago(row.time)));
        let when = match row.state {
            Some(GuideState::Stale) => was,
            Some(GuideState::Current(GuideVerdict::Unavailable)) => {
                let before = if row.verdict == state { String::new() } else { format!(" ({was})") };
                format!(
                    "tried {}{before}: {}",
                    ago(row.tried),
                    row.reason.as_deref().unwrap_or_default().replace('\n', " ")
                )
            }
            _ => ago(row.time),
        };
        format!("{:paths$}  {:clusters$}  {}  {when}\n", row.path, row.cluster, paint(state, &format!("{state:<11}")))
    };
    if rows.is_empty() { "No page here has a step.\n".to_owned() } else { rows.iter().map(line).collect() }
}
