//! What runbook asks of a scheduler. Each method builds a bash script or reads its reply, and none starts a process.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pbs::Pbs;
use super::slurm::Slurm;
use super::{Doubt, Job, JobId, LoginNode, Survey, Words};

pub trait Scheduler: Sync {
    fn kind(&self) -> Kind;

    fn words(&self) -> &'static Words;

    /// Prints the version, and fails if this scheduler is not set up here.
    fn detect(&self) -> &'static str;

    /// The name and version for a record, if `line` is this scheduler's reply to [`Self::detect`].
    fn version(&self, line: &str) -> Option<String>;

    /// One query for all of the user's jobs, finished ones included. Those from before `since` may be left out.
    fn list(&self, since: i64) -> String;

    fn read_list(&self, status: i32, reply: &str) -> Result<Vec<Job>, Unreadable>;

    /// Lists the jobs that [`Self::submitter`] has noted in `folder`, as they were when submitted. It asks no server.
    ///
    /// This is for a scheduler that may forget a job before any listing shows it. [`Self::read_list`] reads the reply.
    fn noted(&self, _folder: &str) -> Option<String> {
        None
    }

    /// Asks how jobs ended that the listing no longer has. `folder` is the one that [`Self::submitter`] was given.
    fn recall(&self, jobs: &[JobId], folder: &str) -> String;

    /// The jobs whose end the reply proves.
    fn read_recalled(&self, status: i32, reply: &str) -> Result<Vec<(JobId, super::State)>, Unreadable>;

    fn cancel(&self, jobs: &[JobId]) -> String;

    /// Defines the bash function `__rb_submit`, if the guide's batch jobs must be submitted through one.
    ///
    /// It is called with the arguments and the input of [`Words::submit`], whose path is in `$__rb_real`. It must print
    /// and return what that program does. It may keep files in `$__rb_folder`. A job may inherit the environment, so
    /// each variable's name starts with `__rb_`.
    fn submitter(&self) -> Option<&'static str> {
        None
    }

    /// Submits the `script` that carries a whole guide. It yields to the jobs that guides submit themselves.
    fn carry(&self, script: &str, log: &str, options: &str, node: Option<&str>) -> String;

    /// The least number of nodes that a batch script asks for, if it says.
    fn node_count(&self, script: &str) -> Option<u32>;

    /// Has the scheduler judge the script in `file`, a shell word, and leaves nothing queued.
    fn try_script(&self, file: &str) -> String;

    /// Asks for the limits that [`Self::try_script`] does not check.
    fn limits(&self) -> Option<&'static str>;

    /// Why a script that passed its trial could still never start, given the reply to [`Self::limits`].
    fn check_trial(&self, script: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable>;

    /// Learns the cluster's queues and nodes, for `audit`.
    fn survey<'a>(&self, login: &'a dyn LoginNode) -> Result<Box<dyn Survey + 'a>, Doubt>;

    /// The cluster's name, if this scheduler has one for it.
    fn cluster_name(&self, _login: &dyn LoginNode) -> Result<Option<String>, Doubt> {
        Ok(None)
    }
}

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

impl Kind {
    pub const ALL: [Self; 3] = [Self::Slurm, Self::OpenPbs, Self::Torque];

    pub fn scheduler(self) -> Option<&'static dyn Scheduler> {
        match self {
            Self::Slurm => Some(&Slurm),
            Self::OpenPbs => Some(&Pbs::Open),
            Self::Torque => Some(&Pbs::Torque),
            Self::None => None,
        }
    }
}

/// A query failed, or its reply is cut short or in an unknown form. The text says which, and quotes the reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(pub String);

impl Unreadable {
    /// For a query that failed: its last line is the scheduler's complaint.
    pub fn complaint(reply: &str) -> Self {
        Self(reply.trim().lines().last().unwrap_or("the scheduler gave no answer").to_owned())
    }

    /// For a reply that `command` gave without an error. `part` is what cannot be read, and may be empty.
    pub fn reply_of(command: &str, part: &str) -> Self {
        match part.trim().lines().next() {
            Some(line) => Self(format!("the reply of `{command}` cannot be read: {line}")),
            None => Self(format!("`{command}` printed nothing")),
        }
    }
}

impl Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
