//! What runbook asks of a scheduler. Each method builds a bash script or reads its reply, and none starts a process.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::request::Syntax;
use super::{Account, Doubt, Job, JobId, LoginNode, Printed, State, Survey, Unreadable, Variables, Words};

pub trait Scheduler: Sync {
    fn kind(&self) -> Kind;

    fn words(&self) -> &'static Words;

    /// Returns a script that prints the version. The script fails if this scheduler is not set up on the host.
    fn detect(&self) -> &'static str;

    /// Returns the name and version for a record, if `line` is this scheduler's reply to [`Self::detect`].
    fn version(&self, line: &str) -> Option<String>;

    /// Returns one query for all of the user's jobs, including finished ones. It may leave out jobs from before
    /// `since`. It also asks the other `clusters`, which [`Self::clusters_in`] has named.
    fn list(&self, since: i64, clusters: &[String]) -> String;

    /// The clusters that an accepted job may have gone to. `text` holds the submission and the reply.
    fn clusters_in(&self, _text: &str) -> Vec<String> {
        Vec::new()
    }

    fn read_list(&self, status: i32, reply: &str) -> Result<Vec<Job>, Unreadable>;

    /// Returns a script that lists the jobs which [`Self::submitter`] has saved in `directory`, as they were at
    /// submission. The script does not contact the server.
    ///
    /// This is for a scheduler that may forget a job before any listing shows it. [`Self::read_list`] reads the reply.
    fn noted(&self, _directory: &str) -> Option<String> {
        None
    }

    /// Returns a query for the final state of jobs that are no longer in the listing. `directory` is the directory that
    /// [`Self::submitter`] was given.
    fn recall(&self, jobs: &[JobId], directory: &str) -> String;

    /// Returns only the jobs whose final state the reply proves.
    fn read_recalled(&self, status: i32, reply: &str) -> Result<Vec<(JobId, State)>, Unreadable>;

    fn cancel(&self, jobs: &[JobId]) -> String;

    /// Defines the bash function `__rb_submit`, if the guide's batch jobs must be submitted through one.
    ///
    /// The function gets the arguments and the input of [`Words::submit`], whose path is in `$__rb_real`. It must give
    /// the same output and exit code as that program. It may keep files in `$__rb_directory`. The name of each of its
    /// variables must start with `__rb_`, because a job may inherit the environment.
    fn submitter(&self) -> Option<&'static str> {
        None
    }

    /// Returns the command that submits `script`, which runs a whole guide inside a job. This job gives way to the jobs
    /// that guides submit themselves.
    fn carry(&self, script: &str, log: &str, options: &str, node: Option<&str>) -> String;

    /// Returns the smallest number of nodes that a job script asks for, or `None` if the script does not say.
    fn node_count(&self, script: &str) -> Option<u32>;

    /// Returns a command that makes the scheduler check the job script in `file`, and leaves no job in the queue.
    /// `file` is already a shell word.
    fn try_script(&self, file: &str) -> String;

    /// Returns a query for the limits that [`Self::try_script`] does not check.
    fn limits(&self, script: &str) -> Option<String>;

    /// Says why a job could never start although [`Self::try_script`] accepted its script, and printed `said`. `status`
    /// and `limits` are the exit code and the output of [`Self::limits`].
    fn check_trial(&self, script: &str, said: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable>;

    /// Asks the cluster for its queues and nodes, for `audit`.
    fn survey<'a>(&self, login: &'a dyn LoginNode) -> Result<Box<dyn Survey + 'a>, Doubt>;

    /// The cluster's name, if this scheduler has one for it.
    fn cluster_name(&self, _login: &dyn LoginNode) -> Result<Option<String>, Doubt> {
        Ok(None)
    }
}

/// Schedulers that share their commands and job scripts, as OpenPBS and Torque do.
pub struct Family {
    pub schedulers: &'static [&'static dyn Scheduler],
    pub words: &'static Words,
    pub syntax: &'static dyn Syntax,
    pub account: &'static Account,
    pub printed: &'static Printed,
    pub variables: &'static Variables,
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
