//! What the job states and exit codes of Torque and OpenPBS mean.

use super::Pbs;
use super::attributes::Attributes;
use crate::scheduler::interface::{End, Obstacle, State, Unreadable};

const NOT_DELIVERED: &str = "OUTPUT_NOT_DELIVERED";
/// OpenPBS's substates of a job that was deleted, and of one that failed.
const TERMINATED: u32 = 91;
const FAILED: u32 = 93;

pub fn read(pbs: Pbs, job: &Attributes) -> Result<State, Unreadable> {
    let waiting = |default: &str| {
        let reason = job.get("comment").filter(|comment| !comment.is_empty()).unwrap_or(default);
        let obstacle = reason.contains("Can Never Run").then_some(Obstacle::Request);
        Ok(State::Waiting { reason: reason.to_owned(), obstacle })
    };
    // After OpenPBS has purged a task, it lists the task with the attributes of the array, including the array's exit
    // code.
    let is_purged = pbs == Pbs::Open && job.id.task().is_some() && job.get("array_index").is_none();
    match job.require("job_state")? {
        "Q" | "T" | "W" => waiting("queued"),
        "H" => waiting("held"),
        "S" | "U" => Ok(State::Waiting { reason: "suspended".to_owned(), obstacle: None }),
        "M" => Ok(State::Waiting { reason: "moved to another server".to_owned(), obstacle: None }),
        // In state E the script has ended, and its output is still on its way.
        "R" | "E" | "B" => Ok(State::Running),
        // runbook asks how this task ended once the whole array has left the queue.
        "X" if is_purged => Ok(State::Running),
        "F" if is_purged => Ok(State::unknown()),
        "C" | "F" | "X" => ended(pbs, job),
        _ => Err(job.unreadable("job_state")),
    }
}

fn ended(pbs: Pbs, job: &Attributes) -> Result<State, Unreadable> {
    let (exit, substate) = (job.number("exit_status")?, job.number::<u32>("substate")?);
    // Torque and OpenPBS both report exit code 0 for a job whose output could not be delivered.
    let is_undelivered = job.get("sched_hint").is_some_and(|hint| hint.contains("Unable to copy files back"))
        || job.number::<i32>("stageout_status")? == Some(0);
    Ok(match exit {
        // A script may catch the signal from `qdel`, and exit with 0.
        _ if pbs == Pbs::Open && substate == Some(TERMINATED) => cancelled(exit),
        Some(0) if pbs == Pbs::Open && substate == Some(FAILED) => failed(),
        Some(0) if is_undelivered => State::Ended { name: NOT_DELIVERED.to_owned(), exit, end: End::Failed },
        Some(exit) => of_exit_status(pbs, exit),
        // The job was deleted while it was in the queue.
        None if job.get("exec_host").is_none() => cancelled(None),
        None => State::unknown(),
    })
}

/// A negative exit code comes from the server. It says why the script did not run or did not finish.
pub fn of_exit_status(pbs: Pbs, exit: i32) -> State {
    let (name, end) = match (pbs, exit) {
        (_, 0) => ("COMPLETED", End::Completed),
        // These codes are 256 plus the number of SIGTERM or SIGKILL.
        (_, 271 | 265) => ("CANCELLED", End::Cancelled),
        (_, 1..) => ("FAILED", End::Failed),
        (Pbs::Torque, -11) | (Pbs::Open, -29) => ("TIMEOUT", End::Failed),
        (Pbs::Torque, -10) | (Pbs::Open, -27 | -26) => ("OUT_OF_MEMORY", End::Failed),
        (_, -5..=-3) | (Pbs::Open, -30 | -20 | -14) => ("NODE_FAIL", End::ClusterFault),
        _ => return failed(),
    };
    State::Ended { name: name.to_owned(), exit: Some(exit), end }
}

pub fn cancelled(exit: Option<i32>) -> State {
    State::Ended { name: "CANCELLED".to_owned(), exit, end: End::Cancelled }
}

/// The state of a job that failed outside its script. It has no exit code, so a step that expects its script to fail
/// cannot pass because of it.
pub fn failed() -> State {
    State::Ended { name: "FAILED".to_owned(), exit: None, end: End::Failed }
}

/// Explains why a job failed, if its script was not the cause.
pub fn cause(state: &State, job: &Attributes, outputs: &[String]) -> Option<String> {
    if state.name() == NOT_DELIVERED {
        let files: Vec<String> = outputs.iter().map(|path| format!("`{path}`")).collect();
        let files = files.join(" or ");
        return Some(format!(
            "PBS could not deliver the output file {files}: its directory is missing, or cannot be written to"
        ));
    }
    let exit = job.get("exit_status").filter(|_| *state == failed())?;
    Some(format!(
        "PBS ended it with the status {exit}{}",
        job.get("comment").map(|text| format!(": {text}")).unwrap_or_default()
    ))
}
