//! A mistake in the options of a request.

use super::Word;
use crate::diagnostic::Diagnostic;

pub struct Objection<'a> {
    pub mistake: Mistake,
    /// The word that has to change.
    pub word: &'a Word,
    pub diagnostic: Diagnostic,
    pub(in crate::scheduler::interface) meant: Option<String>,
}

impl Objection<'_> {
    /// The option that should replace the one in the word, if there is no doubt about it.
    pub fn meant(&self) -> Option<&str> {
        self.meant.as_deref()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    UnknownOption,
    UnknownPartition,
    UnknownQos,
    UnknownConstraint,
    UnavailableGpus,
    OverTimeLimit,
    RejectedJob,
}

impl Mistake {
    pub fn at(self, word: &Word, diagnostic: Diagnostic) -> Objection<'_> {
        Objection { mistake: self, word, diagnostic, meant: None }
    }
}
