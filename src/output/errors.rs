//! Finds known error messages in output. They can reveal failures that the exit code does not.

use memchr::memmem;

use crate::scheduler::words::{asks_for_a_job, foreign_announcement, is_scheduler_command};
use crate::scheduler::{ACCOUNTS, WORDS};

const MODULE_ERRORS: [&str; 14] = [
    "Lmod has detected the following error",
    // In the other languages that Lmod speaks.
    "Lmod hat den folgenden Fehler erkannt",
    "Lmod ha detectado el siguiente error",
    "Lmod a détecté l'erreur suivante",
    "ERROR: Unable to locate a modulefile",
    "ERROR: Magic cookie",
    "ERROR: Module cannot be loaded",
    "ERROR: Load of requirement",
    "ERROR: Invalid command '",
    "Module ERROR: ",
    // Environment Modules 3 prints these and exits 0.
    ":ERROR:102:",
    ":ERROR:105:",
    ":ERROR:150:",
    ":ERROR:151:",
];

/// After these errors bash goes on with the next line, and runs no trap.
const SHELL_ERRORS: [&str; 3] = [": division by 0 (", ": bad substitution", " (error token is "];

/// The messages with which a shell reports a command that crashed.
const CRASHES: [&str; 5] =
    ["Segmentation fault", "Aborted", "Bus error", "Illegal instruction", "Floating point exception"];

const DROPPED: [&str; 9] = [
    "closed by remote host",
    "client_loop: send disconnect",
    "Connection reset by",
    "Connection closed by",
    "not responding.",
    "kex_exchange_identification: ",
    "ssh_dispatch_run_fatal: ",
    "Connection timed out",
    "Connection refused",
];

const TURNED_AWAY: [&str; 3] = ["Permission denied (", "Host key verification failed", "Could not resolve hostname"];

/// The first line of output with each kind of error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ErrorsInOutput {
    /// "command not found", from the interactive shell itself.
    pub missing_command: Option<String>,
    /// "command not found" from a script, or an expansion that failed.
    pub missing_in_script: Option<String>,
    pub module_error: Option<String>,
    /// A shell's report that a command crashed in a script or in the background.
    pub crash: Option<String>,
    /// The name of a scheduler that runbook cannot follow, and that has taken a job.
    pub foreign_job: Option<&'static str>,
    /// An error from a command that runs a job's tasks, such as `srun`. A pipe may hide that command's exit code.
    pub failed_task: Option<String>,
    /// A refusal from any command that asks the scheduler for a job. A pipe may hide that exit code too.
    pub refused_job: Option<String>,
    /// Any error of a submit command. It counts as a refusal if the command submitted no job.
    pub submission_error: Option<String>,
    pub outage: Option<String>,
    /// The reason why a job could not start at once, if it has not started since.
    pub delay: Option<String>,
    /// A refusal of a job because the account has too many.
    pub job_limit: Option<String>,
    pub dropped_connection: Option<String>,
    /// True if a program has complained that the pipe after it was closed.
    pub has_broken_pipe: bool,
    pub python_error: Option<String>,
    /// The scheduler's message that it has ended the job which a command runs in.
    pub ended_job: Option<String>,
    /// What a cancel command prints if it is reached without the guard.
    pub refusal: Option<String>,
}

impl ErrorsInOutput {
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
        // dash words it "job.sh: 4: nvcc: not found".
        note(&mut self.missing_in_script, &[": command not found", ": not found", ": Command not found."], |line| {
            let has_a_line = || line.rsplit(": ").nth(2).is_some_and(|number| number.parse::<u32>().is_ok());
            line.to_lowercase().trim_end_matches('.').ends_with("command not found")
                || line.contains(": command not found: ")
                || line.ends_with(": not found") && has_a_line()
        });
        note(&mut self.missing_in_script, &SHELL_ERRORS, |line| line.contains(": line ") || line.starts_with("bash: "));
        note(&mut self.module_error, &MODULE_ERRORS, |_| true);
        note(&mut self.crash, &CRASHES, is_crash);
        for words in WORDS {
            note(&mut self.outage, words.outages, is_from_a_scheduler);
            note(&mut self.delay, words.delays, is_from_a_scheduler);
            // A job that has had to wait for a node is judged like any other once it has one.
            self.delay.take_if(|_| words.allocations.iter().any(|message| text.contains(message)));
            note(&mut self.job_limit, words.job_limits, is_about_a_new_job);
            note(&mut self.ended_job, words.endings, |_| true);
            note(&mut self.refused_job, words.refusals, is_refusal);
            note(&mut self.submission_error, &[words.submission_error], is_about_a_new_job);
            note(&mut self.failed_task, words.task_error.as_slice(), |line| line.contains(": task"));
        }
        self.has_broken_pipe |= lines_with(text, "Broken pipe").next().is_some();
        self.foreign_job = self.foreign_job.or_else(|| lines_with(text, " submitted").find_map(foreign_announcement));
        note(&mut self.dropped_connection, &DROPPED, |_| true);
        // The connection through a gateway also drops if the gateway turns the guide away.
        self.dropped_connection.take_if(|_| TURNED_AWAY.iter().any(|message| text.contains(message)));
        note(
            &mut self.python_error,
            &["Traceback (most recent call last):", "SyntaxError: ", "IndentationError: "],
            |_| true,
        );
        for account in ACCOUNTS {
            note(&mut self.refusal, account.unguarded, |_| true);
        }
        note(&mut self.outage, &["runbook-enter) No such file"], |_| true);
    }
}

/// dash prints the signal's name alone, and bash prints `job.sh: line 4: 1234 Aborted ./solve`.
fn is_crash(line: &str) -> bool {
    let after_line = line.split_once(": line ").and_then(|(_, rest)| Some(rest.split_once(": ")?.1.trim_start()));
    match after_line.and_then(|rest| rest.split_once(' ')) {
        Some((process, rest)) => process.parse::<u32>().is_ok() && CRASHES.iter().any(|name| rest.starts_with(name)),
        None => CRASHES.contains(&line.trim_end_matches(" (core dumped)")),
    }
}

fn is_from_a_scheduler(line: &str) -> bool {
    let lower = line.to_lowercase();
    WORDS.iter().any(|words| lower.contains(words.need)) || names_its_command(line)
}

/// As in `squeue: error: …`.
fn names_its_command(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(program, _)| is_scheduler_command(program))
}

/// The refusal of a `submit dry` test does not start with the program's name.
fn is_refusal(line: &str) -> bool {
    names_its_command(line) || WORDS.iter().filter_map(|words| words.trial_refusal).any(|start| line.starts_with(start))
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
