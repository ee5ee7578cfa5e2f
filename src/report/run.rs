//! What every report is made from.

use crate::verify::Outcome;

/// One `verify`, from which every report is made, so that they agree.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub outcomes: &'a [Outcome],
    /// The signal that ended it. It may have come after the last step.
    pub signal: Option<u8>,
}
