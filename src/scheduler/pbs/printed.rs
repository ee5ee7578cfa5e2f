//! What the commands of PBS print that changes from run to run.

use crate::scheduler::interface::Printed;

pub const PRINTED: Printed = Printed {
    chatter: &[("qsub: waiting for job", ""), ("qsub: job ", "")],
    changing: &[],
    known_headings: "JOBID",
    load: "JOBID USER USERNAME S TIME TIMEUSE SESSID",
    limits: "WALLTIME REQTIME",
    endings: &[],
    no_reason: None,
};

/// Splits a line into upper-case headings, one for each column. Those of `qstat` may be of two words, or repeat.
pub fn headings(line: &str) -> Vec<String> {
    let joined = line.to_uppercase().replace("JOB ID", "JOBID").replace("TIME USE", "TIMEUSE");
    let mut names: Vec<String> =
        joined.split([' ', '\t', '|']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
    // `qstat -a` ends in the time asked for, the state and the time used.
    if let [.., asked, state, used] = &mut names[..]
        && (&**asked, &**state, &**used) == ("TIME", "S", "TIME")
    {
        "REQTIME".clone_into(asked);
    }
    names
}
