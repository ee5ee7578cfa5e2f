//! Lines that say nothing about a guide.

/// Lines that come and go with the state of the queue or of the shell, by how they start and what they hold.
const CHATTER: [(&str, &str); 16] = [
    ("srun: job ", " queued and waiting"),
    ("srun: job ", " has been allocated"),
    ("srun: Job ", " step creation "),
    ("srun: Step created for ", ""),
    ("salloc: Pending job allocation", ""),
    ("salloc: job ", " queued and waiting"),
    ("salloc: job ", " has been allocated"),
    ("salloc: Granted job allocation", ""),
    ("salloc: Waiting for resource", ""),
    ("salloc: Nodes ", " are ready"),
    ("salloc: Relinquishing job", ""),
    ("salloc: Job allocation ", " has been revoked"),
    ("qsub: waiting for job", ""),
    ("qsub: job ", ""),
    ("Connection to ", " closed."),
    ("Shared connection to ", " closed."),
];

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
    !(["", "exit", "logout"].contains(&line)
        || is_job_notice
        || CHATTER.iter().any(|(start, inside)| line.starts_with(start) && line.contains(inside)))
}

/// What bash prints for a command in the background: `[1] 21236`. R prints a result in the same way.
pub fn is_job_number(line: &str) -> bool {
    let numbers = line.trim().strip_prefix('[').and_then(|rest| rest.split_once("] "));
    numbers.is_some_and(|(job, process)| job.parse::<u32>().is_ok() && process.parse::<u32>().is_ok())
}
