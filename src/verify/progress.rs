//! How a run reports its progress while it goes on.

use super::StepOutcome;
use crate::guide::Step;

/// Receives the events of a run as they happen.
pub trait Progress {
    fn begin(&self, step: &Step);
    /// What the run is waiting for. Empty when it no longer is.
    fn note(&self, note: &str);
    fn end(&self, step: &StepOutcome);
    /// A try has failed, and the step is about to run again.
    fn retry(&self, failed: &StepOutcome);
    /// Says why a step failed, and prints nothing more while `visit` uses the terminal.
    fn make_way(&self, failed: &StepOutcome, visit: &mut dyn FnMut());
}
