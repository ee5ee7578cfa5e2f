//! Decides which directories and files are the project's pages.

use super::Config;
use super::directory::Directory;
use super::files::is_page;
use super::walk::{self, Contents};
use crate::diagnostic::Result;

impl Config {
    /// Returns the name of the project's MkDocs settings file, if it has one.
    pub fn mkdocs_file(&self) -> Option<&'static str> {
        super::mkdocs::FILE_NAMES.into_iter().find(|name| self.root.join(name).exists())
    }

    pub fn directories(&self) -> Vec<Directory> {
        let directory = |path: &str, route: &str| Directory { path: path.to_owned(), route: route.to_owned() };
        if !self.settings.sources.is_empty() {
            let paths = self.settings.sources.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/'));
            let paths = paths.map(|path| if path == "." { "" } else { path }).enumerate();
            return paths
                .map(|(n, path)| directory(path, &if n == 0 { String::new() } else { format!("{path}/") }))
                .collect();
        }
        let of_sphinx = self.sphinx.as_ref().map(|sphinx| sphinx.directory.as_str());
        if of_sphinx == Some("") {
            return vec![directory("", "")];
        }
        let choices = [
            vec![directory("content", ""), directory("runbooks", "runbooks/")],
            vec![directory(of_sphinx.unwrap_or("docs"), "")],
        ];
        let existing = |choice: Vec<Directory>| -> Vec<Directory> {
            choice.into_iter().filter(|directory| self.root.join(&directory.path).is_dir()).collect()
        };
        choices.into_iter().map(existing).find(|found| !found.is_empty()).unwrap_or_else(|| vec![directory("", "")])
    }

    /// The path from the project root of every page in any format, sorted.
    pub fn pages(&self) -> Result<Vec<String>> {
        let mut pages = Vec::new();
        let mut directories: Vec<String> = self.directories().into_iter().map(|directory| directory.path).collect();
        // A project may have guides of runbook's own beside its Sphinx site.
        let of_sphinx = self
            .sphinx
            .as_ref()
            .filter(|sphinx| self.settings.sources.is_empty() && !directories.contains(&sphinx.directory));
        directories.extend(of_sphinx.map(|sphinx| sphinx.directory.clone()));
        for directory in directories {
            pages.extend(self.pages_in(&directory)?);
        }
        pages.sort();
        pages.dedup();
        Ok(pages)
    }

    /// Returns the paths of the pages in one directory. All paths start at the project root.
    pub fn pages_in(&self, directory: &str) -> Result<Vec<String>> {
        let Contents { mut pages, files, .. } = self.contents(directory)?;
        let of_sphinx = |path: &str| self.sphinx.as_ref().is_some_and(|sphinx| sphinx.is_page(path));
        pages.extend(files.into_iter().filter(|path| is_page(path) || of_sphinx(path)));
        pages.sort();
        Ok(pages)
    }

    /// The name of the program that builds this project's site, if runbook cannot stand in for it.
    pub fn other_builder(&self) -> Option<&'static str> {
        let is_own = |directory: &str| self.directories().iter().any(|own| own.path == directory);
        let sphinx = self.sphinx.as_ref().filter(|sphinx| is_own(&sphinx.directory)).map(|_| "Sphinx");
        sphinx.or(self.docusaurus.as_ref().map(|_| "Docusaurus"))
    }

    /// Whether the file at `path` is among the pages, and is neither hidden nor excluded.
    pub fn may_publish(&self, path: &str) -> bool {
        walk::lists(&self.root, path, self.directories(), &self.settings.exclude, self.sphinx.as_ref())
    }

    /// Returns the pages and other files of the site in a directory, whose path starts at the project root.
    pub fn contents(&self, directory: &str) -> Result<Contents> {
        walk::contents(&self.root, directory, self.directories(), &self.settings.exclude, self.sphinx.as_ref())
    }
}
