//! The kinds of warning that a record holds. A warning is stored as its sentence, so these texts must never change.

/// How the warning of a failure ends: in a script, a pipe, a line of several commands, and the background.
pub const PASSED_OVER: [&str; 4] =
    [", and the script went on", ", and the pipe hid that", ", and the line went on", ", in the background"];

/// True for the warning of a job that runbook did not follow to its end.
pub fn is_unfollowed_job(warning: &str) -> bool {
    warning.ends_with("runbook cannot follow") || warning.ends_with("runbook cannot follow it")
}

/// True for the warnings that only a `lenient` step may pass with. All others say what runbook could not see.
pub(super) fn needs_lenient(warning: &str) -> bool {
    is_unfollowed_job(warning) || PASSED_OVER.iter().any(|ending| warning.ends_with(ending))
}
