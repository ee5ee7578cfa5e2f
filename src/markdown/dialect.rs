//! The kind of Markdown that a project's pages are written in.

use std::sync::Arc;

use super::python::{self, Extensions};
use super::source::Source;

/// The default is CommonMark with GitHub's extensions, front matter, admonitions, details and tabs.
#[derive(Clone, Debug, Default)]
pub enum Dialect {
    #[default]
    CommonMark,
    /// Python-Markdown, as a MkDocs project sets it up.
    Python(Arc<Extensions>),
}

impl Dialect {
    /// Returns `lines` as they must be written in the fence at `offset`, so that none of them is read as an include.
    pub fn escape(&self, source: &Source, offset: usize, mut lines: Vec<String>) -> Vec<String> {
        if let Self::Python(extensions) = self {
            python::escape_at(source, offset, &mut lines, extensions);
        }
        lines
    }
}
