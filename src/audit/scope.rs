//! Which pages a run reads, and which files it passes over.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use walkdir::WalkDir;

use crate::config::{Config, is_hidden};
use crate::diagnostic::Result;
use crate::names::is_in;
use crate::system;

/// The endings of files that may be pages of a site.
const DOCUMENTS: &str = "md markdown mdx rst adoc asciidoc ipynb qmd rmd org tex textile wiki mediawiki";
const DEEPEST_DIRECTORY: usize = 8;

#[derive(Debug, Default)]
pub struct Scope {
    /// From the project root, sorted.
    pub pages: Vec<String>,
    /// Nothing narrowed the run to some pages.
    pub is_whole_site: bool,
    pub passed_over: Vec<PassedOver>,
    /// Pages that the run was asked for, and that no longer exist.
    pub deleted: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct PassedOver {
    pub what: String,
    pub count: usize,
    pub why: String,
}

impl Scope {
    pub fn whole_site(config: &Config) -> Result<Self> {
        let (pages, directories) = (config.pages()?, config.directories());
        let mut unread = BTreeMap::<(String, String), usize>::new();
        let mut note = |path: &str, why: &str| {
            let ending = path.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
            if let Some(ending) = ending.filter(|ending| is_in(DOCUMENTS, ending)) {
                *unread.entry((format!(".{ending} file"), why.to_owned())).or_default() += 1;
            }
        };
        let read: HashSet<&String> = pages.iter().collect();
        for directory in &directories {
            let files = config.contents(&directory.path)?.files;
            files
                .iter()
                .filter(|path| !read.contains(path))
                .for_each(|path| note(path, "runbook does not read this format"));
        }
        // Where the project does not say which directories hold its pages, the guess may be wrong.
        if config.settings.sources.is_empty() && config.mkdocs_file().is_none() {
            let names: Vec<String> = directories.iter().map(|directory| format!("{}/", directory.path)).collect();
            let why =
                format!("not in {}; `sources` in runbook.toml names the directories of pages", names.join(" or "));
            let from_root = |entry: &walkdir::DirEntry| {
                system::with_slashes(entry.path().strip_prefix(&config.root).unwrap_or(entry.path()))
            };
            let is_elsewhere = |entry: &walkdir::DirEntry| {
                let name = entry.file_name().to_string_lossy();
                !is_hidden(&name)
                    && !["public", "site", "site-packages", "target", "themes"].contains(&&*name)
                    && directories
                        .iter()
                        .all(|directory| !directory.path.is_empty() && directory.path != from_root(entry))
            };
            let walk = WalkDir::new(&config.root).min_depth(1).max_depth(DEEPEST_DIRECTORY).into_iter();
            // A README or a changelog at the top is no page.
            for entry in walk.filter_entry(is_elsewhere).flatten().filter(|entry| entry.depth() > 1) {
                note(&from_root(&entry), &why);
            }
        }
        let passed_over = unread.into_iter().map(|((what, why), count)| PassedOver { what, count, why }).collect();
        Ok(Self { pages, is_whole_site: true, passed_over, deleted: Vec::new() })
    }

    /// True if a run on the whole site has read so little of it that a clean result would mean nothing.
    pub fn misses_the_site(&self) -> bool {
        let unread = self
            .passed_over
            .iter()
            .filter(|entry| entry.what.ends_with(" file"))
            .map(|files| files.count)
            .max()
            .unwrap_or_default();
        self.is_whole_site && (self.pages.is_empty() || unread > 4 * self.pages.len())
    }
}
