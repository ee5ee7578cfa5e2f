//! Why a block gets no marker, or only a weaker one.

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A person must decide whether it may run. The text says why.
    Risk(String),
    Placeholder(String),
    MissingFile(String),
    UnknownProgram(String),
    /// The scheduler lacks it, and the site has not declared it.
    UnknownOption(String),
    /// `check` has a finding in it.
    Fault(String),
    /// It is a fragment, or cannot pass for another reason. The text says which.
    Other(String),
}

impl Obstacle {
    pub fn other(text: impl Into<String>) -> Self {
        Self::Other(text.into())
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
            Self::Other(_) => "other",
        }
    }
}

impl Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Risk(text) | Self::Other(text) => formatter.write_str(text),
            Self::Placeholder(text) => write!(formatter, "`{text}` has no value"),
            Self::MissingFile(name) => write!(formatter, "no step creates `{name}`"),
            Self::UnknownProgram(name) => write!(formatter, "runbook does not know what `{name}` does"),
            Self::UnknownOption(name) => write!(formatter, "`{name}` is none of the scheduler's own options"),
            Self::Fault(message) => write!(formatter, "`check` finds a fault: {message}"),
        }
    }
}
