//! The table of one scheduler's environment variables.

use crate::names::is_in;

pub struct Variables {
    pub title: &'static str,
    /// The prefix of an option line in this scheduler's job scripts.
    pub directive: &'static str,
    /// The prefix of the variables' names. If `names` is not empty, any other name with this prefix is unknown.
    pub prefix: &'static str,
    /// All the names, without the prefix. A final `*` matches any ending.
    pub names: &'static str,
    /// The full names of the variables that do not have the prefix.
    pub others: &'static str,
}

/// Each row holds the names that different schedulers give to the same variable.
const SAME: [&str; 7] = [
    "SLURM_JOB_ID PBS_JOBID LSB_JOBID COBALT_JOBID MOAB_JOBID",
    "SLURM_JOB_NAME PBS_JOBNAME LSB_JOBNAME",
    "SLURM_SUBMIT_DIR PBS_O_WORKDIR SGE_O_WORKDIR LS_SUBCWD",
    "SLURM_SUBMIT_HOST PBS_O_HOST SGE_O_HOST",
    "SLURM_ARRAY_TASK_ID PBS_ARRAY_INDEX PBS_ARRAYID SGE_TASK_ID LSB_JOBINDEX",
    "SLURM_JOB_PARTITION PBS_QUEUE LSB_QUEUE",
    "SLURM_NTASKS PBS_NP NSLOTS LSB_DJOB_NUMPROC",
];

impl Variables {
    /// False only if this scheduler surely has no such variable.
    pub fn may_have(&self, name: &str) -> bool {
        let Some(rest) = name.strip_prefix(self.prefix).filter(|_| !self.names.is_empty()) else { return true };
        // Each part of a heterogeneous job has its own copy of a variable.
        let rest =
            ["_HET_GROUP_", "_PACK_GROUP_"].iter().find_map(|part| rest.split_once(part)).map_or(rest, |found| found.0);
        self.names
            .split(' ')
            .any(|known| known.strip_suffix('*').map_or(known == rest, |start| rest.starts_with(start)))
    }

    /// Returns the variable that `name` is a misspelling of. Letter case and underscores do not count as differences.
    pub fn meant(&self, name: &str) -> Option<String> {
        let bare = |name: &str| name.replace('_', "").to_uppercase();
        let listed = self.names.split(' ').filter(|known| !known.is_empty() && !known.ends_with('*'));
        let known =
            listed.map(|known| format!("{}{known}", self.prefix)).chain(self.others.split(' ').map(String::from));
        let (written, most) = (bare(name), if name.len() > 15 { 2 } else { 1 });
        let near = known.map(|known| (strsim::damerau_levenshtein(&written, &bare(&known)), known)).min();
        near.filter(|(distance, _)| *distance <= most).map(|(_, known)| known)
    }

    /// Returns this scheduler's name for the variable that another scheduler calls `name`.
    pub fn counterpart(&self, name: &str) -> Option<&'static str> {
        SAME.iter().find(|row| is_in(row, name))?.split(' ').find(|own| own.starts_with(self.prefix))
    }
}
