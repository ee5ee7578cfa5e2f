//! The stored form of a record. Fields may be added; any other change needs a new `FORMAT` and a migration.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{GuideVerdict, Verdict};

/// Format 1 has the same fields. A record of format 2 may have been confirmed by runs that are not in its file, and an
/// older runbook would miss those.
pub const FORMAT: u32 = 2;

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
    /// A short hash of this step alone. It is empty in older records.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub own: String,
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

    pub fn failed_tries(&self) -> &[FailedTry] {
        self.evidence.as_ref().map_or(&[], |evidence| &evidence.failed_tries)
    }

    /// Whether it worked, but only after it had failed.
    pub fn is_flaky(&self) -> bool {
        self.verdict.worked() && !self.failed_tries().is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub time: Timestamp,
    /// The latest run that had the same results. Everything else here is from the run at `time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<Timestamp>,
    pub seconds: f64,
    /// One for each command that ran, or one for a script, program or job. None for a file, or a pass under `quiet`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    pub node: String,
    /// The job that the step ran in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// True if `job` is known to be an interactive job.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interactive: bool,
    /// Loaded when the step ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// What the step's commands did to the modules. It is absent if none was ever loaded, and in older records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module_changes: Option<Vec<ModuleChange>>,
    /// The cluster's `setup`, if this evidence was kept from an earlier run. It is empty if that run had none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<String>,
    /// The index of the command that failed. In a script, it is the index of the line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<usize>,
    /// After a `drift`, the page's lines against the real ones. Each starts with `-`, `+` or a space.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<String>,
    /// After a `drift`, a digest of the output that the nightly has offered for the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offered: Option<String>,
    /// For a table or a fact, a digest of what the page showed when it was found to be right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
    /// The batch jobs that the step submitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<JobRecord>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, f64>,
    /// Failures that a script or a pipe passed over, and what could not be seen. Each is a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Under `retries=`, the tries that failed before this one, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_tries: Vec<FailedTry>,
    /// The placeholders that were filled, never their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filled: Vec<String>,
    /// The caller's variables that gave the step's jobs an option which the page leaves out, never their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
    #[serde(skip_serializing_if = "Extent::is_whole")]
    pub extent: Extent,
    #[serde(flatten)]
    pub machine: Machine,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModuleChange {
    /// The command that made the change, counted from 1.
    pub command: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaded: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unloaded: Vec<String>,
}

impl Evidence {
    /// Notes the modules that are loaded after the step's first `commands` commands.
    pub fn note_modules(&mut self, commands: usize, modules: &[String]) {
        let only_in = |these: &[String], those: &[String]| -> Vec<String> {
            these.iter().filter(|module| !those.contains(module)).cloned().collect()
        };
        let (loaded, unloaded) = (only_in(modules, &self.modules), only_in(&self.modules, modules));
        if !loaded.is_empty() || !unloaded.is_empty() {
            let change = (commands > 0).then_some(ModuleChange { command: commands, loaded, unloaded });
            self.module_changes.get_or_insert_default().extend(change);
        }
        modules.clone_into(&mut self.modules);
    }

    /// The modules that were loaded after the step's first `commands` commands.
    pub(super) fn modules_after(&self, commands: usize) -> Vec<&str> {
        let mut modules: Vec<&str> = self.modules.iter().map(String::as_str).collect();
        for change in self.module_changes.iter().flatten().rev().take_while(|change| change.command > commands) {
            modules.retain(|module| !change.loaded.iter().any(|loaded| loaded == module));
            modules.extend(change.unloaded.iter().map(String::as_str));
        }
        modules
    }

    /// The output of all the step's commands.
    pub fn output(&self) -> String {
        self.outputs.iter().filter(|output| !output.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FailedTry {
    pub reason: String,
    #[serde(flatten)]
    pub evidence: Evidence,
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
    /// A table or a fact was held against the cluster's description.
    Compared,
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
            Self::Compared => Some("compared with what the cluster reports"),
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
    /// The cluster's `setup` when a step of this record gave `evidence`. It is empty if there was none.
    pub fn setup_of<'a>(&'a self, evidence: &'a Evidence) -> &'a str {
        evidence.setup.as_ref().or(self.run.setup.as_ref()).map_or("", String::as_str)
    }

    /// A step's evidence, ready to be kept in a later record, which may have another `setup`.
    fn kept(&self, step: &StepRecord) -> Option<Evidence> {
        let evidence = step.evidence.as_ref()?;
        Some(Evidence { setup: Some(self.setup_of(evidence).to_owned()), ..evidence.clone() })
    }

    /// The evidence of a step's latest `pass` or `drift`.
    pub(super) fn last_worked(&self, step: &StepRecord) -> Option<Evidence> {
        if step.verdict.worked() { self.kept(step) } else { step.last_pass.clone() }
    }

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
            let Some(&old) = before.get(&*step.hash) else {
                // An earlier step was edited. The verdict is lost with that, but the last good output still helps.
                let like = previous.steps.iter().filter(|old| old.own == step.own && !step.verdict.worked());
                let old = like.min_by_key(|old| old.line.abs_diff(step.line));
                step.last_pass = old.and_then(|old| previous.last_worked(old));
                continue;
            };
            let kept_from_running = step.verdict == Verdict::Unavailable
                || step.verdict == Verdict::Blocked && (cluster_at_fault || self.run.verdict != GuideVerdict::Fail);
            if kept_from_running && old.verdict != Verdict::Unavailable {
                *step = StepRecord { line: step.line, evidence: previous.kept(old), ..old.clone() };
            } else if !step.verdict.worked() {
                step.last_pass = previous.last_worked(old);
            }
        }
    }
}

/// A warning is stored as its sentence, so the texts here and below must never change.
///
/// How the warning of a failure ends: in a script, a pipe, a line of several commands, and the background.
pub const PASSED_OVER: [&str; 4] =
    [", and the script went on", ", and the pipe hid that", ", and the line went on", ", in the background"];

/// True for the warning of a job that runbook did not follow to its end.
pub fn is_unfollowed_job(warning: &str) -> bool {
    warning.ends_with("runbook cannot follow") || warning.ends_with("runbook cannot follow it")
}

/// True for the warnings that only a `lenient` step may pass with. All others say what runbook could not see.
pub(super) fn needs_lenient(warning: &str) -> bool {
    is_unfollowed_job(warning) || PASSED_OVER.iter().any(|ending| warning.ends_with(ending))
}
