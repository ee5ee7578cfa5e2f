//! What `--update` would write for a step.

use serde::{Deserialize, Serialize};

use crate::guide::remarks::Remark;
use crate::page::Row;

/// Output that the page lacks, or shows differently.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    /// The index of the command that the output belongs below. `None` if it is the output of the whole step.
    pub command: Option<usize>,
    /// What the page shows there, without its `remarks`.
    pub shown: Vec<String>,
    pub remarks: Vec<Remark>,
    pub live: Vec<String>,
    /// The indexes of the lines that differ only in ignored values. They are known only if both sides have the same
    /// number of lines.
    pub excused: Vec<usize>,
    /// For a table, a fact or a picture, its index among the step's targets, and what it should hold.
    pub target: Option<(usize, Content)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// `removed` names the rows that the cluster no longer has.
    Rows {
        rows: Vec<Row>,
        removed: Vec<String>,
    },
    Words(String),
    /// The file, in Base64.
    Picture(String),
}

impl Rewrite {
    /// What the report says of the rows that go.
    pub fn removal(&self) -> Option<String> {
        let Some((_, Content::Rows { removed, .. })) = &self.target else { return None };
        let names = Vec::from_iter(removed.iter().map(|name| format!("`{name}`"))).join(", ");
        (!removed.is_empty()).then(|| format!("the {} of {names}", if removed.len() == 1 { "row" } else { "rows" }))
    }
}
