//! A step that fails for one cause, from the first such run to the latest.

use jiff::Timestamp;

use crate::record::{FailedStep, HistoryLine, cause, is_same_cause, names_a_thing};

#[derive(Clone, Debug)]
pub struct Failure {
    pub since: Timestamp,
    pub runs: usize,
    /// The hash of the step alone. Older lines of history do not name the step, and it is then empty.
    pub step: String,
    pub reason: String,
    pub cause: Option<String>,
    /// The cause at the first of these runs. An error line may differ a little each night, and this does not.
    pub first_cause: Option<String>,
    /// Tells it from the guide's other failures for as long as it lasts. It is empty for the one that came first.
    pub id: String,
}

impl Failure {
    /// The failures of a failed `run`, in the order of the page. Each continues one of those `before`, or is new.
    pub(super) fn after(mut before: Vec<Self>, run: &HistoryLine, is_edited: bool) -> Vec<Self> {
        let reason = run.reason.clone().unwrap_or_default();
        // The oldest lines of history have no cause, but the reason may show one.
        let cause = run.cause.clone().or_else(|| cause(&reason, "").filter(|_| run.steps.is_none()));
        let first = [FailedStep { step: String::new(), reason, cause }];
        let failed = if run.failed.is_empty() { &first[..] } else { &run.failed };
        let mut is_first = before.is_empty();
        let next = |(place, now): (usize, &FailedStep)| {
            // The step itself may be what was edited.
            let has_moved = |old: &Self| is_edited && failed.iter().all(|other| other.step != old.step);
            let continued = before.iter().position(|old| old.goes_on_in(now, has_moved(old)));
            let FailedStep { step, reason, cause } = now.clone();
            let id = if std::mem::take(&mut is_first) { String::new() } else { format!("{} {place}", run.time) };
            match continued.map(|place| before.remove(place)) {
                Some(old) => Self { runs: old.runs + 1, step, reason, cause, ..old },
                None => Self { since: run.time, runs: 1, step, reason, first_cause: cause.clone(), cause, id },
            }
        };
        failed.iter().enumerate().map(next).collect()
    }

    fn goes_on_in(&self, now: &FailedStep, has_moved: bool) -> bool {
        if self.step.is_empty() || now.step.is_empty() {
            // Causes were worded otherwise then, so only those that name a thing can be compared.
            let is_plain = |cause: &Option<String>| cause.as_deref().is_some_and(names_a_thing);
            return self.cause == now.cause || !is_plain(&self.cause) && !is_plain(&now.cause);
        }
        (self.step == now.step || has_moved) && is_same_cause(self.cause.as_deref(), now.cause.as_deref())
    }
}
