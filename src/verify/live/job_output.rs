//! Reads what jobs wrote, which may fail their step even though they completed.

use std::collections::HashSet;

use super::watch::{Clock, Watch};
use super::{Attempt, Live};
use crate::guide::{Action, Status};
use crate::record::{Extent, Machine};
use crate::shell::{Ending, Watcher, quote};
use crate::verify::Stop;
use crate::verify::jobs::{Claim, Own};
use crate::verify::output::Capture;

/// How long a finished job's output may take to show on NFS or Lustre, in seconds, if the step needs it and if not.
const LATE_OUTPUT: (u32, u32) = (30, 3);

impl<'a> Live<'a> {
    /// Reads the output of the attempt's jobs that have ended, or of all if the wait for them did not succeed.
    pub(super) fn collect(&mut self, attempt: &mut Attempt<'a>, succeeded: bool) -> Result<(), Stop> {
        let step = attempt.task.step;
        let is_due = |own: &&Own| own.job.is_batch && !own.collected;
        let due: Vec<&Own> = self.queue.jobs.of(attempt.number).filter(is_due).collect();
        let Some(first) = due.first().map(|own| own.job.clone()) else { return Ok(()) };
        let must_exist = succeeded && due.iter().all(|own| own.job.state.has_completed());
        let is_cut_short = due.iter().any(|own| own.cancelled && own.job.state.name() != "COMPLETED");
        let is_needed = step.action == Action::Submit || step.options.has_assertions();
        let patience = if !must_exist {
            0
        } else if is_needed {
            LATE_OUTPUT.0
        } else {
            LATE_OUTPUT.1
        };
        let script = read_outputs(due.iter().flat_map(|own| &own.job.outputs), patience);
        self.queue.jobs.own.iter_mut().filter(|own| own.attempt == attempt.number).for_each(|own| own.collected = true);

        let mut capture = Capture::default();
        let is_whole = self.stream(attempt, &script, &mut capture);
        capture.flush(&self.redactor, &mut attempt.assertions);
        let trouble = std::mem::take(&mut capture.trouble);
        let error = trouble
            .refusal
            .or(trouble.module_error)
            .or(trouble.missing_in_script)
            .filter(|_| step.options.exit == Status::Exactly(0));
        if step.action == Action::Submit {
            attempt.outputs = vec![capture.into_text()];
            if let Some(evidence) = attempt.evidence.as_mut().filter(|_| is_cut_short) {
                evidence.extent = Extent::Cancelled;
            }
            if let Some(evidence) = attempt.evidence.as_mut().filter(|_| !first.nodes.is_empty()) {
                // The shell's GPUs are not the job's.
                evidence.machine = Machine { gpus: Vec::new(), driver: None, ..evidence.machine.clone() };
                (evidence.node, evidence.job) = (first.nodes.clone(), Some(first.id.to_string()));
            }
        } else if let Some(output) = attempt.outputs.last_mut().filter(|_| !succeeded || error.is_some()) {
            output.push_str(&capture.into_text());
        }
        match error {
            Some(line) => Err(Stop::Fail(format!("job {} completed, but its output has an error: {line}", first.id))),
            None if must_exist && is_needed && !is_whole => {
                Err(Stop::Fail(format!("job {} completed, but its output cannot be read", first.id)))
            }
            None => Ok(()),
        }
    }

    /// Whether the script ran to its end and succeeded.
    fn stream(&mut self, attempt: &mut Attempt<'a>, script: &str, capture: &mut Capture) -> bool {
        let options = &attempt.task.step.options;
        let mut watch = Watch {
            capture,
            assertions: &mut attempt.assertions,
            redactor: &self.redactor,
            clock: &mut Clock::for_reading(options),
            queue: &mut self.queue,
            progress: self.progress,
            claim: &Claim::default(),
            max_nodes: u32::MAX,
            pace: None,
            stop: None,
        };
        let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_idle()) else {
            let reply = self.access.on_host(script).ok();
            return reply.inspect(|reply| watch.output(&reply.text)).is_some_and(|reply| reply.status == 0);
        };
        let ending = terminal.session.stream(script, &mut watch);
        if ending == Ending::Stopped {
            terminal.session.interrupt();
        }
        ending == Ending::Status(0)
    }
}

/// Prints each file once, and fails if one has not appeared after `patience` seconds.
fn read_outputs<'p>(paths: impl Iterator<Item = &'p String>, patience: u32) -> String {
    let mut seen = HashSet::new();
    let patterns =
        paths.filter(|path| seen.insert(*path)).map(|path| path.split('\0').map(quote).collect::<Vec<_>>().join("*"));
    let calls: String = patterns.map(|pattern| format!("until show {pattern}; do late || break; done\n")).collect();
    format!(
        r#"SECONDS=0 status=0
        late() {{ ((SECONDS < {patience})) && sleep 0.2 || {{ status=1; false; }}; }}
        show() {{
            ls "${{1%/*}}" >/dev/null 2>&1; [[ -e $1 ]] || return
            for file; do [[ ! -f $file ]] || {{ cat -- "$file" || status=1; [[ -z $(tail -c 1 -- "$file") ]] || echo; }}; done
        }}
        {calls}exit $status"#
    )
}
