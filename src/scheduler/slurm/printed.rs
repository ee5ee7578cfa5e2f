//! The parts of the output of Slurm's commands that change from run to run, or that are about jobs and people.

use crate::names::is_in;
use crate::scheduler::interface::{Column, Printed, Query, Subject, values};

pub const PRINTED: Printed = Printed {
    chatter: &[
        ("srun: job ", " queued and waiting"),
        ("srun: job ", " has been allocated"),
        ("srun: Required node not available", ""),
        ("salloc: Required node not available", ""),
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
    known_headings: "JOBID PARTITION NODELIST TIMELIMIT FAIRSHARE",
    load: "JOBID JOBIDRAW USER ST TIME TIME_LEFT START START_TIME END END_TIME SUBMIT SUBMIT_TIME ELAPSED CPUTIME \
           TOTALCPU AVECPU MAXRSS MAXVMSIZE NODELIST NODELIST(REASON) REASON PRIORITY CPU_LOAD FREE_MEM GRES_USED \
           AGE FAIRSHARE NORMSHARES RAWUSAGE NORMUSAGE EFFECTVUSAGE LEVELFS SCHEDNODES",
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
    query,
    more_headings: "ACCOUNT ADMIN ALLOCCPUS ALLOCNODES ALLOCTRES ARRAY_JOB_ID ARRAY_TASK_ID ASSOCIATION AVERSS CLUSTER \
                    COMMAND COMMENT CPUS DEPENDENCY ELAPSEDRAW ELIGIBLE EXEC_HOST EXITCODE FEATURES GROUP JOBNAME \
                    JOBSIZE LOGIN MIN_CPUS MIN_MEMORY NAME NCPUS NICE NNODES NODES NTASKS QOS RAWSHARES REQCPUS REQMEM \
                    REQTRES RESERVATION SITE STATE STEPID TASKS TRES TRES_ALLOC TRES_PER_NODE UID WORKDIR WORK_DIR",
    shapes: &[(
        r"^ *[0-9][^ ]* +[^ ]+ +[^ ].* +[^ ]+ +[A-Z]{1,2} +(?:[0-9]+-)?[0-9:]+:[0-9]{2} +[0-9]+(?: |$)",
        "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)",
    )],
    records: &["JobId=", "StepId="],
    complaints: &[
        "slurm_load_",
        "Slurm accounting storage is disabled",
        "You are not running a supported",
        "Invalid job id",
    ],
};

fn query<'a>(program: &str, arguments: &[&'a str]) -> Option<Query<'a>> {
    let has = |options: &str| arguments.iter().any(|word| is_in(options, &word.to_lowercase()));
    let (mut only, mut users) =
        (values(arguments, "-j -hj -nj -Xj --job --jobs"), values(arguments, "-u --user --users user users"));
    let is_shaped = |word: &&str| {
        let is_short = word.starts_with('-') && !word.starts_with("--");
        is_short && word.contains(['o', 'O', 'l', 's'])
            || ["--format", "--Format", "--long", "--ste", "--start"].iter().any(|start| word.starts_with(start))
    };
    let subject = match program {
        "sacct" if has("-e --helpformat") => return None,
        "squeue" | "sacct" | "sprio" => Subject::Jobs,
        "scontrol" if has("show") && has("job jobs jobid step steps") => {
            only = arguments
                .iter()
                .copied()
                .filter(|word| word.starts_with(|c: char| c == '$' || c.is_ascii_digit()))
                .collect();
            Subject::Jobs
        }
        "sshare" | "sreport" => Subject::People,
        "sacctmgr" if has("user users assoc association associations withassoc") => Subject::People,
        _ => return None,
    };
    if has("--me") || program == "sshare" && arguments.contains(&"-U") || program == "sacct" && users.is_empty() {
        users.push("$USER");
    }
    if arguments.iter().any(|word| program != "squeue" && is_in("-a --all --allusers", word)) {
        users.clear();
    }
    if program == "sacctmgr" {
        users.extend(
            values(arguments, "name").into_iter().chain(arguments.iter().copied().filter(|word| word.starts_with('$'))),
        );
        users.retain(|user| !user.contains('=') && !is_in("withassoc where", user));
    }
    if subject == Subject::People && program != "sreport" {
        only.clone_from(&users);
    }
    // Slurm 22.05 prints every job in these formats, whichever was asked for.
    if arguments.iter().any(|word| word.starts_with("--json") || word.starts_with("--yaml")) {
        (only, users) = (Vec::new(), Vec::new());
    }
    Some(Query {
        only,
        users,
        has_known_rows: program == "squeue" && !arguments.iter().any(is_shaped),
        ..Query::of(subject)
    })
}

/// The column of a table about people that has the user.
pub fn user_column(headings: &[String]) -> Option<usize> {
    let at = |wanted: &str| headings.iter().position(|heading| is_in(wanted, heading));
    at("USER LOGIN").filter(|_| at("ACCOUNT ADMIN").is_some())
}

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
