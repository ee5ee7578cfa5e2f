//! The stored form of a record. Fields may be added; any other change needs a new `FORMAT` and a migration.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{GuideVerdict, Verdict};

pub const FORMAT: u32 = 1;

/// The format that a record or a line of history says it has, or 0. A newer one may have any other shape.
pub fn stated_format(json: &[u8]) -> u32 {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    serde_json::from_slice(json).map_or(0, |Version { format }| format)
}

/// What is known of one guide on one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub guide: String,
    pub cluster: String,
    pub run: Run,
    /// In the order of the page, without the steps that do not exist on this cluster.
    pub steps: Vec<StepRecord>,
}

/// The latest run. If it found the cluster unavailable, some of the record's steps come from an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub time: Timestamp,
    pub seconds: f64,
    pub verdict: GuideVerdict,
    /// That of the first step that failed or was unavailable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The version of runbook.
    pub runbook: String,
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<String>,
    /// Under `--nodes`, every node's verdict. The steps are then those of the worst.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<NodeVerdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeVerdict {
    pub node: String,
    pub verdict: GuideVerdict,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub os: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduler: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gpus: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    /// Ties all of this to the step's commands and to those before it.
    pub hash: String,
    pub line: usize,
    pub time: Timestamp,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Absent if the step did not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Kept while the verdict is neither `pass` nor `drift`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_pass: Option<Evidence>,
}

impl StepRecord {
    pub fn warnings(&self) -> &[String] {
        self.evidence.as_ref().map_or(&[], |evidence| &evidence.warnings)
    }

    /// The evidence of its latest `pass` or `drift`.
    pub(super) fn last_worked(&self) -> Option<&Evidence> {
        if self.verdict.worked() { self.evidence.as_ref() } else { self.last_pass.as_ref() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub time: Timestamp,
    pub seconds: f64,
    /// One for each command that ran, or one for a script, program or job. None for a file, or a pass under `quiet`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    pub node: String,
    /// The interactive job that the step ran in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// Loaded when the step ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// The batch jobs that the step submitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<JobRecord>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, f64>,
    /// Failures that a script or a pipe passed over, and what could not be seen. Each is a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The placeholders that were filled, never their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filled: Vec<String>,
    #[serde(skip_serializing_if = "Extent::is_whole")]
    pub extent: Extent,
    #[serde(flatten)]
    pub machine: Machine,
}

/// How much of a step was tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    #[default]
    Ran,
    Accepted,
    Loaded,
    Cancelled,
}

impl Extent {
    fn is_whole(&self) -> bool {
        *self == Self::Ran
    }

    /// What must be said beside the verdict, lest it claim too much.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Ran => None,
            Self::Accepted => Some("accepted by the scheduler, not run"),
            Self::Loaded => Some("compiled by NVRTC and loaded on the GPU, not run"),
            Self::Cancelled => Some("submitted, and cancelled by the guide before it ended"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobRecord {
    pub id: String,
    pub state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub nodes: String,
}

impl Record {
    /// Takes over from the record that this one replaces: the last verdict of each step that the cluster kept from
    /// running, and the last pass of each that did not work.
    pub fn inherit(&mut self, previous: &Self) {
        let before: HashMap<&str, &StepRecord> = previous.steps.iter().map(|step| (&*step.hash, step)).collect();
        let mut cluster_at_fault = false;
        for step in &mut self.steps {
            match step.verdict {
                Verdict::Unavailable => cluster_at_fault = true,
                Verdict::Fail => cluster_at_fault = false,
                _ => {}
            }
            let Some(&old) = before.get(&*step.hash) else { continue };
            let kept_from_running = step.verdict == Verdict::Unavailable
                || step.verdict == Verdict::Blocked && (cluster_at_fault || self.run.verdict != GuideVerdict::Fail);
            if kept_from_running && old.verdict != Verdict::Unavailable {
                *step = StepRecord { line: step.line, ..old.clone() };
            } else if !step.verdict.worked() {
                step.last_pass = old.last_worked().cloned();
            }
        }
    }
}
