//! Messages that tell more than an exit status does.

use memchr::memmem;

use crate::guide::asks_for_a_job;
use crate::scheduler::words::is_scheduler_command;

const MODULE_ERRORS: [&str; 8] = [
    "Lmod has detected the following error",
    "ERROR: Unable to locate a modulefile",
    "ERROR: Magic cookie",
    "ERROR: Module cannot be loaded",
    "ERROR: Load of requirement",
    // Environment Modules 3 prints these and exits 0.
    ":ERROR:105:",
    ":ERROR:150:",
    ":ERROR:151:",
];

const OUTAGES: [&str; 10] = [
    "Unable to contact slurm controller",
    "Socket timed out on send/recv",
    "Zero Bytes were transmitted or received",
    "Slurm backup controller in standby mode",
    "Required node not available (down, drained or reserved)",
    "Required partition not available (inactive or drain)",
    "Node failure on",
    "annot connect to server",
    "annot connect to default server host",
    "Unable to communicate with",
];

/// Not every `sbatch: error:` is one: sites' plugins print their advice so, and take the job.
const REFUSALS: [&str; 18] = [
    ": fatal: ",
    " is not a valid ",
    "error: Unable to confirm allocation",
    "error: Batch job submission failed",
    "error: Job submit/allocate failed",
    "error: Unable to allocate resources",
    "error: Unable to create step",
    "error: Unable to open file",
    "error: This does not look like a batch script",
    "error: Batch script ",
    "error: Invalid ",
    ": unrecognized option",
    ": invalid option",
    "allocation failure: ",
    "qsub: submit error",
    "qsub: script file",
    "qsub: Unknown queue",
    "qsub: Job ",
];

const DROPPED: [&str; 4] =
    ["closed by remote host", "client_loop: send disconnect", "Connection reset by", "not responding."];

/// The first line of each kind.
#[derive(Clone, Debug, Default)]
pub struct Trouble {
    /// From the interactive shell itself.
    pub missing_command: Option<String>,
    /// From a script.
    pub missing_in_script: Option<String>,
    pub module_error: Option<String>,
    /// From `srun`, whose own status a pipe may hide.
    pub failed_task: Option<String>,
    /// Likewise, from any command that asks the scheduler for a job.
    pub refused_job: Option<String>,
    /// Any error of `sbatch` or `qsub`. It is a refusal if no job came of the command.
    pub submission_error: Option<String>,
    pub outage: Option<String>,
    pub dropped_connection: Option<String>,
    pub python_error: Option<String>,
    /// The guard on `scancel`, where it had no terminal to ask on.
    pub refusal: Option<String>,
}

impl Trouble {
    pub fn scan(&mut self, text: &str) {
        let note = |found: &mut Option<String>, needles: &[&str], holds: fn(&str) -> bool| {
            if found.is_none() {
                *found = needles
                    .iter()
                    .flat_map(|needle| lines_with(text, needle))
                    .find(|line| holds(line))
                    .map(|line| line.chars().take(300).collect());
            }
        };
        note(&mut self.missing_command, &[": command not found"], |line| {
            line.ends_with("found") && line.contains("bash: ") && !line.contains(": line ")
        });
        // dash, which runs `sbatch --wrap`, words it "slurm_script: 4: nvcc: not found".
        note(&mut self.missing_in_script, &[": command not found", ": not found", ": Command not found."], |line| {
            !line.ends_with(": not found")
                || line.rsplit(": ").nth(2).is_some_and(|number| number.parse::<u32>().is_ok())
        });
        note(&mut self.module_error, &MODULE_ERRORS, |_| true);
        note(&mut self.outage, &OUTAGES, |line| {
            line.contains("lurm") || line.split_once(": ").is_some_and(|(program, _)| is_scheduler_command(program))
        });
        note(&mut self.failed_task, &["srun: error: "], |line| line.contains(": task"));
        note(&mut self.refused_job, &REFUSALS, |line| {
            is_about_a_new_job(line) || line.starts_with("allocation failure: ")
        });
        note(&mut self.submission_error, &["sbatch: error: ", "qsub: "], is_about_a_new_job);
        note(&mut self.dropped_connection, &DROPPED, |_| true);
        note(
            &mut self.python_error,
            &["Traceback (most recent call last):", "SyntaxError: ", "IndentationError: "],
            |_| true,
        );
        note(&mut self.refusal, &["runbook: this was not sent"], |_| true);
    }
}

fn is_about_a_new_job(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(program, _)| asks_for_a_job(program))
}

fn lines_with<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = &'a str> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let at = from + memmem::find(&text.as_bytes()[from..], needle.as_bytes())?;
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        from = text[at..].find('\n').map_or(text.len(), |end| at + end);
        Some(text[start..from].trim())
    })
}
