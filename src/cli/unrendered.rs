//! What `build` and `serve` say in a project whose pages are written for another builder.

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::Format;

/// Fails if the site has reStructuredText, and warns if its Markdown has syntax that only its own builder knows.
pub fn check(config: &Config) -> Result<()> {
    let Some(builder) = config.other_builder() else { return Ok(()) };
    let pages = config.pages()?;
    let formats = || pages.iter().map(|path| Format::of(config, path));
    if formats().any(|format| format == Format::Rst) {
        return Err(Diagnostic::error("runbook does not render reStructuredText").help(Format::Rst.publishing()));
    }
    if let Some(format) = formats().find(|format| *format != Format::Markdown) {
        let message = format!("these pages are written for {builder}, and runbook shows them as plain Markdown");
        Diagnostic::warning(message).help(format.publishing()).print();
    }
    Ok(())
}
