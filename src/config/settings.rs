//! What `runbook.toml` can hold. The comments on the fields become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cluster, Duration, Fill};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The name of the site.
    pub title: Option<String>,
    /// The address at which the site is published.
    pub base_url: Option<String>,
    /// The folders that hold pages. The first is served at the top of the site, the others under their names.
    pub sources: Vec<String>,
    /// A verdict older than this is stale.
    pub max_age: Option<Duration>,
    /// The cluster whose output is compared with the pages and written into them.
    pub primary: Option<String>,
    /// Variables whose values must reach no page, record, report or log.
    pub secrets: Vec<String>,
    /// The site's own commands that open a shell.
    pub shells: Vec<String>,
    /// Values for placeholders, on every cluster.
    pub fill: BTreeMap<String, Fill>,
    /// The command that runs a program in each language. `{file}` is the source, and `{program}` a name for a binary.
    pub languages: BTreeMap<String, String>,
    /// The places where guides can run.
    pub cluster: BTreeMap<String, Cluster>,
}
