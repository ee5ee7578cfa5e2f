//! Decides a step's verdict from what it asks and what was observed. Nothing here touches a shell, a clock or a file.
//!
//! A pass needs a [`Proof`], and only [`judge`] makes one. It is not enough that no failure was seen: each part of the
//! step must have been seen to succeed.

mod command;
mod doubt;
mod drift;
mod job;
mod observation;
#[cfg(test)]
mod tests;

use super::Stop;
use crate::guide::Metric;
use crate::output::Found;
use crate::shell::Ending;
pub use command::{judge_command, loss};
use doubt::{Doubts, unproven};
pub use drift::{Drift, Output, judge_drift};
pub use job::{judge_job, judge_state, too_large};
pub use observation::{Asked, CommandSeen, Discovery, JobOutput, JobSeen, Observation, Place, Queue, Source, Typed};

/// Further warnings are only counted, because a long list would hide the first ones.
const MOST_WARNINGS: usize = 10;

/// Every command ran in the right shell and ended as asked, the scheduler listed the step's jobs, each of them ended
/// well and its output was read, and the assertions hold.
#[derive(Debug)]
pub struct Proof(());

pub fn judge(asked: &Asked, seen: &Observation) -> Result<Proof, Stop> {
    seen.commands.iter().try_for_each(|command| judge_command(asked, command))?;
    // A job that the run has given up on has no verdict of its own.
    let is_decided = |job: &&JobSeen| seen.halted.is_none() || job.job.state.has_ended() && !job.is_cancelled;
    seen.jobs.iter().filter(is_decided).try_for_each(|job| judge_state(asked, job))?;
    if let Some(stop) = &seen.halted {
        return Err(stop.clone());
    }
    if (seen.files, seen.readings, seen.commands.len()) != (asked.files, asked.readings, asked.commands) {
        return Err(unproven("a part of the step was not seen to run"));
    }
    seen.commands.iter().try_for_each(command::judge_listing)?;
    // A command that is still running when the guide ends it leaves a cancelled job too.
    if !asked.may_end_commands && seen.commands.iter().all(|command| command.ending != Ending::AtPrompt) {
        seen.interactive_jobs.iter().try_for_each(job::judge_interactive)?;
    }
    let discovered: usize =
        seen.commands.iter().filter_map(|command| Some(command.discovery.as_ref()?.batch_jobs)).sum();
    if seen.jobs.len() < discovered {
        return Err(unproven("a job of the step was not followed to its end"));
    }
    // The output of one job is read only if that of the jobs before it had no error.
    seen.jobs
        .iter()
        .filter(|job| !matches!(job.output, JobOutput::NotRead))
        .try_for_each(|job| judge_job(asked, job))?;
    seen.jobs.iter().try_for_each(|job| judge_job(asked, job))?;
    if asked.is_dry {
        seen.dry_run.clone().unwrap_or_else(|| Err(unproven("the scheduler's limits were not checked")))?;
    }
    let found = seen.found.as_ref().ok_or_else(|| unproven("the step's output was not checked"))?;
    failed_assertion(found)
        .or_else(|| seen.unfit_output.clone())
        .map_or(Ok(Proof(())), |reason| Err(Stop::Fail(reason)))
}

fn failed_assertion(found: &Found) -> Option<String> {
    let of_metric = |(metric, _, text): &(Metric, String, Option<String>)| match text {
        Some(text) if let Some(value) = Found::number(text) => metric.objection(value),
        Some(text) => Some(format!("{} is `{text}`, which is no number", metric.name)),
        None => Some(format!("the output has no {}: nothing matches `{}`", metric.name, metric.pattern)),
    };
    (found.rejected.as_ref().map(|text| format!("the output holds `{text}`")))
        .or_else(|| found.missing.as_ref().map(|text| format!("the output lacks `{text}`")))
        .or_else(|| found.unmatched.as_ref().map(|pattern| format!("the output does not match `{pattern}`")))
        .or_else(|| found.metrics.iter().find_map(of_metric))
}

/// Returns a step's warnings: the failures that did not fail it, and what runbook could not see.
pub fn warnings(asked: &Asked, seen: &Observation) -> Vec<String> {
    let of_jobs = seen.jobs.iter().flat_map(|job| job::doubts(asked, job).into_warnings());
    let mut distinct = Vec::new();
    for warning in
        seen.commands.iter().flat_map(|command| command::doubts(asked, command).into_warnings()).chain(of_jobs)
    {
        if !distinct.contains(&warning) {
            distinct.push(warning);
        }
    }
    if distinct.len() > MOST_WARNINGS + 1 {
        let more = distinct.split_off(MOST_WARNINGS).len();
        distinct.push(format!("there are {more} more warnings"));
    }
    distinct
}
