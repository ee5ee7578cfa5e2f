//! The parts of the output of Slurm's commands that change from run to run.

use crate::scheduler::interface::{Column, Printed};

pub const PRINTED: Printed = Printed {
    chatter: &[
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
    ],
    changing: &[
        // `--test-only` prints these.
        r"^s[a-z]+: Job ([0-9]+) to start at ",
        r"^s[a-z]+: Job .* processors on nodes ([^ ]+) ",
        // `scontrol show job` prints these.
        r"^ *Priority=([0-9]+) Nice=",
        r"\bAllocNode:Sid=[^ ]*:([0-9]+)",
    ],
    known_headings: "JOBID PARTITION NODELIST TIMELIMIT",
    load: "JOBID JOBIDRAW USER ST TIME TIME_LEFT START START_TIME END END_TIME SUBMIT SUBMIT_TIME ELAPSED CPUTIME \
           TOTALCPU AVECPU MAXRSS MAXVMSIZE NODELIST NODELIST(REASON) REASON PRIORITY CPU_LOAD FREE_MEM GRES_USED",
    limits: "TIMELIMIT TIME_LIMIT DEFAULTTIME MAXWALL",
    endings: &[
        "COMPLETED",
        "FAILED",
        "CANCELLED",
        "TIMEOUT",
        "OUT_OF_ME",
        "NODE_FAIL",
        "BOOT_FAIL",
        "PREEMPTED",
        "DEADLINE",
    ],
    no_reason: Some("(None)"),
    id_takers: "squeue scancel scontrol sacct sstat seff sattach sprio sgather",
    number_options: "-s --signal -i --iterate -u --user -S --starttime -E --endtime -A --account -N",
    id_options: "-j --job --jobs --steps",
    dependency_options: "-d --dependency",
};

/// Says what a column shows, for the headings whose meaning depends on the other headings of the table.
pub fn column(heading: &str, headings: &[String]) -> Option<Column> {
    let has = |wanted: &str| headings.iter().any(|heading| heading == wanted);
    match heading {
        _ if heading.ends_with("(A/I/O/T)") => Some(Column::Counts),
        // This is the list of a partition's nodes, which does not change with the load.
        "NODELIST" if !has("JOBID") && !has("STATE") => Some(Column::Plain),
        "TIME" if has("PARTITION") && !has("JOBID") => Some(Column::Limit),
        "STATE" => Some(Column::State),
        _ => None,
    }
}

/// Whether a line has `S:C:T`, which is the only heading that contains a colon.
pub fn has_odd_heading(line: &str) -> bool {
    line.contains("S:C:T")
}

/// `sinfo` prints one row for each state that a partition's nodes are in. For such a table, this function says which
/// columns do not depend on those states.
pub fn lasting_columns(headings: &[String]) -> Option<Vec<bool>> {
    let has = |wanted: &str| headings.iter().any(|heading| heading == wanted);
    let lasts = |heading: &String| !["NODES", "STATE", "NODELIST"].contains(&heading.as_str());
    (has("STATE") && !has("JOBID")).then(|| headings.iter().map(lasts).collect())
}
