//! What runbook asks of a scheduler. Each method builds a bash script or reads its reply, and none starts a process.

use super::{Doubt, Job, JobId, Kind, LoginNode, State, Survey, Unreadable, Words};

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
    fn read_recalled(&self, status: i32, reply: &str) -> Result<Vec<(JobId, State)>, Unreadable>;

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
