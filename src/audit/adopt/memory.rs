//! What `--try` has learnt. It is stored, so that a run can be resumed and a later `adopt` proposes nothing that failed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::atomic;
use crate::config::{Config, FILE_NAME};
use crate::diagnostic::{Diagnostic, Result};
use crate::scheduler::Resources;

const PATH: &str = ".runbook/tried.json";
/// The cluster may have been mended since.
const RESUMED_WITHIN: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    began: Timestamp,
    /// A digest of the settings and the cluster's name.
    settings: String,
    /// By a digest of the block's commands, and of all before it on its page.
    pub blocks: BTreeMap<String, Learnt>,
    /// The digests of the parts that have passed twice.
    pub passed: BTreeSet<String>,
    /// What each cluster had when it was tried on.
    #[serde(default)]
    pub descriptions: BTreeMap<String, Resources>,
    /// For each step that has passed since this run began, a digest of its last output.
    #[serde(skip)]
    pub printed: HashMap<String, blake3::Hash>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learnt {
    /// Why the block cannot be run, and why the scheduler cannot try it either.
    pub not_run: Option<String>,
    pub not_tried: Option<String>,
    pub output: Option<Output>,
    /// It has failed in a part of its own.
    pub needs_earlier_steps: bool,
    /// The cluster kept it from being judged, so the next `--try` starts it again.
    #[serde(skip)]
    pub postponed: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// Both runs printed the same, and the page shows something else.
    Differs,
    Varies,
}

impl Learnt {
    pub fn add(&mut self, new: Self) {
        *self = Self {
            not_run: new.not_run.or(self.not_run.take()),
            not_tried: new.not_tried.or(self.not_tried.take()),
            output: new.output.or(self.output),
            needs_earlier_steps: new.needs_earlier_steps || self.needs_earlier_steps,
            postponed: new.postponed.or(self.postponed.take()),
        };
    }
}

impl Memory {
    /// The file only saves time, so one that cannot be read counts as empty.
    pub fn read(config: &Config) -> Self {
        let bytes = std::fs::read(config.root.join(PATH)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Only what still holds for a run on `cluster`.
    pub fn resumed(self, config: &Config, cluster: &str) -> Self {
        let file = std::fs::read(config.root.join(FILE_NAME)).unwrap_or_default();
        let (settings, now) =
            (blake3::hash(&[&file, cluster.as_bytes()].concat()).to_hex().to_string(), Timestamp::now());
        let holds = self.settings == settings && now.duration_since(self.began) < RESUMED_WITHIN;
        if holds { self } else { Self { began: now, settings, ..Self::default() } }
    }

    pub fn save(&self, config: &Config) -> Result<()> {
        atomic::write(&config.root.join(PATH), format!("{:#}\n", serde_json::json!(self)).as_bytes())
            .map_err(|cause| Diagnostic::io("write", PATH, &cause))
    }
}
