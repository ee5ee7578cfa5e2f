//! Reads `mkdocs.yml`, so that a MkDocs project builds unchanged. Nothing that it names is ever run.

mod extensions;
mod file;
mod palette;
mod plugins;
mod site;

use std::path::Path;
use std::sync::Arc;

use self::file::File;
use super::settings::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::Dialect;

pub const FILE_NAMES: [&str; 2] = ["mkdocs.yml", "mkdocs.yaml"];

/// If this is a MkDocs project, fills in what `runbook.toml` left unset. Returns the project's Markdown dialect, and a
/// warning for each part of `mkdocs.yml` that cannot be used.
pub fn apply(root: &Path, settings: &mut Settings) -> Result<(Dialect, Vec<Diagnostic>)> {
    let Some(name) = FILE_NAMES.iter().find(|name| root.join(name).exists()) else { return Ok(Default::default()) };
    let (mut file, yaml) = File::read(root, name)?;
    site::apply(&yaml, &mut file, settings)?;
    let mut extensions = extensions::read(&yaml, &mut file);
    plugins::apply(&yaml, &mut file, &mut extensions, settings)?;
    Ok((Dialect::Python(Arc::new(extensions)), file.warnings))
}
