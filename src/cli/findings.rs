//! What `check` and `audit` share: the flags for their reports, and writing those.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Exit;
use crate::audit::{Baseline, Findings, output};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::report;

#[derive(clap::Args)]
pub struct Flags {
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE", value_parser = report::data_file)]
    json: Option<PathBuf>,
    /// Leave out the findings that this earlier JSON report has
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Print GitHub annotations too, as is the default under GitHub Actions
    #[arg(long)]
    github: bool,
}

impl Flags {
    pub fn baseline(&self) -> Result<Option<Baseline>> {
        let real = |file: &Option<PathBuf>| file.as_ref()?.canonicalize().ok();
        if real(&self.baseline).is_some() && real(&self.baseline) == real(&self.json) {
            return Err(Diagnostic::error("the report would replace the baseline with only the new findings")
                .help("to renew the baseline, leave out `--baseline`"));
        }
        self.baseline.as_deref().map(Baseline::read).transpose()
    }

    /// `json` is the report, and `summary` ends the terminal's.
    pub fn write(&self, root: &Path, findings: &Findings, json: &Value, summary: &str) -> Result<Exit> {
        if !self.json.as_deref().is_some_and(report::is_stdout) {
            let mut text: String = findings.shown.iter().map(output::terminal).collect();
            if self.github || std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
                let workspace =
                    std::env::var_os("GITHUB_WORKSPACE").and_then(|folder| Path::new(&folder).canonicalize().ok());
                let root = workspace.and_then(|workspace| root.strip_prefix(workspace).ok()).unwrap_or(Path::new(""));
                text.extend(findings.shown.iter().map(|finding| output::annotation(finding, root)));
            }
            let _ = writeln!(anstream::stdout(), "{text}{summary}");
        }
        if let Some(file) = &self.json {
            report::write(file, &format!("{json:#}\n"))?;
        }
        Ok(if findings.count(Severity::Error) > 0 { Exit::Failed } else { Exit::Success })
    }
}
