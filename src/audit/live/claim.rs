//! One thing that a page says about a cluster.

use std::ops::Range;

use super::inventory::Noun;
use super::reason::Reason;
use crate::record::ClaimKind;

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    pub span: Range<usize>,
    /// It tells the claim from others of its kind on the page, wherever its line moves.
    pub subject: String,
    /// The name that it stands or falls with, if an inventory lists such names.
    pub name: Option<(Noun, String)>,
}

/// From the surest to the least sure: how sure it is that the page means a thing on this cluster. It is sure in any case if the claim once held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    /// Its findings are warnings.
    Likely,
    /// It gets no finding. With a reason it counts as not judged, and without one it is no claim.
    Unsure(Option<Reason>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Holds,
    /// The flag says that the cluster is known to have had what it names.
    False(bool),
    Unjudged(Reason),
    /// It never held, and its page may be about another machine. The rest of the page decides.
    InDoubt,
}

impl Claim {
    pub fn new(kind: ClaimKind, span: &Range<usize>, subject: impl Into<String>) -> Self {
        Self { kind, span: span.clone(), subject: subject.into(), name: None }
    }

    /// The claim that the cluster has a module, a partition or the like of this name.
    pub fn of_name(noun: Noun, span: &Range<usize>, name: &str) -> Self {
        let claim = match noun {
            Noun::Module => Self::new(ClaimKind::Module, span, name),
            _ => Self::new(ClaimKind::Name, span, format!("{noun:?} {name}")),
        };
        Self { name: Some((noun, name.to_owned())), ..claim }
    }

    /// Stored inventories hold these keys.
    pub fn key(&self) -> String {
        format!("{} {}", self.kind.noun(), self.subject)
    }
}
