//! One option of a job script or a command line.

use super::Word;

/// One option, as the page gives it.
#[derive(Debug)]
pub struct Given<'a> {
    pub word: &'a Word,
    pub name: Name,
    pub value: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// Slurm's long name, or PBS's letter.
    Known(&'static str),
    /// Surely wrong, with what to do about it.
    Wrong(String),
    /// Surely wrong, and surely meant as this other option.
    Slip { help: String, meant: String },
    /// A plugin of the site's may add it.
    Foreign,
}

impl Given<'_> {
    /// Without its value.
    pub fn written(&self) -> &str {
        self.word.text.split('=').next().unwrap_or_default()
    }
}
