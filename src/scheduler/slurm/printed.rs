//! What Slurm's commands print that changes from run to run.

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
        // From `--test-only`.
        r"^s[a-z]+: Job ([0-9]+) to start at ",
        r"^s[a-z]+: Job .* processors on nodes ([^ ]+) ",
        // From `scontrol show job`.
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
};

/// For the headings whose meaning depends on the others.
pub fn column(heading: &str, headings: &[String]) -> Option<Column> {
    let has = |wanted: &str| headings.iter().any(|heading| heading == wanted);
    match heading {
        _ if heading.ends_with("(A/I/O/T)") => Some(Column::Counts),
        // A partition's nodes are no load.
        "NODELIST" if !has("JOBID") && !has("STATE") => Some(Column::Plain),
        "TIME" if has("PARTITION") && !has("JOBID") => Some(Column::Limit),
        "STATE" => Some(Column::State),
        _ => None,
    }
}

/// Whether a line has the one heading with a colon in it.
pub fn has_odd_heading(line: &str) -> bool {
    line.contains("S:C:T")
}

/// `sinfo` splits a partition into a row for each state that its nodes are in. For such a table, this says which
/// columns do not depend on that.
pub fn lasting_columns(headings: &[String]) -> Option<Vec<bool>> {
    let has = |wanted: &str| headings.iter().any(|heading| heading == wanted);
    let lasts = |heading: &String| !["NODES", "STATE", "NODELIST"].contains(&heading.as_str());
    (has("STATE") && !has("JOBID")).then(|| headings.iter().map(lasts).collect())
}
