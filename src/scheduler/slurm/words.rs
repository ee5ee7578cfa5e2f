//! Slurm's commands, variables and messages.

use crate::names::{is_in, last_part};
use crate::scheduler::interface::Words;

pub const WORDS: Words = Words {
    need: "slurm",
    title: "Slurm",
    imitates: Some("pbs"),
    directive: "#SBATCH",
    submit: "sbatch",
    cancel: "scancel",
    job_commands: &["sbatch", "srun", "salloc"],
    listing_commands: &["sacct", "sinfo", "squeue"],
    // `srun` is not listed, because its arguments belong to the program that it starts.
    id_commands: &["sbatch", "salloc", "squeue", "scancel", "scontrol", "sacct", "sstat", "seff", "sattach", "sprio"],
    submits: |arguments| !arguments.iter().any(|word| ["--test-only", "-h", "-V", "-I"].contains(word)),
    interactive_commands,
    inline_script,
    goes_elsewhere: |words| words.iter().any(|word| word.starts_with("-M") || names_clusters(word)),
    job_variable: "SLURM_JOB_ID",
    directory_variable: "SLURM_SUBMIT_DIR",
    showing_commands: &["scontrol show", "sacctmgr show", "sacctmgr list", "sshare", "sprio"],
    node_variable: Some("SLURMD_NODENAME"),
    controller_variables: &["SLURM_CONF"],
    kept_variables: &["SLURM_*", "SLURMD_*", "SBATCH_*", "SALLOC_*", "SRUN_*"],
    spooled_script: "*/slurm_script",
    announcements: &["Submitted batch job ", "job allocation ", "srun: job ", "salloc: job "],
    outages: &[
        "Unable to contact slurm controller",
        "Socket timed out on send/recv",
        "Zero Bytes were transmitted or received",
        "Connection reset by peer",
        "Slurm backup controller in standby mode",
        "Node failure on",
    ],
    delays: &[
        "Required node not available (down, drained or reserved)",
        "Required partition not available (inactive or drain)",
    ],
    job_limits: &["MaxSubmitJob", "GrpSubmitJobsLimit"],
    allocations: &["has been allocated resources", "Granted job allocation"],
    endings: &[" CANCELLED AT ", ": Force Terminated job ", ": Force Terminated JobId=", "srun: Job step aborted"],
    refusals: &[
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
    ],
    submission_error: "sbatch: error: ",
    trial_refusal: Some("allocation failure: "),
    task_error: Some("srun: error: "),
    questions: &[],
};

fn names_clusters(word: &str) -> bool {
    ["--cluster", "--clusters"].contains(&word.split('=').next().unwrap_or_default())
}

fn inline_script<'a>(words: &[&'a str]) -> Option<&'a str> {
    let at = words.iter().position(|word| word.starts_with("--wrap"))?;
    words[at].strip_prefix("--wrap=").or(words.get(at + 1).copied())
}

fn interactive_commands<'a>(words: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    match words.first().map(|first| last_part(first)) {
        Some("srun") if words.contains(&"--pty") => (1..words.len()).map(|start| &words[start..]).collect(),
        Some("salloc") => Vec::from_iter(salloc_command(&words[1..])),
        _ => Vec::new(),
    }
}

/// Returns the command after salloc's options, which may be empty. Returns `None` if salloc starts no command or shell.
fn salloc_command<'a>(mut arguments: &'a [&'a str]) -> Option<&'a [&'a str]> {
    const WITHOUT_VALUE: &str = "-H -I -k -K -O -Q -s -v -vv --bell --contiguous --exclusive --get-user-env --hold --immediate \
                                 --kill-command --nice --no-bell --no-kill --overcommit --oversubscribe --quiet --reboot \
                                 --spread-job --use-min-nodes --verbose --x11";
    while let Some(option) = arguments.first().filter(|word| word.starts_with('-')) {
        if *option == "--no-shell" {
            return None;
        }
        let holds_its_value = option.contains('=') || !option.starts_with("--") && option.len() > 2;
        let length = if holds_its_value || is_in(WITHOUT_VALUE, option) { 1 } else { 2 };
        arguments = arguments.get(length..)?;
    }
    Some(arguments)
}
