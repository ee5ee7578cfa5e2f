//! The parts of the output of PBS commands that change from run to run.

use crate::scheduler::interface::Printed;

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
};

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
