//! The packages that a cluster offers as modules.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Each package, by the name that loads its default version.
pub type Catalogue = BTreeMap<String, Package>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    /// In natural order, so 3.3 comes before 3.10.
    pub versions: Vec<Version>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub default: String,
    /// Plain text, on one line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// An `http` or `https` URL, or nothing.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub home_page: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    /// Empty for a module that has no version.
    pub name: String,
    /// The ways to this version, the best first. Each is the modules to load first, in order. There is none if the
    /// version loads by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Vec<String>>,
}

impl Package {
    pub fn version(&self, name: &str) -> Option<&Version> {
        self.versions.iter().find(|version| version.name == name)
    }
}

/// The word that loads exactly this version.
pub fn full_name(package: &str, version: &str) -> String {
    if version.is_empty() { package.to_owned() } else { format!("{package}/{version}") }
}
