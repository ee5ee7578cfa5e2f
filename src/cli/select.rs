//! Which pages the GUIDE arguments mean.

use std::path::Path;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide;
use crate::system;

pub struct Selected {
    /// From the project root.
    pub path: String,
    /// It was asked for itself, and not as part of a directory.
    pub is_named: bool,
}

/// Files, directories and bare names, in path order. With no arguments, every page.
pub fn pages(config: &Config, arguments: &[String]) -> Result<Vec<Selected>> {
    let in_directory = |paths: Vec<String>| paths.into_iter().map(|path| Selected { path, is_named: false });
    if arguments.is_empty() {
        return Ok(in_directory(config.pages()?).collect());
    }
    let mut selected = Vec::new();
    for argument in arguments {
        match [Path::new(argument).to_owned(), config.root.join(argument)]
            .iter()
            .find(|path| path.symlink_metadata().is_ok())
        {
            Some(path) if path.is_dir() => {
                let directory = config.root.join(from_root(config, &path.join("x"))?).with_file_name("");
                let pages = config
                    .pages_in(&system::with_slashes(directory.strip_prefix(&config.root).unwrap_or(&directory)))?;
                selected.extend(in_directory(pages));
            }
            Some(path) => selected.push(Selected { path: from_root(config, path)?, is_named: true }),
            None => selected.push(Selected { path: guide::by_name(&config.pages()?, argument)?, is_named: true }),
        }
    }
    selected.sort_by(|a, b| a.path.cmp(&b.path).then(b.is_named.cmp(&a.is_named)));
    selected.dedup_by(|a, b| a.path == b.path);
    Ok(selected)
}

/// A page that is a symbolic link keeps its own name.
fn from_root(config: &Config, file: &Path) -> Result<String> {
    let unreadable = |cause| Diagnostic::io("read", file, &cause);
    let absolute = std::path::absolute(file).map_err(unreadable)?;
    let real = dunce::canonicalize(absolute.with_file_name(""))
        .map_err(unreadable)?
        .join(file.file_name().unwrap_or_default());
    let is_plain = |path: &&Path| path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
    match absolute.strip_prefix(&config.root).ok().filter(is_plain).or(real.strip_prefix(&config.root).ok()) {
        Some(path) => Ok(system::with_slashes(path)),
        None => {
            Err(Diagnostic::error(format!("{} is outside the project in {}", file.display(), config.root.display()))
                .help("name that file's own project with `-C DIR`"))
        }
    }
}
