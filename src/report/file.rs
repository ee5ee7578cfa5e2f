//! Where a report goes. It may replace an earlier report, and no other file.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{junit, summary};
use crate::atomic;
use crate::config::{is_markdown, is_page};
use crate::diagnostic::{Diagnostic, Result};

/// Besides `format`, each command's JSON report has one of these. A record has none.
const JSON_FIELDS: [&str; 4] = ["guides", "findings", "pages", "devices"];
/// A file with such an ending holds settings, and may do so by being empty.
const SETTINGS: [&str; 4] = ["toml", "yml", "yaml", "py"];

/// The FILE of an option such as `--json`.
#[derive(Clone, Debug)]
pub struct ReportFile {
    path: PathBuf,
    is_markdown: bool,
}

impl From<OsString> for ReportFile {
    fn from(path: OsString) -> Self {
        Self { path: path.into(), is_markdown: false }
    }
}

impl ReportFile {
    /// Parses the FILE of a report in Markdown, which may have the name of a page.
    pub fn markdown(argument: &str) -> Result<Self, Infallible> {
        Ok(Self { path: argument.into(), is_markdown: true })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it exists, and is the file at `other`.
    pub fn is(&self, other: &Path) -> bool {
        self.path.canonicalize().is_ok_and(|real| other.canonicalize().is_ok_and(|other| other == real))
    }

    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    /// A pipe, a terminal or one of the process's own descriptors. A report is added to what it has.
    fn is_stream(&self) -> bool {
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|own| self.path.starts_with(own))
            || self.path.metadata().is_ok_and(|found| !found.is_file())
    }

    /// Fails if the report would take the place of something else.
    pub fn check(&self) -> Result<()> {
        if self.is_stdout() || self.is_stream() {
            return Ok(());
        }
        let is_free = match self.path.metadata() {
            Ok(found) if found.len() > 0 => {
                holds_a_report(&self.path).map_err(|cause| Diagnostic::io("read", &self.path, &cause))?
            }
            _ => !self.is_named_as_a_source(),
        };
        if is_free {
            return Ok(());
        }
        Err(Diagnostic::error(format!("{} is no report, so no report may take its place", self.path.display()))
            .help("this option takes the file to write its report to, or `-` for standard output"))
    }

    /// Someone who takes `--json` for a flag types `--json guide.md`, and that page may be in another directory.
    fn is_named_as_a_source(&self) -> bool {
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let name = path.to_string_lossy();
        is_page(&name) && !(self.is_markdown && is_markdown(&name))
            || path.extension().is_some_and(|ending| SETTINGS.iter().any(|known| ending == *known))
    }

    pub fn write(&self, report: &str) -> Result<()> {
        // The file may have been made while the command ran.
        self.check()?;
        if self.is_stdout() {
            return print(report);
        }
        let written = if self.is_stream() {
            File::options().append(true).open(&self.path).and_then(|mut file| file.write_all(report.as_bytes()))
        } else {
            std::path::absolute(&self.path).and_then(|path| atomic::write(&path, report.as_bytes()))
        };
        unless_closed(written, &self.path)
    }
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<()> {
    unless_closed(io::stdout().write_all(text.as_bytes()), Path::new("-"))
}

/// A reader that has closed the pipe is no error.
fn unless_closed(written: io::Result<()>, path: &Path) -> Result<()> {
    written.or_else(|cause| {
        if cause.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(Diagnostic::io("write", path, &cause)) }
    })
}

fn holds_a_report(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    let is_json = |fields: HashMap<String, Value>| {
        fields.get("format").is_some_and(Value::is_u64) && JSON_FIELDS.iter().any(|name| fields.contains_key(*name))
    };
    Ok(junit::opens(&start)
        || summary::opens(&start)
        || serde_json::from_reader(BufReader::new(File::open(path)?)).is_ok_and(is_json))
}
