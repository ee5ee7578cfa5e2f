//! What an audit found on one cluster: for each page, how many of its claims hold, and those that do not.
//!
//! Only `time` changes in a night on which the pages and the cluster stayed the same. Fields may be added.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Severity;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub format: u32,
    pub cluster: String,
    /// When the pages were judged, but for those that have a time of their own.
    pub time: Timestamp,
    /// The cluster did not answer the latest audit. The pages that needed an answer keep their earlier results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outage: Option<AuditOutage>,
    /// By path. A page that makes no claim about this cluster, and needs no review, is left out.
    pub pages: BTreeMap<String, PageClaims>,
    /// The latest errors that came or went, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<ClaimChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditOutage {
    pub since: Timestamp,
    pub latest: Timestamp,
    /// How many audits in a row it has stopped.
    pub runs: usize,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PageClaims {
    /// The digest of the page's claims when it was judged.
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    /// How many claims of each kind were judged, and hold.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub held: BTreeMap<ClaimKind, usize>,
    /// How many could not be judged.
    pub unjudged: usize,
    /// How many shell blocks that are no steps hold a claim that was judged.
    pub checked_blocks: usize,
    /// Which those are, if not all: for each such block in turn, `x` if it does and `-` if not.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub checked_pattern: String,
    /// In the order of the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<FalseClaim>,
    /// Why a person should read the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClaimKind {
    Module,
    Job,
    Program,
    Package,
    Path,
    Image,
    /// A partition, a QOS, a feature or a type of GPU that a sentence or a table names.
    Name,
    /// A figure in a table of partitions or nodes.
    Figure,
    Link,
}

impl ClaimKind {
    /// In the singular. An `s` makes the plural.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Job => "job request",
            Self::Program => "program",
            Self::Package => "package",
            Self::Path => "path",
            Self::Image => "container image",
            Self::Name => "scheduler name",
            Self::Figure => "figure",
            Self::Link => "link",
        }
    }
}

/// An error is what the cluster itself refused, and readers see it. A warning is a guess, and only staff see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FalseClaim {
    pub severity: Severity,
    /// As `content/rules.md` lists it.
    pub code: String,
    /// It is the same on every page that has this fault. Names stand in backticks.
    pub message: String,
    /// What the cluster has now, or what to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The included file that holds the claim, if the page itself does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: usize,
    /// The text of that line without the white space around it, cut to 400 bytes.
    pub text: String,
    /// The first audit that found it.
    pub since: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimChange {
    pub time: Timestamp,
    pub page: String,
    pub message: String,
    /// The error went. Otherwise it came.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mended: bool,
}

impl Audit {
    pub fn time_of(&self, page: &PageClaims) -> Timestamp {
        page.time.unwrap_or(self.time)
    }
}
