//! Exit statuses, and which of several counts.

use std::process::ExitCode;

/// Ordered so that the greatest is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Drift,
    NothingVerified,
    Failed,
    CouldNotStart,
    Signal(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Failed => 1,
            Exit::CouldNotStart => 2,
            Exit::Drift => 3,
            Exit::NothingVerified => 4,
            Exit::Signal(number) => 128 + number,
        })
    }
}
