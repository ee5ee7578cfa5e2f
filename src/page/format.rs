//! The formats that a page can have, and how each writes a comment.

use crate::config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CommonMark, or Python-Markdown in a MkDocs project.
    Markdown,
}

impl Format {
    /// The format of the page at `path`, which is given from the project root.
    pub fn of(_config: &Config, _path: &str) -> Self {
        Self::Markdown
    }

    /// A whole directive, such as `<!-- runbook: run -->` for the words `run`.
    pub fn comment(self, words: &str) -> String {
        format!("<!-- runbook: {words} -->")
    }
}
