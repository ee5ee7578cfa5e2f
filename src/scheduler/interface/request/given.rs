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
    /// The name is certainly wrong. The text says what to do about it.
    Wrong(String),
    /// The name is certainly wrong, and `meant` is certainly the option that the author meant.
    Slip { help: String, meant: String },
    /// The scheduler has no such option, but a plugin at the site may add it.
    Foreign,
}

impl Given<'_> {
    /// Returns the option as it is written, without its value.
    pub fn written(&self) -> &str {
        self.word.text.split('=').next().unwrap_or_default()
    }
}
