//! Which Markdown a project's pages are written in.

/// The default is CommonMark with GitHub's extensions, front matter, admonitions, details and tabs.
#[derive(Clone, Debug, Default)]
pub struct Dialect {}

impl Dialect {
    /// How to write `line` in a fence so that it reads back unchanged, if as it stands it would be an include.
    pub fn escape(&self, _line: &str) -> Option<String> {
        None
    }
}
