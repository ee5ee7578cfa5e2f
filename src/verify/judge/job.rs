//! Whether one batch job went as its step asks.

use super::{Asked, Doubts, JobOutput, JobSeen, Source};
use crate::scheduler::{End, Job, Obstacle, State};
use crate::verify::Stop;
use crate::verify::inside::FailedCommand;

/// Succeeds if the job ended as asked, and neither its output nor the traps in its script show a failure.
pub fn judge_job(asked: &Asked, seen: &JobSeen) -> Result<(), Stop> {
    judge_state(asked, seen)?;
    judge_output(asked, seen).map_err(|stop| blamed(seen, stop))
}

/// Fails if the job's state alone shows that there is no point in going on with it.
pub fn judge_state(asked: &Asked, seen: &JobSeen) -> Result<(), Stop> {
    judge_end(asked, seen).map_err(|stop| blamed(seen, stop))
}

/// A job that is probably another step's keeps this one from passing, but is no proof that it failed.
fn blamed(seen: &JobSeen, stop: Stop) -> Stop {
    match stop {
        Stop::Fail(reason) if seen.source == Source::Unanswered => Stop::Unavailable(reason),
        stop => stop,
    }
}

fn judge_output(asked: &Asked, seen: &JobSeen) -> Result<(), Stop> {
    let job = name(seen);
    if !seen.job.state.has_ended() {
        return Err(Stop::Unavailable(format!("{job} was not seen to end")));
    }
    seen.inside.check_notes()?;
    if let Some(failed) = hidden_failures(asked, seen).find(|failed| failed.is_fatal()) {
        return Err(Stop::Fail(format!("in {job}, {failed}")));
    }
    let (JobOutput::Read(errors) | JobOutput::Missing(errors)) = &seen.output else {
        return Err(Stop::Unavailable(format!("the output of {job} was not read")));
    };
    let known = [&errors.refusal, &errors.module_error, &errors.missing_in_script, &errors.crash];
    // Where the traps watch, they know whether the script has handled a task that failed.
    let task =
        errors.failed_task.iter().filter(|_| !seen.inside.unseen.is_empty() && !asked.is_lenient && !seen.is_cancelled);
    if let Some(line) = known.into_iter().flatten().chain(task).next().filter(|_| asked.is_meant_to_succeed) {
        return Err(Stop::Fail(format!("{job} completed, but its output has an error: {line}")));
    }
    if matches!(seen.output, JobOutput::Missing(_)) && needs_output(asked, seen) && !seen.is_cancelled {
        return Err(if seen.job.outputs.is_empty() {
            Stop::Unavailable(format!("the scheduler does not say where the output of {job} is"))
        } else {
            let files = seen.job.outputs.join(" and ").replace('\0', "*");
            Stop::Fail(format!("{job} ended, but its output cannot be read from {files}; the directory may be missing"))
        });
    }
    doubts(asked, seen).refuse(asked)
}

fn judge_end(asked: &Asked, seen: &JobSeen) -> Result<(), Stop> {
    let (job, state) = (name(seen), &seen.job.state);
    if seen.job.node_count > asked.max_nodes && !seen.is_cancelled {
        return Err(too_large(&job, seen.job.node_count, asked.max_nodes));
    }
    if let JobOutput::Read(errors) = &seen.output
        && let Some(line) = errors.job_limit.as_ref().filter(|_| asked.is_meant_to_succeed)
    {
        return Err(Stop::Unavailable(format!("in {job}, {line}")));
    }
    let end = match state {
        State::Waiting { reason, obstacle: Some(obstacle) } if !seen.is_cancelled => {
            return Err(match obstacle {
                Obstacle::Request => Stop::Fail(format!("{job} can never start: {reason}")),
                Obstacle::ClusterDown => Stop::Unavailable(format!("{job} cannot start: {reason}")),
            });
        }
        // An interactive job is judged by the command that waits for it.
        State::Ended { end, .. } if seen.job.is_batch => end,
        _ => return Ok(()),
    };
    let code = state.exit_code();
    if code.is_some_and(|code| code != 0) {
        seen.inside.check_notes()?;
    }
    let cause = seen.job.cause.clone().or_else(|| seen.inside.cause_of(code?).map(FailedCommand::to_string));
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    let exit = code.map(|code| format!(" (exit {code})")).unwrap_or_default();
    let ended = format!("{job} ended {}{exit}{cause}", state.name());
    match (end, code) {
        (End::Cancelled | End::Unknown, _) | (End::Failed, Some(129..)) if seen.is_cancelled => Ok(()),
        (End::Completed, Some(code @ 0)) | (End::Failed, Some(code @ 1..)) if asked.job_exit.accepts(code) => Ok(()),
        (End::Completed | End::Failed | End::Cancelled, _) => Err(Stop::Fail(ended)),
        (End::ClusterFault, _) => Err(Stop::Unavailable(ended)),
        (End::Unknown, _) => {
            Err(Stop::Unavailable(format!("the scheduler forgot {job} before it was seen to end{cause}")))
        }
    }
}

/// Fails if an interactive job was ended from outside. Its command may have exited 0 all the same.
pub(super) fn judge_interactive(job: &Job) -> Result<(), Stop> {
    let ended = format!("job {} ended {}", job.id, job.state.name());
    match job.state {
        State::Ended { end: End::Cancelled, .. } => Err(Stop::Fail(ended)),
        State::Ended { end: End::ClusterFault, .. } => Err(Stop::Unavailable(ended)),
        _ => Ok(()),
    }
}

pub(super) fn doubts(asked: &Asked, seen: &JobSeen) -> Doubts {
    let has_broken_pipe = matches!(&seen.output, JobOutput::Read(errors) if errors.has_broken_pipe);
    let failures = hidden_failures(asked, seen)
        .filter(|failed| !(failed.is_fatal() || failed.in_pipe && has_broken_pipe))
        .map(FailedCommand::as_warning)
        .collect();
    let mut doubts = Doubts { failures, unfollowed: seen.inside.unfollowed.clone(), ..Doubts::default() };
    if !seen.is_cancelled && seen.job.state.has_ended() && judge_state(asked, seen).is_ok() {
        doubts.unseen.clone_from(&seen.inside.unseen);
        if matches!(seen.output, JobOutput::Missing(_)) && !needs_output(asked, seen) {
            doubts.unseen.push("the job's output file is not there, so no error in it could be seen".to_owned());
        }
    }
    doubts
}

fn needs_output(asked: &Asked, seen: &JobSeen) -> bool {
    asked.needs_job_output && !seen.job.removes_output
}

pub fn too_large(what: &str, nodes: u32, max_nodes: u32) -> Stop {
    Stop::Fail(format!("{what} asks for {nodes} nodes, and this cluster's `max_nodes` is {max_nodes}"))
}

/// Signals are ignored in a cancelled job, because cancelling is what killed its commands.
fn hidden_failures<'a>(asked: &Asked, seen: &'a JobSeen) -> impl Iterator<Item = &'a FailedCommand> + use<'a> {
    let failed_commands = seen.inside.hidden(seen.job.state.exit_code().filter(|code| !asked.job_exit.accepts(*code)));
    failed_commands.filter(|failed| !seen.is_cancelled || failed.status < 128)
}

fn name(seen: &JobSeen) -> String {
    format!(
        "job {}{}",
        seen.job.id,
        if seen.source == Source::Step { "" } else { " (from this step or one close to it)" }
    )
}
