//! The `[audit]` table: what the site adds to its scheduler, and how `check` and `audit` treat each finding.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Duration;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Findings to silence.
    pub ignore: Vec<Ignore>,
    /// The severity of each code that should not have its usual one.
    pub severity: BTreeMap<String, Level>,
    /// Options that the site's plugins add to the scheduler, such as `--uenv`.
    pub options: Vec<String>,
    /// Variables that the site sets, whose names look like a scheduler's.
    pub variables: Vec<String>,
    /// The site's own programs that `adopt` may mark to be run.
    pub programs: Vec<String>,
    /// Pages about machines that are no cluster of these settings: files, directories or globs.
    pub elsewhere: Vec<String>,
    /// Old clusters, hosts and paths, each with its successor. An empty text says that there is none.
    pub retired: BTreeMap<String, String>,
    /// A page with no claim that holds needs a review when it has not changed for so long. The default is `730d`.
    pub review_after: Option<Duration>,
    /// Which pages show readers what the audit found.
    pub headings: Headings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Headings {
    #[default]
    All,
    /// Only the pages that have a directive.
    Guides,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Off,
}

/// It silences the findings that fit all that it states.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ignore {
    /// The finding's code, such as `unknown-option`.
    pub code: Option<String>,
    /// A file, a directory or a glob, from the project root.
    pub path: Option<String>,
    /// Any part of the finding's message.
    pub text: Option<String>,
    /// The whole name of the option, module or the like that the message quotes.
    pub name: Option<String>,
}
