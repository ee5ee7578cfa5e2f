//! Keeps the jobs and tasks of PBS inside a guide's own account.

use super::options::WITH_VALUE;
use crate::scheduler::interface::Account;

pub const ACCOUNT: Account = Account {
    stand_ins: &[
        ("qsub", ""),
        ("qsub", "qsub"),
        ("qdel", ""),
        ("qdel", "qdel"),
        ("pbsdsh", ""),
        ("pbs_tmrsh", ""),
        ("qalter", ""),
        ("qhold", ""),
        ("qmove", ""),
        ("qrerun", ""),
        ("qrls", ""),
        ("qsig", ""),
    ],
    stand_in_functions: include_str!("stand_ins.bash"),
    valued_options: || WITH_VALUE.chars().map(|letter| format!("-{letter}")).collect(),
    exports: include_str!("entered.bash"),
    other_task_prolog: None,
    added_profile: None,
    own_variables: &[],
    unguarded: &[],
    job_variables: "PBS_*",
    access_variables: "PBS_DEFAULT|PBS_SERVER*|PBS_CONF_FILE|PBS_EXEC|PBS_HOME",
    option_prefixes: &[],
    option_of: |_| None,
};
