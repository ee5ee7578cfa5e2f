//! Which folders and files are the project's pages.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Config;
use super::exclude::Exclusions;
use crate::diagnostic::{Diagnostic, Result};
use crate::names::last_part;

/// The file in which `build` lists what it wrote. A folder that has one holds no sources.
pub const BUILT_FILES: &str = ".runbook-files";

/// A folder of pages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// From the project root. Empty for the root itself.
    pub path: String,
    /// Where it is served, with a final `/`. Empty for the top of the site.
    pub route: String,
}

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
        let top = self.root.join(folder);
        let walk = Walk {
            root: &self.root,
            top: &top,
            sources: self.folders(),
            exclusions: Exclusions::new(self.settings.exclude.iter().map(String::as_str))?,
        };
        let mut contents = Contents::default();
        walk.folder(folder.trim_end_matches('/'), &mut contents)?;
        contents.pages.sort();
        contents.files.sort();
        Ok(contents)
    }
}

/// Every path is from the project root.
#[derive(Debug, Default)]
pub struct Contents {
    pub pages: Vec<String>,
    /// The files that are not Markdown.
    pub files: Vec<String>,
    /// Where a change could alter any of this.
    pub folders: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

struct Walk<'a> {
    root: &'a Path,
    top: &'a Path,
    sources: Vec<Folder>,
    exclusions: Exclusions,
}

impl Walk<'_> {
    fn folder(&self, folder: &str, contents: &mut Contents) -> Result<()> {
        let unreadable = |cause| Diagnostic::io("list", if folder.is_empty() { "." } else { folder }, &cause);
        let absolute = self.root.join(folder);
        let entries = fs::read_dir(&absolute).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(unreadable)?;
        if absolute != self.top && entries.iter().any(|entry| entry.file_name() == BUILT_FILES) {
            return Ok(());
        }
        contents.folders.push(absolute);
        for entry in entries {
            let name = entry.file_name();
            let path = format!("{folder}{}{}", if folder.is_empty() { "" } else { "/" }, name.to_string_lossy());
            let mut kind = entry.file_type().map_err(unreadable)?;
            if self.is_left_out(&path, kind.is_dir()) {
                continue;
            }
            let problem = if name.to_str().is_none() {
                Some("its name is not UTF-8")
            } else if kind.is_symlink() {
                self.follow(&entry.path(), contents).map(|target| kind = target).err()
            } else {
                None
            };
            match problem {
                Some(problem) => contents.warnings.push(Diagnostic::warning(format!("{path} is left out: {problem}"))),
                None if kind.is_dir() => self.folder(&path, contents)?,
                None if !kind.is_file() => {}
                None if is_markdown(&path) => contents.pages.push(path),
                None => contents.files.push(path),
            }
        }
        Ok(())
    }

    /// The kind of file that a symbolic link leads to, or why it is not followed.
    fn follow(&self, link: &Path, contents: &mut Contents) -> Result<fs::FileType, &'static str> {
        let (Ok(target), Ok(metadata)) = (link.canonicalize(), link.metadata()) else {
            return Err("it is a link that leads nowhere");
        };
        if !stays_in(self.root, &target) && !stays_in(self.top, &target) {
            return Err("it is a link that leads out of the project");
        }
        if link
            .ancestors()
            .skip(1)
            .filter_map(|above| above.canonicalize().ok())
            .any(|above| above.starts_with(&target))
        {
            return Err("it is a link to a folder that holds it");
        }
        contents.folders.extend(target.parent().map(Path::to_owned));
        Ok(metadata.file_type())
    }

    fn is_left_out(&self, path: &str, is_folder: bool) -> bool {
        let name = last_part(path);
        let within = self.sources.iter().find_map(|source| source.within(path)).unwrap_or(path);
        let stated = if is_folder { self.exclusions.excludes_folder(within) } else { self.exclusions.excludes(within) };
        stated.unwrap_or(is_hidden(name) || ["public", "target", "themes"].contains(&path))
    }
}

impl Folder {
    /// What follows this folder in `path`, if `path` is in it.
    pub fn within<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.path.is_empty() { Some(path) } else { path.strip_prefix(&self.path)?.strip_prefix('/') }
    }
}

/// Whether `path` is inside `folder` once all links are followed.
pub fn stays_in(folder: &Path, path: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
}

/// Dot-files, editors' back-ups and installed packages.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.ends_with(['~', '#']) || name == "node_modules"
}

pub fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ["md", "markdown"].iter().any(|md| ending.eq_ignore_ascii_case(md)))
}
