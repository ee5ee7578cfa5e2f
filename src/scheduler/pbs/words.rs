//! The two kinds of PBS server, and their commands, variables and messages.

use crate::names::last_part;
use crate::scheduler::interface::{Variables, Words};

pub const WORDS: Words = Words {
    need: "pbs",
    title: "PBS",
    imitates: None,
    directive: "#PBS",
    submit: "qsub",
    cancel: "qdel",
    job_commands: &["qsub"],
    listing_commands: &["qstat", "qselect"],
    id_commands: &["qsub", "qstat", "qdel", "qhold", "qrls"],
    submits: |arguments| !is_interactive(arguments),
    interactive_commands: |words| Vec::from_iter(is_interactive(words).then_some(&words[..0])),
    inline_script: |_| None,
    goes_elsewhere: |words| words.windows(2).any(|pair| pair[0] == "-q" && pair[1].contains('@')),
    defaults: include_str!("defaults.bash"),
    job_variable: "PBS_JOBID",
    directory_variable: "PBS_O_WORKDIR",
    showing_commands: &["pbsnodes -a"],
    terminal_commands: &["xpbs"],
    node_variable: None,
    controller_variables: &["PBS_DEFAULT", "PBS_SERVER"],
    kept_variables: &["PBS_*"],
    spooled_script: "*/mom_priv/jobs/*.SC",
    announcements: &["qsub: waiting for job ", "qsub: job "],
    outages: &["annot connect to server", "annot connect to default server host", "Unable to communicate with"],
    delays: &[],
    job_limits: &["per-user limit", "Maximum number of jobs"],
    allocations: &[],
    endings: &["PBS: job killed: "],
    refusals: &["qsub: submit error", "qsub: script file", "qsub: Unknown queue", "qsub: Job "],
    submission_error: "qsub: ",
    trial_refusal: None,
    task_error: None,
    task_exit: None,
    refusal_causes: &[],
    time_refusals: &[],
    questions: &["terminate the job"],
};

fn is_interactive(words: &[&str]) -> bool {
    let flags = |word: &&str| {
        word.strip_prefix('-')
            .is_some_and(|flags| flags.contains('I') && flags.chars().all(|flag| "IVX".contains(flag)))
    };
    words.first().is_some_and(|first| last_part(first) == "qsub")
        && words.iter().any(flags)
        && !words.contains(&"--")
        && !words.contains(&"-x")
}

/// The variables that OpenPBS, PBS Professional or Torque sets or reads, in any version still in use.
pub const VARIABLES: Variables = Variables {
    title: WORDS.title,
    directive: WORDS.directive,
    prefix: "PBS_",
    names: "ACCOUNT ARRAYID ARRAY_ID ARRAY_INDEX CONF_* CPUSET_DEDICATED DEFAULT DPREFIX ENVIRONMENT EXEC GPUFILE \
        HOME JOBCOOKIE JOBDIR JOBID JOBNAME MICFILE MOMPORT NODEFILE NODENUM NP NUM_NODES NUM_PPN O_HOME O_HOST \
        O_INITDIR O_JOBID O_LANG O_LOGNAME O_MAIL O_PATH O_QUEUE O_ROOTDIR O_SERVER O_SHELL O_SUBMIT_FILTER \
        O_SYSTEM O_TZ O_WORKDIR QUEUE SERVER TASKNUM TMPDIR VERSION VNODENUM WALLTIME",
    others: "",
};

/// The two kinds of PBS server. They share their commands, but differ in their replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pbs {
    Open,
    Torque,
}
