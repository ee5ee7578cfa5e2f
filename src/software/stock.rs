//! What is stored of a cluster's software: what it has now, and what has come and gone.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Catalogue;

pub const FORMAT: u32 = 1;
/// Enough for the feed, even after a night in which a whole software stack came.
const CHANGES_KEPT: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stock {
    pub format: u32,
    pub cluster: String,
    /// When the packages were first seen as they are now.
    pub time: Timestamp,
    pub packages: Catalogue,
    /// The oldest first.
    #[serde(default)]
    pub changes: Vec<Change>,
}

/// The versions of one package that one reading found to have come or gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub time: Timestamp,
    pub package: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
}

impl Stock {
    /// The stock after `packages` were read at `time`. What the first reading finds is no news.
    pub(super) fn after(before: Option<Self>, cluster: &str, packages: &Catalogue, time: Timestamp) -> Self {
        let mut changes = Vec::new();
        if let Some(before) = before {
            changes = before.changes;
            let gone = before.packages.keys().filter(|name| !packages.contains_key(*name));
            for name in packages.keys().chain(gone) {
                let added = only_in(packages, &before.packages, name);
                let removed = only_in(&before.packages, packages, name);
                if !added.is_empty() || !removed.is_empty() {
                    changes.push(Change { time, package: name.clone(), added, removed });
                }
            }
            changes.drain(..changes.len().saturating_sub(CHANGES_KEPT));
        }
        Self { format: FORMAT, cluster: cluster.to_owned(), time, packages: packages.clone(), changes }
    }

    /// JSON with a line for each package and each change, so that a diff shows what happened.
    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        use serde_json::to_string as json;
        let lines = |lines: Vec<String>| lines.iter().map(|line| format!("\n    {line}")).collect::<Vec<_>>().join(",");
        let packages = self.packages.iter().map(|(name, package)| Ok(format!("{}: {}", json(name)?, json(package)?)));
        Ok(format!(
            "{{\n  \"format\": {},\n  \"cluster\": {},\n  \"time\": {},\n  \"packages\": {{{}\n  }},\n  \"changes\": [{}\n  ]\n}}\n",
            self.format,
            json(&self.cluster)?,
            json(&self.time)?,
            lines(packages.collect::<serde_json::Result<_>>()?),
            lines(self.changes.iter().map(json).collect::<serde_json::Result<_>>()?),
        ))
    }
}

/// The versions of a package that `one` has and `other` lacks.
fn only_in(one: &Catalogue, other: &Catalogue, name: &str) -> Vec<String> {
    let versions = one.get(name).into_iter().flat_map(|package| &package.versions).map(|version| &version.name);
    versions
        .filter(|version| other.get(name).is_none_or(|package| package.version(version).is_none()))
        .cloned()
        .collect()
}
