//! The `[audit]` table: which findings `check` and `audit` keep quiet about.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Findings to silence.
    pub ignore: Vec<Ignore>,
}

/// It silences the findings that fit all that it states.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ignore {
    /// The finding's code, such as `unknown-option`.
    pub code: Option<String>,
    /// A file, a folder or a glob, from the project root.
    pub path: Option<String>,
    /// Text that the finding's message holds.
    pub text: Option<String>,
}
