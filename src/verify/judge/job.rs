//! Whether one batch job went as its step asks.

use super::{Asked, JobOutput, JobSeen, refuse_warnings};
use crate::scheduler::{End, Obstacle, State};
use crate::verify::Stop;
use crate::verify::inside::Slip;

/// Succeeds if the job ended as asked, and neither its output nor the traps in its script show a failure.
pub fn judge_job(asked: &Asked, seen: &JobSeen) -> Result<(), Stop> {
    judge_state(asked, seen)?;
    let job = name(seen);
    if !seen.job.state.has_ended() {
        return Err(Stop::Unavailable(format!("{job} was not seen to end")));
    }
    seen.inside.check_readable()?;
    if let Some(slip) = hidden_slips(asked, seen).find(|slip| slip.is_fatal()) {
        return Err(Stop::Fail(format!("in {job}, {slip}")));
    }
    let (JobOutput::Read(trouble) | JobOutput::Missing(trouble)) = &seen.output else {
        return Err(Stop::Unavailable(format!("the output of {job} was not read")));
    };
    let errors = [&trouble.refusal, &trouble.module_error, &trouble.missing_in_script, &trouble.crash];
    if let Some(line) = errors.into_iter().flatten().next().filter(|_| asked.is_meant_to_succeed) {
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
    refuse_warnings(asked, warnings(asked, seen))
}

/// Fails if the job's state alone shows that there is no point in going on with it.
pub fn judge_state(asked: &Asked, seen: &JobSeen) -> Result<(), Stop> {
    let (job, state) = (name(seen), &seen.job.state);
    if seen.job.node_count > asked.max_nodes && !seen.is_cancelled {
        return Err(too_large(&job, seen.job.node_count, asked.max_nodes));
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
    let cause = seen.job.cause.clone().or_else(|| seen.inside.cause_of(code?).map(Slip::to_string));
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

pub(super) fn warnings(asked: &Asked, seen: &JobSeen) -> Vec<String> {
    let mut warnings: Vec<String> =
        hidden_slips(asked, seen).filter(|slip| !slip.is_fatal()).map(Slip::as_warning).collect();
    if !seen.is_cancelled && seen.job.state.has_ended() && judge_state(asked, seen).is_ok() {
        warnings.extend(seen.inside.unseen.iter().cloned());
        if matches!(seen.output, JobOutput::Missing(_)) && !needs_output(asked, seen) {
            warnings.push("the job's output file is not there, so no error in it could be seen".to_owned());
        }
    }
    warnings
}

fn needs_output(asked: &Asked, seen: &JobSeen) -> bool {
    asked.needs_job_output && !seen.job.removes_output
}

pub fn too_large(what: &str, nodes: u32, max_nodes: u32) -> Stop {
    Stop::Fail(format!("{what} asks for {nodes} nodes, and this cluster's `max_nodes` is {max_nodes}"))
}

/// Signals are ignored in a cancelled job, because cancelling is what killed its commands.
fn hidden_slips<'a>(asked: &Asked, seen: &'a JobSeen) -> impl Iterator<Item = &'a Slip> + use<'a> {
    let slips = seen.inside.hidden(seen.job.state.exit_code().filter(|code| !asked.job_exit.accepts(*code)));
    slips.filter(|slip| !seen.is_cancelled || slip.status < 128)
}

fn name(seen: &JobSeen) -> String {
    format!("job {}{}", seen.job.id, if seen.is_shared { " (from this step or one close to it)" } else { "" })
}
