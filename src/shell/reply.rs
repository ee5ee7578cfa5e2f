//! The answer to one of runbook's own scripts.

/// What one of runbook's own scripts printed, on both streams, and its exit code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub status: i32,
    pub text: String,
}
