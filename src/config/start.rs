//! The `[[start]]` tables: the files that some pages take for granted.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::names::last_part;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// The pages that start there: files, directories or globs.
    pub pages: Vec<String>,
    /// What their reader has a copy of: a git URL, a directory on the cluster, or a directory in the project.
    pub copy: String,
    /// The directory in that copy where they start.
    #[serde(default)]
    pub directory: String,
}

impl Start {
    pub fn is_repository(&self) -> bool {
        self.copy.contains("://") || self.copy.trim_end_matches('/').ends_with(".git")
    }

    pub fn is_in_project(&self) -> bool {
        !self.is_repository() && !self.copy.starts_with(['/', '$'])
    }

    /// The name of the copy, in the home.
    pub fn name(&self) -> &str {
        let name = last_part(self.copy.trim_end_matches('/')).trim_end_matches(".git");
        Some(name).filter(|name| !name.is_empty() && !name.contains(['$', '<', ':'])).unwrap_or("examples")
    }

    /// Where the pages start, from the home.
    pub fn path(&self) -> String {
        format!("{}/{}", self.name(), self.directory).trim_end_matches('/').to_owned()
    }
}
