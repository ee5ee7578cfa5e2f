//! Looks up the environment variables that schedulers set or read. It also covers schedulers that runbook does not
//! support.

use super::interface::Variables;
use super::known::KNOWN;
use super::slurm;
use crate::names::is_in;

const fn foreign(title: &'static str, directive: &'static str, prefix: &'static str) -> Variables {
    Variables { title, directive, prefix, names: "", others: "" }
}

const FOREIGN: [&Variables; 5] = [
    &Variables { others: "NSLOTS NHOSTS NQUEUES PE_HOSTFILE", ..foreign("Grid Engine", "#$ -", "SGE_") },
    &Variables { others: "LS_SUBCWD", ..foreign("LSF", "#BSUB", "LSB_") },
    &foreign("Cobalt", "#COBALT", "COBALT_"),
    &foreign("LoadLeveler", "# @", "LOADL_"),
    &foreign("Moab", "#MSUB", "MOAB_"),
];

fn all() -> impl Iterator<Item = &'static Variables> {
    KNOWN.into_iter().map(|family| family.variables).chain(FOREIGN)
}

/// Returns the scheduler that a variable belongs to, judging by its name.
pub fn owner(name: &str) -> Option<&'static Variables> {
    // Linux has `LSB_VERSION` and `LSB_RELEASE` of its own.
    let is_own = |own: &&Variables| name.starts_with(own.prefix) || is_in(own.others, name);
    all().find(is_own).filter(|_| !["LSB_VERSION", "LSB_RELEASE"].contains(&name))
}

/// Returns the schedulers that `script` has option lines for.
pub fn addressed_by(script: &str) -> Vec<&'static Variables> {
    let has_line = |own: &&Variables| script.lines().any(|line| line.trim_start().starts_with(own.directive));
    all().filter(has_line).collect()
}

/// Returns the variable that was meant when the prefix of `name` is misspelt, as in `SLRUM_JOB_ID`.
pub fn meant_by_prefix(name: &str) -> Option<String> {
    let (start, rest) = name.split_once('_')?;
    let own = &slurm::VARIABLES;
    let is_near = start != "SLURMD" && strsim::damerau_levenshtein(start, own.prefix.trim_end_matches('_')) == 1;
    (is_near && is_in(own.names, rest)).then(|| format!("{}{rest}", own.prefix))
}
