//! Reads what jobs wrote, which may fail their step even though they completed.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::watch::Watch;
use super::{Attempt, PartRun};
use crate::guide::Action;
use crate::output::Capture;
use crate::record::Extent;
use crate::scheduler::Job;
use crate::shell::{Ending, Watcher, quote, script};
use crate::verify::inside::Note;
use crate::verify::jobs::Claim;
use crate::verify::jobs::Clock;
use crate::verify::jobs::OwnJob;
use crate::verify::judge::{JobOutput, JobSeen, judge_job, judge_state};
use crate::verify::{Stop, kit};

/// How long a finished job's output may take to appear on NFS or Lustre. The first applies if the step needs the
/// output, and the second if not.
const LATE_OUTPUT: (Duration, Duration) = (Duration::from_secs(30), Duration::from_secs(3));
/// The exit code of the script that reads output, if a file is not there.
const MISSING: i32 = 3;

impl<'a> PartRun<'a> {
    /// True if the attempt cannot have its verdict yet, because it still has jobs to wait for.
    pub fn is_open(&self, attempt: &Attempt) -> bool {
        attempt.seen.halted.is_none() && self.unread(attempt).next().is_some()
    }

    pub(super) fn wait_for_jobs(&mut self, attempt: &mut Attempt<'a>) -> Result<(), Stop> {
        let is_due = |own: &OwnJob| own.job.is_batch && !attempt.job_outputs.contains_key(&own.job.id);
        let step = (attempt.number, &attempt.asked, &mut attempt.clock);
        let waited = self.queue.await_jobs(self.shells.terminal.as_mut(), step, is_due, &self.publisher.redactor);
        self.collect(attempt, waited)
    }

    /// Reads the output of the attempt's jobs, and judges them. If one of several jobs failed, only its output is
    /// shown.
    pub(super) fn collect(&mut self, attempt: &mut Attempt<'a>, waited: Result<(), Stop>) -> Result<(), Stop> {
        let mut due: Vec<JobSeen> = self.unread(attempt).map(|own| self.queue.jobs.seen(own)).collect();
        if let Some(culprit) = due.iter().position(|seen| judge_state(&attempt.asked, seen).is_err()) {
            due = vec![due.swap_remove(culprit)];
        }
        let Some(mut shown) = due.first().map(|seen| seen.job.clone()) else { return waited };
        let deadline = Instant::now() + if attempt.asked.needs_job_output { LATE_OUTPUT.0 } else { LATE_OUTPUT.1 };
        let (mut all, mut files, mut judged) = (Capture::default(), HashSet::new(), Ok(()));
        let kit = self.shells.terminal.as_ref().and_then(|terminal| Some(terminal.facts()?.kit.clone()));
        let kit = kit.unwrap_or_else(|| format!("{}/{}", self.scratch.directory, kit::NAME));
        for JobSeen { job, is_cancelled, .. } in &due {
            let is_late = waited.is_ok() && !is_cancelled && !job.removes_output;
            let patience = deadline.saturating_duration_since(Instant::now()).as_secs() * u64::from(is_late);
            let script = read_outputs(&kit, &due, job.outputs.iter().filter(|path| files.insert(*path)), patience);
            let text = self.read_job(attempt, job, &script);
            let own = self.queue.jobs.own.iter().find(|own| own.job.id == job.id);
            let seen = own.map(|own| self.observe_job(attempt, own));
            judged =
                seen.map_or(Ok(()), |seen| if waited.is_ok() { judge_job } else { judge_state }(&attempt.asked, &seen));
            if judged.is_err() {
                (all, shown) = (Capture::default(), job.clone());
            }
            all.keep(&text);
            if judged.is_err() {
                break;
            }
        }
        let judged = judged.and(waited);
        attempt.compared = None;
        if attempt.task.step.action == Action::Submit {
            let is_cut_short = due.iter().any(|seen| seen.is_cancelled && !seen.job.state.has_completed());
            attempt.show_job(&shown, all.into_text(), is_cut_short);
        } else if let Some(output) = attempt.outputs.last_mut().filter(|_| judged.is_err()) {
            output.push_str(&all.into_text());
        }
        judged
    }

    /// Runs the `script` that prints a job's output, takes in the job's notes, and returns the output.
    fn read_job(&mut self, attempt: &mut Attempt<'a>, job: &Job, script: &str) -> String {
        let mut capture = Capture::default();
        let status = self.stream(attempt, script, &mut capture);
        // The notes name the job's secrets.
        self.read_notes();
        capture.flush(&self.publisher.redactor, &mut attempt.assertions);
        let output = match status {
            Some(0) if !job.outputs.is_empty() => JobOutput::Read(Box::new(std::mem::take(&mut capture.errors))),
            Some(0 | MISSING) => JobOutput::Missing(Box::new(std::mem::take(&mut capture.errors))),
            _ => JobOutput::NotRead,
        };
        attempt.job_outputs.insert(job.id.clone(), output);
        capture.into_text()
    }

    /// Runs `script`, and returns its exit code if it ran to its end.
    fn stream(&mut self, attempt: &mut Attempt<'a>, script: &str, capture: &mut Capture) -> Option<i32> {
        let options = &attempt.task.step.options;
        let mut watch = Watch {
            capture,
            assertions: &mut attempt.assertions,
            redactor: &self.publisher.redactor,
            clock: &mut Clock::for_reading(options),
            queue: &mut self.queue,
            claim: &Claim::default(),
            asked: &attempt.asked,
            pace: None,
            stop: None,
            nesting: None,
        };
        let Some(terminal) = self.shells.idle() else {
            let reply = self.access.on_host(script).ok()?;
            watch.output(&reply.text);
            // The guide's shell usually passes the notes on at its prompt. It cannot now, so they are read here.
            let directory = quote(&format!("{}/{}/{}", self.scratch.directory, kit::NAME, kit::NOTES));
            let notes = self
                .access
                .on_host(&format!(r#"for file in {directory}/*; do cat "$file" && : >"$file"; done"#))
                .ok()?;
            Note::all_in(&notes.text).for_each(|note| self.take_in(note));
            return Some(reply.status);
        };
        match terminal.session.stream(script, &mut watch) {
            Ending::Status(status) => return Some(status),
            Ending::Stopped => terminal.session.interrupt(),
            _ => {}
        }
        None
    }
}

impl Attempt<'_> {
    /// Gives a `submit` step the output and the nodes of its job.
    fn show_job(&mut self, job: &Job, output: String, is_cut_short: bool) {
        self.outputs = vec![self.outputs.concat() + &output];
        let Some(evidence) = &mut self.evidence else { return };
        if is_cut_short {
            evidence.extent = Extent::Cancelled;
        }
        if !job.nodes.is_empty() || job.state.exit_code().is_some() {
            // The shell's GPUs are not the job's.
            self.gpus = None;
            (evidence.node, evidence.job) = (job.nodes.clone(), Some(job.id.to_string()));
        }
    }
}

/// Prints each file, and waits up to `patience` seconds for those that are not there yet.
fn read_outputs<'p>(kit: &str, due: &[JobSeen], paths: impl Iterator<Item = &'p String>, patience: u64) -> String {
    let jobs = Vec::from_iter(due.iter().map(|seen| seen.job.own_number.as_str())).join(" ");
    let (starts, patience, missing) = (format!("{kit}/{}", kit::JOBS), patience.to_string(), MISSING.to_string());
    let variables = [("jobs", &*jobs), ("starts", &starts), ("patience", &patience), ("missing", &missing)];
    let patterns = paths.map(|path| path.split('\0').map(quote).collect::<Vec<_>>().join("*"));
    let calls: String = patterns.map(|pattern| format!("until show {pattern}; do late || break; done\n")).collect();
    format!("{}{calls}exit $status", script(include_str!("job_output.bash"), &variables))
}

impl<'a> PartRun<'a> {
    /// The attempt's batch jobs whose output has not been read.
    pub(super) fn unread<'s>(&'s self, attempt: &'s Attempt) -> impl Iterator<Item = &'s OwnJob> {
        let is_unread = |own: &&OwnJob| own.job.is_batch && !attempt.job_outputs.contains_key(&own.job.id);
        self.queue.jobs.of(attempt.number).filter(is_unread)
    }
}
