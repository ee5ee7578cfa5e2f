//! The `[cluster.NAME]` tables: where and how guides run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Budget, Duration};
use crate::scheduler::Kind;

/// The cluster that always exists: this machine, with the caller's whole environment.
pub const LOCAL: &str = "local";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    #[serde(skip)]
    pub name: String,
    /// The login node, as given to `ssh`, with any options. Leave it out for this machine.
    pub ssh: Option<String>,
    /// Commands to run before the first step. They are shown with the evidence.
    pub setup: Option<String>,
    /// Where scratch homes go. Variables are expanded on the cluster.
    pub workdir: Option<String>,
    /// Whether guides run in a fresh scratch home or in the real one.
    pub home: Home,
    /// More variables to inherit. `*` stands for any text in a name.
    pub env: Vec<String>,
    /// More variables that name a directory of the user's, as `SCRATCH` does. Each guide gets its own directory there.
    pub scratch: Vec<String>,
    /// Variables that keep their real value, although it is a directory of the user's.
    pub keep: Vec<String>,
    /// The pages that are about this cluster, and about no cluster that does not list them too.
    pub pages: Vec<String>,
    /// Words for which `needs=WORD` holds here.
    pub provides: Vec<String>,
    /// A job that asks for more nodes fails its step.
    pub max_nodes: u32,
    /// What jobs may ask for. Without it, `adopt` keeps to a small one, and `verify` runs all that is marked.
    pub budget: Option<Budget>,
    /// How many parts of guides may be open at once. Most have one job in the queue.
    pub at_once: Option<std::num::NonZeroUsize>,
    /// The cluster's scheduler. By default, the first that answers.
    pub scheduler: Option<Kind>,
    /// The least time between two queries to the scheduler.
    pub query_interval: Option<Duration>,
    /// Options for the scheduler's submit command under `--in-job`.
    pub job_options: Option<String>,
    /// Values for placeholders on this cluster.
    pub fill: BTreeMap<String, Fill>,
    /// Lines of output that hold one of these texts are left out of pages and records.
    pub banner: Vec<String>,
    /// Paths and names to replace in output. The key is what readers see, and the value is what the cluster prints.
    pub aliases: BTreeMap<String, Fill>,
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            name: LOCAL.to_owned(),
            ssh: None,
            setup: None,
            workdir: None,
            home: Home::Scratch,
            env: Vec::new(),
            scratch: Vec::new(),
            keep: Vec::new(),
            pages: Vec::new(),
            provides: Vec::new(),
            max_nodes: 4,
            budget: None,
            at_once: None,
            scheduler: None,
            query_interval: None,
            job_options: None,
            fill: BTreeMap::new(),
            banner: Vec::new(),
            aliases: BTreeMap::new(),
        }
    }
}

impl Cluster {
    /// Its shells see only what a new user's would.
    pub fn is_clean(&self) -> bool {
        self.name != LOCAL && !self.env.iter().any(|name| name == "*")
    }

    /// Its shells inherit all from the caller's, which has read the profiles already.
    pub fn is_inherited(&self) -> bool {
        !self.is_clean() && self.ssh.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Home {
    Scratch,
    Real,
}

/// The value for a placeholder.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, or a table such as { env = \"PROJECT\" }")]
pub enum Fill {
    Text(String),
    /// The value of an environment variable.
    Variable {
        env: String,
    },
}

impl Fill {
    /// `None` if its variable is not set.
    pub fn value(&self) -> Option<String> {
        match self {
            Self::Text(value) => Some(value.clone()),
            Self::Variable { env } => std::env::var(env).ok(),
        }
    }
}
