//! The pages of a Sphinx site, and the names that each defines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use ignore::gitignore::Gitignore;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::names::Names;
use crate::config::{Config, SphinxLinks};
use crate::diagnostic::Result;
use crate::names::is_in;
use crate::page::{Parsed, Source};

/// Sphinx makes these pages and labels itself.
const BUILT_IN: &str = "genindex modindex py-modindex search";

pub struct Index<'a> {
    config: &'a Config,
    pub settings: &'a SphinxLinks,
    /// The source directory, from the project root.
    directory: &'a str,
    /// By the name that Sphinx gives a page: its path from the source directory, without its ending.
    pub documents: BTreeMap<String, Names>,
    pub labels: BTreeSet<String>,
    /// What `conf.py` adds to every page.
    pub shared: Names,
    included: BTreeSet<String>,
    ignored: Gitignore,
}

impl<'a> Index<'a> {
    /// `None` unless Sphinx builds this site.
    pub fn read(config: &'a Config) -> Result<Option<Self>> {
        let Some(sphinx) = &config.sphinx else { return Ok(None) };
        let read = |path: &String| {
            // A page that cannot be read is reported, and links to it are not.
            let source = Parsed::read(config, path).map_or_else(|_| Source::new(path, ""), |page| page.source);
            let included = Vec::from_iter(source.included().map(|file| file.path.clone()));
            Some(((name_of(sphinx.within(path)?).to_owned(), Names::of(&source.text)), included))
        };
        let (documents, included): (BTreeMap<_, _>, Vec<_>) = config.pages()?.par_iter().filter_map(read).unzip();
        let settings = &sphinx.links;
        let mut labels: BTreeSet<String> = BUILT_IN.split(' ').map(String::from).collect();
        for (name, names) in &documents {
            labels.extend(names.labels.iter().cloned());
            for title in names.titles.iter().filter(|_| settings.labels_titles) {
                labels.extend([title.clone(), format!("{}:{title}", name.to_lowercase())]);
            }
        }
        let (shared, included) = (Names::of(&settings.shared_text), included.into_iter().flatten().collect());
        let ignored = Gitignore::new(config.root.join(".gitignore")).0;
        Ok(Some(Self { config, settings, directory: &sphinx.directory, documents, labels, shared, included, ignored }))
    }

    pub fn base_url(&self) -> Option<&str> {
        self.config.settings.base_url.as_deref().or(self.settings.base_url.as_deref())
    }

    /// The name of the page at `path`, which is from the project root.
    pub fn document_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        Some(name_of(self.config.sphinx.as_ref()?.within(path)?))
    }

    pub fn is_included(&self, path: &str) -> bool {
        self.included.contains(path)
    }

    /// Like all paths below, `name` is from the source directory.
    pub fn may_have_page(&self, name: &str) -> bool {
        let has_source = ["rst", "md", "ipynb"].iter().any(|ending| {
            let path = format!("{name}.{ending}");
            self.is_generated(&path) || *ending == "ipynb" && self.on_disk(&path).exists()
        });
        self.documents.contains_key(name) || is_in(BUILT_IN, name) || has_source
    }

    pub fn may_have_file(&self, path: &str) -> bool {
        self.on_disk(path).is_file() || self.is_generated(path)
    }

    /// Whether the built site may have something other than a page at `path`.
    pub fn may_serve(&self, path: &str) -> bool {
        let is_extra = |extra: &String| self.on_disk(extra).join(path).exists() || extra.ends_with(path);
        path.starts_with('_')
            || is_in("objects.inv sitemap.xml", path)
            || self.settings.extra_paths.iter().any(is_extra)
            || self.settings.may_make(path)
    }

    /// What git ignores may be written by a script before each build.
    fn is_generated(&self, path: &str) -> bool {
        let from_root = PathBuf::from(self.directory).join(path);
        from_root.is_relative() && self.ignored.matched_path_or_any_parents(from_root, false).is_ignore()
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        self.config.root.join(self.directory).join(path)
    }
}

/// `path` without its ending.
pub fn name_of(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(name, _)| name)
}
