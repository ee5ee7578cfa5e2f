//! The kit: the bash files that watch a guide's commands. They are in one directory, which the compute nodes see too.
//!
//! The kit also holds the stand-ins. A stand-in is a script with the name of a submit command, such as `sbatch`, that
//! comes first on the PATH. It has the job script watched, calls the real command, and tells runbook of the job.

use super::Written;
use crate::scheduler::{Scheduler, WORDS, Words, words};
use crate::shell::{quote, without_comments};

/// The name of the kit's directory starts with this, wherever the directory is.
pub const NAME: &str = "runbook-kit";
/// The kit's subdirectory for the watched copies of job scripts. Each copy is stored under its original's full path.
pub const COPIES: &str = "copies";
/// The kit's subdirectory for notes. The time of the file `keep` in it tells when the kit was made.
pub const NOTES: &str = "notes";

/// The names and contents of the files that every shell and script reads.
pub fn files(written: &Written) -> [(&'static str, String); 2] {
    let spooled = WORDS.map(|words| words.spooled_script).join("|");
    let fill = |script: &str| {
        without_comments(script)
            .replace("@JOB@", &words::job_expansion())
            .replace("@SPOOLED@", &spooled)
            .replace("@NAMES@", &written.pattern())
    };
    [
        ("runbook-env", fill(include_str!("env.bash"))),
        ("runbook-functions", fill(include_str!("notes.bash")) + &fill(include_str!("traps.bash"))),
    ]
}

/// The script that starts to watch a guide's shell. The shell must have read `runbook-functions` first.
pub fn for_the_shell() -> String {
    without_comments(include_str!("shell.bash"))
}

/// The stand-in for the submit command of `words`, on a cluster with this `scheduler`.
pub fn stand_in(words: &Words, scheduler: Option<&dyn Scheduler>) -> String {
    let own = scheduler.filter(|scheduler| scheduler.words().submit == words.submit);
    let submitter = own.and_then(Scheduler::submitter).unwrap_or(r#"__rb_submit() { "$__rb_real" "$@"; }"#);
    let script = without_comments(include_str!("submit.bash"))
        .replace("@INTERACTIVE@", words.interactive)
        .replace("@FILE_OPTIONS@", words.file_options)
        .replace("@DIRECTIVE@", &format!("'{}'", words.directive))
        .replace("@SUBMITTER@", submitter);
    format!("#!/bin/bash\n{script}")
}

/// Defines a bash function that is named after the path `real`, so that a call by full path reaches the stand-in too.
/// Watched scripts read it from the file `runbook-paths`.
pub fn full_path_function(real: &str, stand_in: &str) -> String {
    let is_a_name = real.chars().all(|c| c.is_ascii_alphanumeric() || "/._+-".contains(c));
    let function = format!(r#"shopt -qo posix || function {real} {{ {} "$@"; }}"#, quote(stand_in));
    if is_a_name { function } else { ":".to_owned() }
}
