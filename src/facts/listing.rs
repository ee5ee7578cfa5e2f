//! What a cluster has of one topic, as rows with no mark-up.

use std::collections::{BTreeMap, BTreeSet};

use super::field::Field;
use super::value::Value;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Each is one way to divide the topic into rows, the coarsest first. Authors count nodes with other features as
    /// one kind or as two, and the table decides.
    pub divisions: Vec<Vec<Subject>>,
    /// What a row called "Total" says.
    pub total: Subject,
    /// The columns of a new table. One that would be empty in every row is left out.
    pub columns: Vec<(Field, &'static str)>,
}

/// What one row is about.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// As the cluster spells it. For nodes it is a description.
    pub name: String,
    /// The partitions, features and GPU types by which a row may call its nodes.
    pub labels: BTreeSet<String>,
    /// Not everybody may use it. Its row is kept, but not added.
    pub is_restricted: bool,
    /// A field that is missing is one that the cluster does not tell.
    pub values: BTreeMap<Field, Value>,
}
