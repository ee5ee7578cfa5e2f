//! What `check` and `audit` share: the flags for their reports, and writing those.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Exit;
use crate::audit::{Baseline, Command, Findings, Scope, Silences, output};
use crate::config::{Config, Owners};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::page::Source;
use crate::report::ReportFile;

#[derive(clap::Args)]
pub struct Flags {
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
    /// Leave out the findings that this earlier JSON report has
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 for a warning too
    #[arg(long)]
    strict: bool,
    /// Print GitHub annotations too, as is the default under GitHub Actions
    #[arg(long)]
    github: bool,
}

impl Flags {
    pub fn baseline(&self) -> Result<Option<Baseline>> {
        if self.json.as_ref().zip(self.baseline.as_ref()).is_some_and(|(json, baseline)| json.is(baseline)) {
            return Err(Diagnostic::error("the report would replace the baseline with only the new findings")
                .help("to renew the baseline, leave out `--baseline`"));
        }
        self.baseline.as_deref().map(Baseline::read).transpose()
    }

    /// Applies the baseline, and looks up the owners. The flag beside the baseline says that every rule has judged
    /// all the pages, so that an entry which was not found again has been mended.
    pub fn settle(
        config: &Config,
        scope: &Scope,
        command: Command,
        baseline: Option<(Baseline, bool)>,
        findings: &mut Findings,
    ) -> Result<()> {
        if let Some((baseline, is_complete)) = baseline {
            let left = baseline.subtracted_from(&config.root, findings);
            let mended = if is_complete { left.mended(scope, command) } else { Vec::new() };
            findings.shown.extend(Silences::of(config, command)?.sift(mended).shown);
        }
        let owners = Owners::read(config)?;
        for of_page in findings.shown.chunk_by(|one, next| one.path() == next.path()) {
            let path = of_page[0].path();
            let own = Source::read(&config.root, path).map_or_else(|_| owners.of_path(path), |page| owners.of(&page));
            findings.owners.extend((!own.is_empty() && !path.is_empty()).then(|| (path.to_owned(), own)));
        }
        Ok(())
    }

    /// A clean result on next to nothing is no success.
    pub fn demand_pages(scope: &Scope) -> Exit {
        if !scope.misses_the_site() {
            return Exit::Success;
        }
        let message =
            if scope.pages.is_empty() { "this project has no pages" } else { "most of this site was not read" };
        let help =
            "name the directories of pages with `sources` in runbook.toml, and leave other files out with `exclude`";
        Diagnostic::warning(message).help(help).print();
        Exit::NothingVerified
    }

    /// `json` is the report, and `summary` ends the terminal's.
    pub fn write(&self, root: &Path, findings: &Findings, json: &Value, summary: &str) -> Result<Exit> {
        if !self.json.as_ref().is_some_and(ReportFile::is_stdout) {
            let mut text: String = findings.causes().iter().map(|places| output::terminal(findings, places)).collect();
            if self.github || std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
                let workspace = std::env::var_os("GITHUB_WORKSPACE")
                    .and_then(|directory| Path::new(&directory).canonicalize().ok());
                let root = workspace.and_then(|workspace| root.strip_prefix(workspace).ok()).unwrap_or(Path::new(""));
                text.extend(findings.shown.iter().map(|finding| output::annotation(finding, root)));
            }
            let _ = writeln!(anstream::stdout(), "{text}{summary}");
        }
        if let Some(file) = &self.json {
            file.write(&format!("{json:#}\n"))?;
        }
        let fails = findings.has(Severity::Error) || self.strict && findings.has(Severity::Warning);
        Ok(if fails { Exit::Failed } else { Exit::Success })
    }
}
