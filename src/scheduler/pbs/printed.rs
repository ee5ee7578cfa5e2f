//! The parts of the output of PBS commands that change from run to run, or that are about jobs.

use crate::names::is_in;
use crate::scheduler::interface::{Printed, Query, Subject, values};

pub const PRINTED: Printed = Printed {
    chatter: &[("qsub: waiting for job", ""), ("qsub: job ", "")],
    changing: &[],
    known_headings: "JOBID",
    load: "JOBID USER USERNAME S TIME TIMEUSE SESSID",
    limits: "WALLTIME REQTIME",
    endings: &[],
    no_reason: None,
    id_takers: "qstat qdel qhold qrls qalter qsig qrerun qmove qpeek tracejob checkjob showstart",
    number_options: "-W -p -u",
    id_options: "",
    dependency_options: "",
    query,
    more_headings: "ELAP JOBNAME MEMORY NAME NDS QUEUE REQ'D TSK",
    shapes: &[(r"^[0-9][^ ]* +[^ ]+ +[^ ]+ +(?:0|[0-9:]{8,}) +[A-Z] +[^ ]+ *$", "JOBID NAME USER TIMEUSE S QUEUE")],
    records: &["Job Id:"],
    complaints: &[],
};

fn query<'a>(program: &str, arguments: &[&'a str]) -> Option<Query<'a>> {
    let is_about_queues = arguments.iter().any(|word| word.starts_with('-') && word.contains(['q', 'Q', 'B']));
    let users = values(arguments, "-u");
    let is_id = |word: &&str| word.starts_with(|c: char| c == '$' || c.is_ascii_digit()) && !users.contains(word);
    let only = arguments.iter().copied().filter(is_id).collect();
    (program == "qstat" && !is_about_queues || is_in("qselect showq", program)).then(|| Query {
        only,
        users,
        has_known_rows: program == "qstat" && arguments.is_empty(),
        ..Query::of(Subject::Jobs)
    })
}

/// `qstat` prints no heading if it has no rows.
pub fn heads_only_rows(heading: &str) -> bool {
    ["Job id ", "Job ID "].iter().any(|start| heading.starts_with(start))
}

/// Splits a line into upper-case headings, one for each column. A heading of `qstat` may have two words, or appear
/// twice.
pub fn headings(line: &str) -> Vec<String> {
    let joined = line.to_uppercase().replace("JOB ID", "JOBID").replace("TIME USE", "TIMEUSE");
    let mut names: Vec<String> =
        joined.split([' ', '\t', '|']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
    // The last three columns of `qstat -a` are the requested time, the state and the used time.
    if let [.., asked, state, used] = &mut names[..]
        && (&**asked, &**state, &**used) == ("TIME", "S", "TIME")
    {
        "REQTIME".clone_into(asked);
    }
    names
}
