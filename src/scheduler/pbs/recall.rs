//! Reads the output of `recall.bash`, which says how jobs ended that OpenPBS no longer lists.

use super::{Pbs, state};
use crate::scheduler::interface::{JobId, State, Unreadable, frame};

/// `qsub` exits with the job's exit code modulo 256. From this value up, the code may be one of the server's own codes,
/// which run from -30 to -1.
const AMBIGUOUS: u8 = 226;

/// What is known about one job's end.
#[derive(Default)]
struct Traces {
    /// The exit code of the `qsub` that waited for the job.
    status: Option<u8>,
    /// True if that `qsub` printed a message. Its exit code may then be its own, and not the job's.
    has_spoken: bool,
    /// The job's last exit code in the server's log.
    logged: Option<i32>,
    is_deleted: bool,
}

pub fn read(reply: &str) -> Result<Vec<(JobId, State)>, Unreadable> {
    let unreadable = |problem: &str, line: &str| frame::unreadable("qsub and tracejob", problem, line);
    let (mut ends, mut lines) = (Vec::new(), reply.lines());
    while let Some(first) = lines.next() {
        let id = first.strip_prefix("Job: ").and_then(JobId::new);
        let id = id.ok_or_else(|| unreadable("a job's id is in an unknown form", first))?;
        let mut traces = Traces::default();
        loop {
            match lines.next().ok_or_else(|| unreadable("its last job is cut short", first))? {
                "End." => break,
                line => traces.add(line).ok_or_else(|| unreadable("a line is in an unknown form", line))?,
            }
        }
        ends.extend(traces.end().map(|state| (id, state)));
    }
    Ok(ends)
}

impl Traces {
    fn add(&mut self, line: &str) -> Option<()> {
        match line.split_once(':').map(|(name, value)| (name, value.trim()))? {
            ("Status", status) => self.status = Some(status.parse().ok()?),
            ("Said", text) => {
                self.has_spoken = true;
                self.is_deleted |= text.contains("Job to be deleted");
            }
            ("Logged", "deleted") => self.is_deleted = true,
            ("Logged", status) => self.logged = Some(status.parse().ok()?),
            _ => return None,
        }
        Some(())
    }

    fn end(&self) -> Option<State> {
        match (self.logged, self.status) {
            _ if self.is_deleted => Some(state::cancelled(self.logged)),
            // The log has one line for each run of a job that was run again, and the last line may be missing.
            (Some(0), Some(1..)) if !self.has_spoken => Some(state::failed()),
            (Some(exit), _) => Some(state::of_exit_status(Pbs::Open, exit)),
            (None, Some(0)) => Some(state::of_exit_status(Pbs::Open, 0)),
            (None, Some(_)) if self.has_spoken => None,
            (None, Some(AMBIGUOUS..)) => Some(state::failed()),
            (None, Some(status)) => Some(state::of_exit_status(Pbs::Open, status.into())),
            (None, None) => None,
        }
    }
}
