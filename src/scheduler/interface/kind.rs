//! The names by which a cluster's settings choose a scheduler.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The value of a cluster's `scheduler` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Slurm, also behind its own `qsub`.
    #[serde(alias = "Slurm")]
    Slurm,
    /// OpenPBS or PBS Professional.
    #[serde(alias = "OpenPbs")]
    OpenPbs,
    /// Torque.
    #[serde(alias = "Torque")]
    Torque,
    /// No scheduler is asked, even if one is installed.
    None,
}
