//! A job, in terms that hold for every scheduler.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// As the scheduler's own commands take it: `530035`, `530035_2`, `26[2].pbshost`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobId(String);

impl JobId {
    /// `None` for text that is no job id, so that one is always safe between single quotes.
    pub fn new(text: &str) -> Option<Self> {
        let is_id = text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-[]+@,".contains(c));
        is_id.then(|| Self(text.to_owned()))
    }

    /// The number that was announced when it was submitted. The tasks of an array share it.
    pub fn number(&self) -> &str {
        self.0.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default()
    }

    /// Which task of an array it is.
    pub fn task(&self) -> Option<&str> {
        let rest = self.0[self.number().len()..].strip_prefix(['_', '['])?;
        rest.split([']', '.']).next().filter(|task| task.parse::<u32>().is_ok())
    }
}

impl Display for JobId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub id: JobId,
    /// The number that a task of a Slurm array has besides its id.
    pub own_number: String,
    pub name: String,
    pub state: State,
    /// Why it failed, where more is known than its state and exit code tell.
    pub cause: Option<String>,
    /// False for `srun`, `salloc` and `qsub -I`, which are judged by the command that waits for them.
    pub is_batch: bool,
    /// In seconds since 1970, by the scheduler's clock.
    pub submitted: i64,
    /// The session id and the host of the process that submitted it, where the scheduler tells.
    pub origin: Option<(u32, String)>,
    pub folder: String,
    /// The `HOME` that it was submitted with, where the scheduler tells.
    pub home: Option<String>,
    pub node_count: u32,
    /// As a host list.
    pub nodes: String,
    /// Its stdout and stderr. NUL stands for a part of the name that cannot be known.
    pub outputs: Vec<String>,
    /// It asked for its output files to be removed if it succeeds.
    pub removes_output: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Waiting {
        reason: String,
        obstacle: Option<Obstacle>,
    },
    Running,
    /// `name` is in Slurm's words, for every scheduler. A job that failed before its script started has no `exit`.
    Ended {
        name: String,
        exit: Option<i32>,
        end: End,
    },
}

/// Why waiting is of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The job asks for what it can never have.
    Request,
    ClusterDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Completed,
    Failed,
    Cancelled,
    /// A node failed, or the job was preempted.
    ClusterFault,
    /// The scheduler forgot the job before it was seen to end.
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
            folder: "/".to_owned(),
            home: None,
            node_count: 1,
            nodes: String::new(),
            outputs: vec!["/log".to_owned()],
            removes_output: false,
        }
    }
}
