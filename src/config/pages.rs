//! Which folders and files are the project's pages.

use super::Config;
use super::folder::Folder;
use super::walk::{self, Contents};
use crate::diagnostic::Result;

impl Config {
    /// The project's MkDocs settings, if it has any.
    pub fn mkdocs_file(&self) -> Option<&'static str> {
        super::mkdocs::FILE_NAMES.into_iter().find(|name| self.root.join(name).exists())
    }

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
            pages.extend(self.contents(&folder.path)?.pages);
        }
        pages.sort();
        pages.dedup();
        Ok(pages)
    }

    /// Likewise for one folder, given from the project root.
    pub fn pages_in(&self, folder: &str) -> Result<Vec<String>> {
        Ok(self.contents(folder)?.pages)
    }

    /// All that a folder, given from the project root, holds for the site.
    pub fn contents(&self, folder: &str) -> Result<Contents> {
        walk::contents(&self.root, folder, self.folders(), &self.settings.exclude)
    }
}
