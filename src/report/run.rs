//! What every report is made from.

use crate::verify::Outcome;

/// The results of one `verify`. Every report is made from this, so that the reports agree.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub outcomes: &'a [Outcome],
    /// The signal that ended the run. It may have come after the last step.
    pub signal: Option<u8>,
}
