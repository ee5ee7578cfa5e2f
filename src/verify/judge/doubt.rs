//! Why a step may not pass although its exit codes are right: a missing proof, or a warning.

use super::Asked;
use crate::verify::Stop;

pub(super) fn unproven(reason: &str) -> Stop {
    Stop::Unavailable(reason.to_owned())
}

/// What a `lenient` step is allowed, and reports as warnings.
#[derive(Default)]
pub(super) struct Doubts {
    /// The failures that a script, a pipe or a line passed over.
    pub failures: Vec<String>,
    /// The jobs that nothing follows to their end.
    pub unfollowed: Vec<String>,
    /// What runbook could not see.
    pub unseen: Vec<String>,
}

impl Doubts {
    pub fn refuse(self, asked: &Asked) -> Result<(), Stop> {
        match (self.failures.first(), self.unfollowed.first(), self.unseen.first()) {
            _ if asked.is_lenient => Ok(()),
            (Some(failure), ..) => Err(Stop::Fail(format!("{failure}; to allow that, give the step `lenient`"))),
            (_, Some(job), _) => {
                Err(unproven(&format!("{job}; check its result in a later step, and give this one `lenient`")))
            }
            (.., Some(unseen)) if asked.is_strict => {
                Err(Stop::Fail(format!("{unseen}; under `strict` that fails a step which is not `lenient`")))
            }
            _ => Ok(()),
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        [self.failures, self.unfollowed, self.unseen].concat()
    }
}
