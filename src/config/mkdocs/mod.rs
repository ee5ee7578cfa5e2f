//! Reads `mkdocs.yml`, so that a MkDocs project builds unchanged. Nothing that it names is ever run.

mod extensions;
mod file;
mod palette;
mod plugins;
mod site;

use std::sync::Arc;

use self::file::File;
use super::Config;
use crate::diagnostic::Result;
use crate::markdown::Dialect;

pub const FILE_NAMES: [&str; 2] = ["mkdocs.yml", "mkdocs.yaml"];

/// Fills in what `runbook.toml` left unset, if this is a MkDocs project.
pub fn apply(config: &mut Config) -> Result<()> {
    let Some(name) = FILE_NAMES.iter().find(|name| config.root.join(name).exists()) else { return Ok(()) };
    let (mut file, yaml) = File::read(&config.root, name)?;
    site::apply(&yaml, &mut file, &mut config.settings)?;
    let mut extensions = extensions::read(&yaml, &mut file);
    plugins::apply(&yaml, &mut file, &mut extensions, &mut config.settings)?;
    config.dialect = Dialect::Python(Arc::new(extensions));
    config.warnings.append(&mut file.warnings);
    Ok(())
}
