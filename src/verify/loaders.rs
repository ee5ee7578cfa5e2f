//! Finds the pages that load each package, for the links in a software list.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use crate::config::Config;
use crate::example::Example;
use crate::example::module_command::{Change, changes, name_and_version};
use crate::names::last_part;
use crate::page::{Block, Parsed, Piece, Source};

/// Nearly every page loads the compiler.
const MOST_LINKS: usize = 5;

/// For the name of a package, the title of each page by its path.
#[derive(Default)]
pub struct Loaders(HashMap<String, BTreeMap<String, String>>);

impl Loaders {
    /// `check` and `build` report a page that cannot be read.
    pub fn find(config: &Config) -> Self {
        let read = |path: String| {
            let source = Source::read(&config.root, &path).ok()?;
            let may_load = ["module", "ml ", "include", "8<"].iter().any(|sign| source.text.contains(sign));
            let page = may_load.then(|| Parsed::of(config, source))?.ok()?;
            let modules = Some(loaded_by(&page)).filter(|modules| !modules.is_empty())?;
            Some((page.summary(&config.dialect).title.unwrap_or_else(|| last_part(&path).to_owned()), path, modules))
        };
        let pages: Vec<_> = config.pages().unwrap_or_default().into_par_iter().filter_map(read).collect();
        let mut loaders = Self::default();
        for (title, path, modules) in pages {
            // `bio/blast` may be a package, or a version of `bio`.
            for name in modules.iter().flat_map(|module| [module, name_and_version(module).0]) {
                loaders.0.entry(name.to_owned()).or_default().insert(path.clone(), title.clone());
            }
        }
        loaders
    }

    /// The links as the page at `from` must write them.
    pub fn links(&self, config: &Config, package: &str, from: &str) -> Vec<Piece> {
        // A project may have guides beside its Sphinx site, which that site cannot link to.
        let is_of_sphinx = |path: &str| config.sphinx.as_ref().is_some_and(|sphinx| sphinx.within(path).is_some());
        let pages = self.0.get(package).into_iter().flatten();
        let pages = pages.filter(|(path, _)| *path != from && is_of_sphinx(path) == is_of_sphinx(from));
        let link = |(path, title): (&String, &String)| {
            [Piece::Text(", ".to_owned()), Piece::Page { text: title.clone(), path: relative(from, path) }]
        };
        pages.take(MOST_LINKS).flat_map(link).skip(1).collect()
    }
}

fn loaded_by(page: &Parsed) -> Vec<String> {
    let example = |block: &Block| match block {
        Block::Fence(fence) => Some(Example::read(&page.source, fence)),
        Block::Indented(fence) => Some(Example::read_unlabelled(&page.source, fence)),
        _ => None,
    };
    let calls = Vec::from_iter(page.blocks.iter().filter_map(example).flat_map(|example| example.calls));
    let loaded = |change| if let Change::Load(word) = change { Some(word.text.clone()) } else { None };
    calls.iter().filter(|call| !call.may_fail).flat_map(changes).filter_map(loaded).collect()
}

fn relative(from: &str, to: &str) -> String {
    let (from, to) = (Vec::from_iter(from.split('/')), Vec::from_iter(to.split('/')));
    let directories = &from[..from.len() - 1];
    let shared = directories.iter().zip(&to[..to.len() - 1]).take_while(|(one, other)| one == other).count();
    "../".repeat(directories.len() - shared) + &to[shared..].join("/")
}
