//! Decides what a change on disk means for a site that is being served.

use std::path::{Path, PathBuf};

use super::catalog::Target;
use super::{Site, facts, lock, theme, url};
use crate::config::{BUILT_FILES, FILE_NAME, is_hidden, is_markdown};
use crate::names::last_part;
use crate::record::{Audits, SOFTWARE_DIRECTORY};
use crate::system;

/// What must be done after a change on disk. A later variant means more work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    /// Browsers should load their pages again.
    Refresh,
    /// The whole site must be loaded again.
    Reload,
}

impl Site {
    /// Handles a change to `file`. Editors write, rename and remove files in any order, so only the file's present
    /// state counts. After an edit of a page's text, only that page is read again.
    pub fn notice(&mut self, file: &Path) -> Change {
        let path = system::with_slashes(file.strip_prefix(&self.config.root).unwrap_or(file));
        let (first, name) = (path.split('/').next().unwrap_or_default(), last_part(&path));
        let is_source = self
            .config
            .directories()
            .iter()
            .any(|directory| directory.within(&path).is_some() || directory.path == path);
        let change = match self.catalog.at_path(&path) {
            Some(_) if !file.is_file() || file.is_symlink() => Change::Reload,
            Some(Target::Page(number)) => self.reread(number),
            _ if first == theme::DIRECTORY || path == ".runbook" || is_settings(name) => Change::Reload,
            _ if self.config.settings.mkdocs_menu_file.as_deref() == Some(name) => Change::Reload,
            Some(Target::File(number)) if self.catalog.published(number).is_some() => Change::Refresh,
            Some(Target::File(_)) => Change::Nothing,
            // Audits are read once, and they decide which pages have a badge.
            None if path.starts_with(Audits::directory("").trim_end_matches('/')) && !is_hidden(name) => Change::Reload,
            None if path.starts_with(SOFTWARE_DIRECTORY) && !is_hidden(name) => Change::Reload,
            None if first == ".runbook" && (name.ends_with(".json") || name.ends_with(".jsonl") || file.is_dir()) => {
                Change::Refresh
            }
            None if is_hidden(name) || file.join(BUILT_FILES).exists() => Change::Nothing,
            None if self.catalog.directories.iter().any(|directory| directory == file) => {
                if file.is_dir() {
                    Change::Nothing
                } else {
                    Change::Reload
                }
            }
            None if !file.exists() => Change::Nothing,
            // Outside the directories of pages, a file may be the target of a symbolic link, or a new directory of
            // pages.
            None if is_source || file.is_dir() || is_markdown(name) => Change::Reload,
            None if self.may_include_any_file() => Change::Refresh,
            None => Change::Nothing,
        };
        if change == Change::Refresh {
            // Freeing a large index would hold up the page that the reader is waiting for.
            let outdated = (self.autorefs.take(), lock(&self.served_index).take());
            rayon::spawn(move || drop(outdated));
        }
        change
    }

    fn reread(&mut self, number: usize) -> Change {
        let facts = facts::read(&self.config, &self.audits, &self.catalog.pages[number]);
        let page = &mut self.catalog.pages[number];
        let names_site = url::file(&page.route) == "index.html" && facts.title != page.facts.title;
        let reshapes = names_site
            || facts.tag_indexes != page.facts.tag_indexes
            || facts.weight != page.facts.weight
            || facts.is_guide != page.facts.is_guide;
        page.facts = facts;
        if reshapes { Change::Reload } else { Change::Refresh }
    }

    /// Returns true for a MkDocs project, whose pages may include any file of the project.
    pub fn may_include_any_file(&self) -> bool {
        self.config.mkdocs_file().is_some()
    }

    /// Returns the directories that hold the site's sources.
    pub fn source_directories(&self) -> &[PathBuf] {
        &self.catalog.directories
    }
}

/// Any YAML file counts, because `mkdocs.yml` may inherit from it.
fn is_settings(name: &str) -> bool {
    name == FILE_NAME || name.ends_with(".yml") || name.ends_with(".yaml")
}
