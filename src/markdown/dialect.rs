//! The kind of Markdown that a project's pages are written in, which chooses their parser.

use std::path::Path;
use std::sync::Arc;

use super::document::Document;
use super::python::{self, Extensions};
use super::source::{Source, with_line_feeds};
use super::{commonmark, front_matter};
use crate::diagnostic::Result;

/// The default is CommonMark with GitHub's extensions, front matter, admonitions, details and tabs.
#[derive(Clone, Debug, Default)]
pub enum Dialect {
    #[default]
    CommonMark,
    /// Python-Markdown, as a MkDocs project sets it up.
    Python(Arc<Extensions>),
}

impl Dialect {
    /// Whether every builder of the site reads a fence that does not start in the first column.
    pub fn nests_fences(&self) -> bool {
        !matches!(self, Self::Python(extensions) if !extensions.nested_fences)
    }

    /// The text that is added to every page, and may define links. `None` if a link's label may be any id of the site.
    pub fn text_of_every_page(&self, root: &Path) -> Option<String> {
        let Self::Python(extensions) = self else { return Some(String::new()) };
        let paths = extensions.snippets.iter().flat_map(|snippets| {
            snippets.directories.iter().flat_map(|directory| snippets.appended.iter().map(|name| directory.join(name)))
        });
        let texts = paths.filter_map(|path| Some(Source::read(root, path.to_str()?).ok()?.text + "\n"));
        (!extensions.autorefs).then(|| texts.collect())
    }

    /// If this is false, `text` includes nothing.
    pub fn may_include(&self, text: &str) -> bool {
        matches!(self, Self::Python(_)) && ["8<-", "{%"].iter().any(|sign| text.contains(sign))
    }

    /// The page followed by the files that it includes, if steps may lie in them.
    pub fn with_included(&self, source: Source) -> Source {
        match self {
            Self::Python(extensions) if self.may_include(source.own_text()) => {
                python::with_included(source, extensions)
            }
            _ => source,
        }
    }

    /// Returns `lines` as they must be written in the fence at `offset`, so that none of them is read as an include.
    pub fn escape(&self, source: &Source, offset: usize, mut lines: Vec<String>) -> Vec<String> {
        if let Self::Python(extensions) = self {
            python::escape_at(source, offset, &mut lines, extensions);
        }
        lines
    }
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source, dialect: &Dialect) -> Result<Self> {
        let text = with_line_feeds(&source.text);
        let (front_matter, start, warning) = front_matter::split(source, &text[..source.own_text().len()]);
        let mut document = Self {
            source,
            front_matter,
            nodes: Vec::new(),
            numbers_notes_as_defined: false,
            unclosed_fences: Vec::new(),
            warnings: warning.into_iter().collect(),
        };
        match dialect {
            Dialect::CommonMark => commonmark::parse(&mut document, &text, start)?,
            Dialect::Python(extensions) => python::parse(&mut document, &text, start, extensions)?,
        }
        Ok(document)
    }
}
