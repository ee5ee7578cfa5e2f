//! Why a block gets no directive, or only a weaker one.

use std::fmt::{self, Display};

/// What would keep a file from passing if it were run.
pub type Content = Vec<Obstacle>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A person must decide whether it may run. The text says why.
    Risk(String),
    Placeholder(String),
    MissingFile(String),
    UnknownProgram(String),
    /// The id of a job that no step submits.
    ExampleJob(String),
    /// The scheduler lacks it, and the site has not declared it.
    UnknownOption(String),
    /// It may well fail, for the reason in the text.
    Doubt(String),
    /// `check` has a finding in it.
    Fault(String),
    /// What happened under `--try`.
    Failed(String),
    /// It is a fragment, or cannot pass for another reason. The text says which.
    Other(String),
}

impl Obstacle {
    pub fn other(text: impl Into<String>) -> Self {
        Self::Other(text.into())
    }

    pub fn doubt(text: impl Into<String>) -> Self {
        Self::Doubt(text.into())
    }

    /// Only the cluster can tell whether it really is one.
    pub fn is_a_guess(&self) -> bool {
        matches!(self, Self::MissingFile(_) | Self::UnknownProgram(_) | Self::UnknownOption(_) | Self::Doubt(_))
    }

    /// For the JSON report.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Risk(_) => "risk",
            Self::Placeholder(_) => "placeholder",
            Self::MissingFile(_) => "missing-file",
            Self::UnknownProgram(_) => "unknown-program",
            Self::UnknownOption(_) => "unknown-option",
            Self::Fault(_) => "fault",
            Self::Failed(_) => "failed",
            Self::ExampleJob(_) | Self::Doubt(_) | Self::Other(_) => "other",
        }
    }
}

impl Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Risk(text) | Self::Doubt(text) | Self::Failed(text) | Self::Other(text) => formatter.write_str(text),
            Self::Placeholder(text) => write!(formatter, "`{text}` has no value"),
            Self::MissingFile(name) => write!(formatter, "no step creates `{name}`"),
            Self::ExampleJob(id) => write!(formatter, "no step submits the job {id}"),
            Self::UnknownProgram(name) => write!(formatter, "runbook does not know what `{name}` does"),
            Self::UnknownOption(name) => write!(formatter, "`{name}` is none of the scheduler's own options"),
            Self::Fault(message) => write!(formatter, "`check` finds a fault: {message}"),
        }
    }
}
