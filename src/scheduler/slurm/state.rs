//! What Slurm's job states mean. The state decides whether a job succeeded. The exit code is not enough, because a job
//! that was cancelled while pending has exit code 0.

use crate::scheduler::interface::{End, Obstacle, State};

/// The reason given for a job of a federation that another cluster has taken.
pub const REVOKED: &str = "REVOKED: it runs on another cluster of the federation";

const RUNNING: [&str; 6] = ["RUNNING", "COMPLETING", "SIGNALING", "STAGE_OUT", "RESIZING", "UPDATE_DB"];
/// In these states the job is not running and has not ended. Most of them are holds.
const PAUSED: [&str; 12] = [
    "CONFIGURING",
    "EXPEDITING",
    "LAUNCH_FAILED",
    "POWER_UP_NODE",
    "RECONFIG_FAIL",
    "REQUEUED",
    "REQUEUE_FED",
    "REQUEUE_HOLD",
    "RESV_DEL_HOLD",
    "SPECIAL_EXIT",
    "STOPPED",
    "SUSPENDED",
];
/// When Slurm cannot open a file, it reports its own error number 4021, which looks like this signal.
const IO_ERROR: i32 = 53;

/// What `squeue` or `sacct` says of a job.
pub struct Report<'a> {
    state: &'a str,
    exit: i32,
    signal: i32,
    reason: &'a str,
    has_run: bool,
}

impl<'a> Report<'a> {
    pub fn new(state: &'a str, exit: &str, reason: &'a str, nodes: &str) -> Result<Self, &'static str> {
        let (exit, signal) = exit_and_signal(exit).ok_or("a job's exit code is in an unknown form")?;
        Ok(Self { state, exit, signal, reason, has_run: !["", "None assigned"].contains(&nodes) })
    }

    pub fn state(&self) -> Result<State, &'static str> {
        let waiting = |reason: &str, obstacle| Ok(State::Waiting { reason: reason.to_owned(), obstacle });
        let end = match self.state {
            "COMPLETED" if self.exit == 0 && self.signal == 0 => End::Completed,
            "COMPLETED" | "FAILED" | "TIMEOUT" | "OUT_OF_MEMORY" | "DEADLINE" => End::Failed,
            "CANCELLED" => End::Cancelled,
            "NODE_FAIL" | "BOOT_FAIL" | "PREEMPTED" => End::ClusterFault,
            "PENDING" => return waiting(self.reason, obstacle_of(self.reason)),
            "REVOKED" => return waiting(REVOKED, None),
            state if PAUSED.contains(&state) => return waiting(state, None),
            state if RUNNING.contains(&state) => return Ok(State::Running),
            _ => return Err("a job's state is unknown"),
        };
        let exit = Some(if self.signal == 0 { self.exit } else { 128 + self.signal });
        Ok(State::Ended { name: self.state.to_owned(), exit: exit.filter(|_| !self.failed_to_start()), end })
    }

    /// True if the job failed and the exit code comes from Slurm, not from the script. A step that expects its script
    /// to fail must not pass because of such a code.
    fn failed_to_start(&self) -> bool {
        let is_wait_status = (self.exit == 0) != (self.signal == 0);
        self.state == "FAILED" && (!self.has_run || self.signal == IO_ERROR || !is_wait_status)
    }

    /// Why the job's script did not start. `outputs` are the files that it was to write.
    pub fn cause(&self, outputs: &[String]) -> Option<String> {
        let files: Vec<String> = outputs.iter().map(|path| format!("`{}`", path.replace('\0', "*"))).collect();
        self.failed_to_start().then(|| match self.signal {
            IO_ERROR => format!(
                "Slurm could not open the output file {}: its directory is missing, or cannot be written to",
                files.join(" or ")
            ),
            _ => format!("Slurm could not start it: {}", self.reason),
        })
    }
}

/// Combines the states of two components of a heterogeneous job. The job has succeeded only if both components have.
pub fn of_both(first: State, second: State) -> State {
    let weight = |state: &State| match state {
        State::Waiting { obstacle: Some(_), .. } => 4,
        State::Running => 3,
        State::Waiting { .. } => 2,
        State::Ended { end, .. } => u8::from(*end != End::Completed),
    };
    if weight(&second) > weight(&first) { second } else { first }
}

/// The `squeue` of Slurm 22.05 prints a wait status. Later ones, and `sacct`, print `EXIT:SIGNAL`.
fn exit_and_signal(field: &str) -> Option<(i32, i32)> {
    match field.split_once(':') {
        Some((exit, signal)) => Some((exit.parse::<u16>().ok()?.into(), signal.parse::<u16>().ok()?.into())),
        // Slurm stores the status as an unsigned number, but may print it signed or unsigned.
        None => field.parse::<i64>().ok().map(|status| status as i32).map(|status| (status >> 8, status & 0x7f)),
    }
}

/// True if another partition may take a job that waits for this reason.
pub fn is_about_a_partition(reason: &str) -> bool {
    reason.starts_with("Partition")
        || reason.ends_with("NotAllowed")
        || ["BadConstraints", "MaxMemPerLimit"].contains(&reason)
}

fn obstacle_of(reason: &str) -> Option<Obstacle> {
    const NEVER: [&str; 10] = [
        "PartitionConfig",
        "PartitionTimeLimit",
        "PartitionNodeLimit",
        "DependencyNeverSatisfied",
        "BadConstraints",
        "InvalidAccount",
        "InvalidQOS",
        "AccountNotAllowed",
        "QOSNotAllowed",
        "MaxMemPerLimit",
    ];
    // A limit on a single job still applies after other jobs have ended. A limit on a user or a group may not.
    let is_own_limit = reason.starts_with("QOSMin")
        || reason.contains("Max") && (reason.contains("PerJob") || reason.contains("PerNode"));
    if NEVER.contains(&reason) || is_own_limit {
        Some(Obstacle::Request)
    } else {
        let is_down = ["PartitionDown", "PartitionInactive", "launch failed requeued held"].contains(&reason);
        is_down.then_some(Obstacle::ClusterDown)
    }
}

#[cfg(test)]
mod tests {
    use super::{End, Obstacle, Report, State, exit_and_signal, obstacle_of};

    #[test]
    fn an_exit_code_is_read_in_both_forms_and_never_taken_for_zero() {
        let fields = ["768", "3:0", "11", "0:11", "", "3:", "N/A"];
        assert_eq!(
            fields.map(exit_and_signal),
            [Some((3, 0)), Some((3, 0)), Some((0, 11)), Some((0, 11)), None, None, None]
        );
    }

    #[test]
    fn only_a_clean_completion_counts() {
        let end = |state, exit| match Report::new(state, exit, "", "node1").unwrap().state().unwrap() {
            State::Ended { end, exit, .. } => (end, exit),
            state => panic!("{state:?}"),
        };
        assert_eq!(end("COMPLETED", "0:0"), (End::Completed, Some(0)));
        assert_eq!(end("COMPLETED", "1:0"), (End::Failed, Some(1)));
        assert_eq!(end("FAILED", "0:0"), (End::Failed, None));
        assert_eq!(end("CANCELLED", "0:0"), (End::Cancelled, Some(0)));
        assert_eq!(end("TIMEOUT", "0:0"), (End::Failed, Some(0)));
        assert_eq!(end("NODE_FAIL", "0:0"), (End::ClusterFault, Some(0)));
    }

    #[test]
    fn a_limit_on_the_user_is_an_ordinary_wait() {
        assert_eq!(obstacle_of("QOSMaxWallDurationPerJobLimit"), Some(Obstacle::Request));
        for reason in ["QOSMaxJobsPerUserLimit", "AssocGrpCpuLimit", "Dependency", "BeginTime", "Resources"] {
            assert_eq!(obstacle_of(reason), None, "{reason}");
        }
    }
}
