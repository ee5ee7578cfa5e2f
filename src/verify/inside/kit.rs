//! The bash files that watch a guide's commands. They lie in one folder, which the compute nodes see too.

use super::Written;
use crate::scheduler::{Scheduler, WORDS, Words, words};
use crate::shell::{quote, without_comments};

/// The folder's name starts so, wherever it is.
pub const NAME: &str = "runbook-kit";
/// In the kit. The copies of batch scripts lie there under their whole paths.
pub const COPIES: &str = "copies";
/// In the kit. The file `keep` in it is as old as the kit.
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

/// Starts to watch a guide's shell, once it has read `runbook-functions`.
pub fn for_the_shell() -> String {
    without_comments(include_str!("shell.bash"))
}

/// The script that stands in front of the submit command of `words`, on a cluster with this `scheduler`.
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

/// A bash function whose name is the path `real`, and which calls the stand-in. Watched scripts read it from the file
/// `runbook-paths`.
pub fn full_path_function(real: &str, stand_in: &str) -> String {
    let is_a_name = real.chars().all(|c| c.is_ascii_alphanumeric() || "/._+-".contains(c));
    let function = format!(r#"shopt -qo posix || function {real} {{ {} "$@"; }}"#, quote(stand_in));
    if is_a_name { function } else { ":".to_owned() }
}
