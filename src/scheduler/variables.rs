//! The environment variables that schedulers set or read, those of schedulers that runbook cannot follow included.

use super::{pbs, slurm};
use crate::names::is_in;

pub struct Variables {
    pub title: &'static str,
    /// What starts a line of options in this scheduler's scripts.
    pub directive: &'static str,
    /// What the names start with. Any other name with this start is unknown, if `names` is not empty.
    pub prefix: &'static str,
    /// All the names, without the prefix. One that ends in `*` stands for all that start so.
    pub names: &'static str,
    /// Whole names that lack the prefix.
    pub others: &'static str,
}

const fn foreign(title: &'static str, directive: &'static str, prefix: &'static str) -> Variables {
    Variables { title, directive, prefix, names: "", others: "" }
}

const ALL: [&Variables; 7] = [
    &slurm::VARIABLES,
    &pbs::VARIABLES,
    &Variables { others: "NSLOTS NHOSTS NQUEUES PE_HOSTFILE", ..foreign("Grid Engine", "#$ -", "SGE_") },
    &Variables { others: "LS_SUBCWD", ..foreign("LSF", "#BSUB", "LSB_") },
    &foreign("Cobalt", "#COBALT", "COBALT_"),
    &foreign("LoadLeveler", "# @", "LOADL_"),
    &foreign("Moab", "#MSUB", "MOAB_"),
];

/// Each row holds the names of one thing, in different schedulers.
const SAME: [&str; 7] = [
    "SLURM_JOB_ID PBS_JOBID LSB_JOBID COBALT_JOBID MOAB_JOBID",
    "SLURM_JOB_NAME PBS_JOBNAME LSB_JOBNAME",
    "SLURM_SUBMIT_DIR PBS_O_WORKDIR SGE_O_WORKDIR LS_SUBCWD",
    "SLURM_SUBMIT_HOST PBS_O_HOST SGE_O_HOST",
    "SLURM_ARRAY_TASK_ID PBS_ARRAY_INDEX PBS_ARRAYID SGE_TASK_ID LSB_JOBINDEX",
    "SLURM_JOB_PARTITION PBS_QUEUE LSB_QUEUE",
    "SLURM_NTASKS PBS_NP NSLOTS LSB_DJOB_NUMPROC",
];

/// The scheduler that a variable's name points to.
pub fn owner(name: &str) -> Option<&'static Variables> {
    // Linux has `LSB_VERSION` and `LSB_RELEASE` of its own.
    let is_own = |own: &&Variables| name.starts_with(own.prefix) || is_in(own.others, name);
    ALL.into_iter().find(is_own).filter(|_| !["LSB_VERSION", "LSB_RELEASE"].contains(&name))
}

/// The schedulers that `script` has lines of options for.
pub fn addressed_by(script: &str) -> Vec<&'static Variables> {
    let has_line = |own: &&Variables| script.lines().any(|line| line.trim_start().starts_with(own.directive));
    ALL.into_iter().filter(has_line).collect()
}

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

    /// The variable that `name` is a slip for. Letter case and underscores do not count as differences.
    pub fn meant(&self, name: &str) -> Option<String> {
        let bare = |name: &str| name.replace('_', "").to_uppercase();
        let listed = self.names.split(' ').filter(|known| !known.is_empty() && !known.ends_with('*'));
        let known =
            listed.map(|known| format!("{}{known}", self.prefix)).chain(self.others.split(' ').map(String::from));
        let (written, most) = (bare(name), if name.len() > 15 { 2 } else { 1 });
        let near = known.map(|known| (strsim::damerau_levenshtein(&written, &bare(&known)), known)).min();
        near.filter(|(distance, _)| *distance <= most).map(|(_, known)| known)
    }

    /// This scheduler's name for what another calls `name`.
    pub fn counterpart(&self, name: &str) -> Option<&'static str> {
        SAME.iter().find(|row| is_in(row, name))?.split(' ').find(|own| own.starts_with(self.prefix))
    }
}

/// The scheduler's variable that `name` is a slip for, where the slip is in the prefix, as in `SLRUM_JOB_ID`.
pub fn meant_by_prefix(name: &str) -> Option<String> {
    let (start, rest) = name.split_once('_')?;
    let own = &slurm::VARIABLES;
    let is_near = start != "SLURMD" && strsim::damerau_levenshtein(start, own.prefix.trim_end_matches('_')) == 1;
    (is_near && is_in(own.names, rest)).then(|| format!("{}{rest}", own.prefix))
}
