//! Holds a part's jobs to the cluster's `budget`, if it has one.

use super::PartRun;
use crate::example::Example;
use crate::guide::Step;
use crate::verify::Stop;

impl PartRun<'_> {
    /// Fails if `commands` ask for too much. `script` is the text of the file that they submit.
    ///
    /// A batch job counts against the run once it `is_submitted`, because only then is its script known for sure. Any
    /// other job counts before it starts.
    pub(super) fn charge(&self, step: &Step, commands: &str, script: &str, is_submitted: bool) -> Result<(), Stop> {
        let Some(budget) = &self.access.cluster.budget else { return Ok(()) };
        for (size, is_batch) in Example::of_text(commands).jobs(|_| Some(script.to_owned())) {
            budget.objection(&size).map(Stop::Fail).map_or(Ok(()), Err)?;
            if let Some(mut spent) = self.access.core_hours.lock().ok().filter(|_| is_batch == is_submitted) {
                *spent += size.core_hours(step.options.timeout.0.as_secs_f64());
                if *spent > budget.core_hours.into() {
                    return Err(Stop::Unavailable(budget.exhausted()));
                }
            }
        }
        Ok(())
    }
}
