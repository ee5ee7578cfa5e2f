//! Keeps Slurm's jobs and tasks inside a guide's own account.

use super::options;
use crate::scheduler::interface::{Account, HOLDS, IN_JOB, OptionVariable};

pub const ACCOUNT: Account = Account {
    stand_ins: &[
        ("sbatch", ""),
        ("sbatch", "--export"),
        ("sbatch", "SBATCH_EXPORT"),
        ("sbatch", "--get-user-env"),
        ("scancel", ""),
        ("scontrol", ""),
        ("squeue", "%o"),
        ("squeue", "Command"),
        ("salloc", HOLDS),
        ("srun", HOLDS),
        ("srun", IN_JOB),
        ("srun", "--task-prolog"),
        ("srun", "--mail-type"),
        ("salloc", "--mail-type"),
    ],
    stand_in_functions: concat!(include_str!("stand_ins.bash"), include_str!("hold.bash")),
    valued_options: options::with_a_value,
    exports: include_str!("entered.bash"),
    other_task_prolog: Some("SLURM_GUIDES_TASK_PROLOG"),
    added_profile: Some("SLURM_GET_USER_ENV"),
    own_variables: &["SLURM_TASK_PROLOG", "SLURM_GUIDES_TASK_PROLOG", "SCANCEL_STATE", "SBATCH_THREAD_SPEC"],
    unguarded: &["Unrecognized SCANCEL_STATE value: runbook-", "Invalid numeric value \"runbook "],
    job_variables: "SLURM_*|SLURMD_DEBUG|SRUN_DEBUG|PMI_*|PMIX_*|ENVIRONMENT",
    access_variables: "SLURM_CONF*|SLURM_JWT|SLURM_CLUSTERS|SLURM_ACCOUNT|SLURM_QOS|SLURM_TIME_FORMAT|SLURM_ROOT",
    option_prefixes: &["SBATCH_", "SALLOC_", "SRUN_", "SLURM_"],
    option_of,
};

/// The variables whose name is not that of their option.
const RENAMED: [(&str, &str); 9] = [
    ("TIMELIMIT", "time"),
    ("MEM_PER_NODE", "mem"),
    ("ARRAY_INX", "array"),
    ("BURST_BUFFER", "bb"),
    ("CPU_FREQ_REQ", "cpu-freq"),
    ("REQ_SWITCH", "switches"),
    ("EXPORT_ENV", "export"),
    ("NNODES", "nodes"),
    ("DEBUG", "verbose"),
];

fn option_of(variable: &str) -> Option<OptionVariable> {
    let (prefix, name) = variable.split_once('_')?;
    let command = match prefix {
        "SBATCH" => "sbatch",
        "SALLOC" => "salloc",
        "SRUN" | "SLURM" => "srun",
        _ => return None,
    };
    let renamed = RENAMED.iter().find(|(known, _)| *known == name).map(|(_, option)| (*option).to_owned());
    let option = renamed.unwrap_or_else(|| name.to_lowercase().replace('_', "-"));
    let (longs, letter) =
        options::spellings(command, &option).filter(|_| !ACCOUNT.own_variables.contains(&variable))?;
    let short = letter.map(|letter| format!("|-{letter}")).unwrap_or_default();
    Some(OptionVariable { command, spellings: format!("(--({})[=[:space:]]{short})", longs.join("|")) })
}

#[cfg(test)]
mod tests {
    use super::option_of;

    #[test]
    fn a_variable_stands_for_every_spelling_of_its_option() {
        let spellings = |variable| option_of(variable).map(|option| (option.command, option.spellings));
        assert_eq!(spellings("SBATCH_TIMELIMIT").unwrap(), ("sbatch", "(--(time)[=[:space:]]|-t)".to_owned()));
        assert_eq!(spellings("SALLOC_QOS").unwrap(), ("salloc", "(--(qo|qos)[=[:space:]]|-q)".to_owned()));
        assert_eq!(spellings("SLURM_CONF"), None);
    }
}
