//! Reads `mkdocs.yml` or `zensical.toml`, so that such a project builds unchanged. Nothing that it names is ever run.

mod extensions;
mod file;
mod palette;
mod plugins;
mod site;
mod zensical;

use std::path::Path;
use std::sync::Arc;

use self::file::File;
pub use self::site::nav_entries;
use super::settings::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::Dialect;

pub const FILE_NAMES: [&str; 3] = ["mkdocs.yml", "mkdocs.yaml", zensical::FILE_NAME];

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
