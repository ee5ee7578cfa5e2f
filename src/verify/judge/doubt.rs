//! Why a step may not pass although nothing in it failed: a missing proof, or a warning under `strict`.

use super::Asked;
use crate::verify::Stop;

pub(super) fn unproven(reason: &str) -> Stop {
    Stop::Unavailable(reason.to_owned())
}

pub(super) fn refuse_warnings(asked: &Asked, warnings: Vec<String>) -> Result<(), Stop> {
    match warnings.into_iter().next().filter(|_| asked.is_strict) {
        Some(warning) => Err(Stop::Fail(format!("{warning}; under `strict` that fails a step which is not `lenient`"))),
        None => Ok(()),
    }
}
