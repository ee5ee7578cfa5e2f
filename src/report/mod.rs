//! What a run tells people and programs: on the terminal, as JSON, as JUnit and as Markdown.

mod details;
pub mod json;
pub mod junit;
mod live;
mod run;
mod style;
pub mod summary;

pub use run::Run;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::atomic;
use crate::config::is_page;
use crate::diagnostic::{Diagnostic, Result};
pub use live::Display;
pub use style::{age, count, paint};

/// Whether a report's FILE is `-`.
pub fn is_stdout(file: &Path) -> bool {
    file == Path::new("-")
}

/// Parses the FILE of a report that is not Markdown. A page is refused: a user who takes `--json` for a flag and types
/// `--json guide.md` would lose the guide.
pub fn data_file(argument: &str) -> Result<PathBuf, &'static str> {
    let refusal = "this option takes the file to write its report to, or `-` for standard output, and that is a page";
    if is_page(argument) { Err(refusal) } else { Ok(argument.into()) }
}

/// Writes a report where the command line says. A reader that has closed the pipe is no error.
pub fn write(file: &Path, report: &str) -> Result<()> {
    let written = if is_stdout(file) {
        std::io::stdout().write_all(report.as_bytes())
    } else if file.metadata().is_ok_and(|found| !found.is_file()) {
        std::fs::write(file, report)
    } else {
        atomic::write(&std::path::absolute(file).unwrap_or_else(|_| file.to_owned()), report.as_bytes())
    };
    written.or_else(|cause| {
        if cause.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(Diagnostic::io("write", file, &cause)) }
    })
}
