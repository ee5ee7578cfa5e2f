//! A job, in terms that hold for every scheduler.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// A job id in the form that the scheduler's commands accept: `530035`, `530035_2`, `26[2].pbshost`.
/// A job of another Slurm cluster has that cluster's name after `@`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobId(String);

impl JobId {
    /// Returns `None` if `text` is not a job id. So every `JobId` is safe between single quotes.
    pub fn new(text: &str) -> Option<Self> {
        let is_id = text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-[]+@,".contains(c));
        is_id.then(|| Self(text.to_owned()))
    }

    /// The number that the scheduler printed when the job was submitted. All tasks of an array have the same number.
    pub fn number(&self) -> &str {
        self.0.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default()
    }

    /// The id without its cluster, and the cluster.
    pub fn split(&self) -> (&str, Option<&str>) {
        self.0.split_once('@').map_or((&self.0, None), |(id, cluster)| (id, Some(cluster)))
    }

    /// The index of the task, if the job is a task of an array.
    pub fn task(&self) -> Option<&str> {
        let rest = self.0[self.number().len()..].strip_prefix(['_', '['])?;
        rest.split([']', '.', '@']).next().filter(|task| task.parse::<u32>().is_ok())
    }
}

impl Display for JobId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    /// Slurm gives each task of an array a job number of its own, besides its id.
    pub own_number: String,
    pub name: String,
    pub state: State,
    /// Why the job failed, if more is known than its state and exit code.
    pub cause: Option<String>,
    /// False for `srun`, `salloc` and `qsub -I`. The result of such a job comes from the command that waits for it.
    pub is_batch: bool,
    /// The time of submission in seconds since 1970, by the scheduler's clock.
    pub submitted: i64,
    /// The session id and the host of the process that submitted the job, if the scheduler reports them.
    pub origin: Option<(u32, String)>,
    pub directory: String,
    /// The `HOME` that the job was submitted with, if the scheduler reports it.
    pub home: Option<String>,
    pub node_count: u32,
    /// The job's nodes, as a host list such as `gpu[01-04]`.
    pub nodes: String,
    /// The paths of the job's stdout and stderr. NUL stands for a part of a name that cannot be known.
    pub outputs: Vec<String>,
    /// True if the job asked the scheduler to remove its output files when it succeeds.
    pub removes_output: bool,
    /// True if the job's processes have gone, and the scheduler does not say yet how it ended.
    pub is_ending: bool,
    /// The name of the job's cluster, if the listing asked for that cluster by name.
    pub cluster: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Waiting {
        reason: String,
        obstacle: Option<Obstacle>,
    },
    Running,
    /// `name` is Slurm's name for the state, whichever scheduler ran the job. `exit` is `None` if the job failed before
    /// its script started.
    Ended {
        name: String,
        exit: Option<i32>,
        end: End,
    },
}

/// The reason why a waiting job will not start, however long runbook waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// The job asks for something that it can never get.
    Request,
    ClusterDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Completed,
    Failed,
    Cancelled,
    /// A node failed, or the job was preempted.
    ClusterFault,
    /// The job left the queue between two checks, and the scheduler has no record of how it ended.
    Unknown,
}

impl State {
    pub fn unknown() -> Self {
        Self::Ended { name: "UNKNOWN".to_owned(), exit: None, end: End::Unknown }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Ended { .. })
    }

    pub fn has_completed(&self) -> bool {
        matches!(self, Self::Ended { end: End::Completed, .. })
    }

    /// The script's own exit code, if the job ended because the script did.
    pub fn exit_code(&self) -> Option<i32> {
        match self {
            Self::Ended { name, exit, .. } if ["FAILED", "COMPLETED"].contains(&name.as_str()) => *exit,
            _ => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Waiting { .. } => "PENDING",
            Self::Running => "RUNNING",
            Self::Ended { name, .. } => name,
        }
    }
}

#[cfg(test)]
impl Job {
    /// A batch job on one node, with one output file.
    pub fn example(id: JobId, state: State) -> Self {
        Self {
            own_number: id.number().to_owned(),
            id,
            name: String::new(),
            state,
            cause: None,
            is_batch: true,
            submitted: 0,
            origin: None,
            directory: "/".to_owned(),
            home: None,
            node_count: 1,
            nodes: String::new(),
            outputs: vec!["/log".to_owned()],
            removes_output: false,
            is_ending: false,
            cluster: None,
        }
    }
}
