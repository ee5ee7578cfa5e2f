//! Which Markdown a project's pages are written in.

use std::sync::Arc;

use super::python::{self, Extensions};

/// The default is CommonMark with GitHub's extensions, front matter, admonitions, details and tabs.
#[derive(Clone, Debug, Default)]
pub enum Dialect {
    #[default]
    CommonMark,
    /// Python-Markdown, as a MkDocs project sets it up.
    Python(Arc<Extensions>),
}

impl Dialect {
    /// How to write `line` in a fence so that it reads back unchanged, if as it stands it would be an include.
    pub fn escape(&self, line: &str) -> Option<String> {
        match self {
            Self::CommonMark => None,
            Self::Python(extensions) => python::escape(line, extensions),
        }
    }
}
