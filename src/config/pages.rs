//! Which folders and files are the project's pages.

use walkdir::{DirEntry, WalkDir};

use super::Config;
use crate::diagnostic::{Diagnostic, Result};

/// A folder of pages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// From the project root. Empty for the root itself.
    pub path: String,
    /// Where it is served, with a final `/`. Empty for the top of the site.
    pub route: String,
}

impl Config {
    pub fn folders(&self) -> Vec<Folder> {
        let folder = |path: &str, route: &str| Folder { path: path.to_owned(), route: route.to_owned() };
        if !self.settings.sources.is_empty() {
            let paths = self.settings.sources.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/'));
            let paths = paths.map(|path| if path == "." { "" } else { path }).enumerate();
            return paths
                .map(|(n, path)| folder(path, &if n == 0 { String::new() } else { format!("{path}/") }))
                .collect();
        }
        let choices = [vec![folder("content", ""), folder("runbooks", "runbooks/")], vec![folder("docs", "")]];
        let existing = |choice: Vec<Folder>| -> Vec<Folder> {
            choice.into_iter().filter(|folder| self.root.join(&folder.path).is_dir()).collect()
        };
        choices.into_iter().map(existing).find(|found| !found.is_empty()).unwrap_or_else(|| vec![folder("", "")])
    }

    /// The path from the project root of every Markdown page, sorted.
    pub fn pages(&self) -> Result<Vec<String>> {
        let mut pages = Vec::new();
        for folder in self.folders() {
            pages.extend(self.pages_in(&folder.path)?);
        }
        pages.sort();
        pages.dedup();
        Ok(pages)
    }

    /// Likewise for one folder, given from the project root.
    pub fn pages_in(&self, folder: &str) -> Result<Vec<String>> {
        let mut pages = Vec::new();
        for entry in WalkDir::new(self.root.join(folder)).into_iter().filter_entry(|entry| !self.is_hidden(entry)) {
            let entry = entry.map_err(|cause| {
                Diagnostic::error(format!("cannot list the pages: {cause}"))
                    .help("check the folder and its permissions")
            })?;
            if !entry.file_type().is_dir() && is_markdown(&entry.file_name().to_string_lossy()) {
                pages
                    .extend(entry.path().strip_prefix(&self.root).ok().map(|path| path.to_string_lossy().into_owned()));
            }
        }
        pages.sort();
        Ok(pages)
    }

    fn is_hidden(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        let at_root = entry.path().parent() == Some(&self.root);
        entry.depth() > 0
            && (name.starts_with('.')
                || name == "node_modules"
                || at_root && ["public", "target", "themes"].contains(&&*name))
    }
}

fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ["md", "markdown"].iter().any(|md| ending.eq_ignore_ascii_case(md)))
}
