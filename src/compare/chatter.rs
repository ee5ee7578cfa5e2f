//! Recognises lines that are ignored in a comparison, such as `logout` or a scheduler's progress messages.

use crate::scheduler::printed;

/// Whether a line says anything that a page must show.
pub fn matters(line: &str) -> bool {
    let line = line.trim();
    let is_job_notice = line.starts_with('[')
        && line.split_once(']').is_some_and(|(number, rest)| {
            number[1..].parse::<u32>().is_ok()
                && ["Done ", "Terminated ", "Killed "]
                    .iter()
                    .any(|word| rest.trim_start_matches(['+', '-', ' ']).starts_with(word))
        });
    // Whether a script says that of a process which it has ended depends on the timing.
    let is_job_notice = is_job_notice || line.contains(": line ") && line.contains(" Terminated  ");
    let is_farewell = ["Connection to ", "Shared connection to "].iter().any(|start| line.starts_with(start))
        && line.contains(" closed.");
    !(["", "exit", "logout"].contains(&line) || is_job_notice || is_farewell || printed::is_chatter(line))
}

/// What bash prints for a command in the background: `[1] 21236`. R prints a result in the same way.
pub fn is_job_number(line: &str) -> bool {
    let numbers = line.trim().strip_prefix('[').and_then(|rest| rest.split_once("] "));
    numbers.is_some_and(|(job, process)| job.parse::<u32>().is_ok() && process.parse::<u32>().is_ok())
}
