//! How much time, memory and hardware a line of options asks for.

use super::{Given, Name, OptionLine};
use crate::scheduler::{pbs, slurm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// In seconds.
    Time,
    /// In MiB.
    Memory,
    Nodes,
    Tasks,
    Cores,
    Gpus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    pub of: Resource,
    pub value: f64,
    /// `None` for the whole job.
    pub per: Option<Resource>,
}

pub fn amounts(line: &OptionLine) -> Vec<Amount> {
    of_options(&line.syntax.options(line.syntax.words().submit, &line.words, true))
}

pub(super) fn of_options(options: &[Given]) -> Vec<Amount> {
    let mut found = Vec::new();
    for given in options {
        match (&given.name, given.value) {
            (Name::Known("l"), Some(list)) => found.extend(list.split(',').flat_map(of_pbs)),
            (Name::Known(name), Some(value)) => found.extend(of_slurm(name, value)),
            _ => {}
        }
    }
    found
}

fn of_slurm(option: &str, value: &str) -> Option<Amount> {
    use Resource::{Cores, Gpus, Memory, Nodes, Tasks, Time};
    let (name, per) = option.split_once("-per-").unwrap_or((option, ""));
    let per = match per {
        "" => ["mem", "gres"].contains(&name).then_some(Nodes),
        "node" => Some(Nodes),
        "task" => Some(Tasks),
        "cpu" => Some(Cores),
        "gpu" => Some(Gpus),
        _ => return None,
    };
    let (of, value) = match name {
        "time" => (Time, slurm::seconds(value)? as f64),
        "mem" => (Memory, mebibytes(value)?),
        "nodes" => (Nodes, count(value)?),
        "ntasks" | "tasks" => (Tasks, count(value)?),
        "cpus" => (Cores, count(value)?),
        "gpus" => (Gpus, count(value.rsplit(':').next()?)?),
        "gres" => (Gpus, count(value.split(',').find(|kind| kind.starts_with("gpu:"))?.rsplit(':').next()?)?),
        _ => return None,
    };
    // No time and no memory mean all there is.
    (value > 0.0).then_some(Amount { of, value, per })
}

fn of_pbs(resource: &str) -> Vec<Amount> {
    use Resource::{Cores, Gpus, Memory, Nodes, Tasks, Time};
    if let Some(seconds) = resource.strip_prefix("walltime=").and_then(pbs::seconds) {
        return vec![Amount { of: Time, value: seconds as f64, per: None }];
    }
    let per = (resource.starts_with("select=") || resource.starts_with("nodes=")).then_some(Nodes);
    let amount = |part: &str| match part.split_once('=')? {
        ("select" | "nodes", value) => Some(Amount { of: Nodes, value: count(value)?, per: None }),
        ("ncpus" | "ppn", value) => Some(Amount { of: Cores, value: count(value)?, per }),
        ("mpiprocs", value) => Some(Amount { of: Tasks, value: count(value)?, per }),
        ("ngpus" | "gpus", value) => Some(Amount { of: Gpus, value: count(value)?, per }),
        ("mem", value) => Some(Amount { of: Memory, value: mebibytes(value)?, per }),
        _ => None,
    };
    // Chunks of several kinds add up in ways that a comment may put differently.
    resource.split(':').filter(|_| !resource.contains('+')).filter_map(amount).collect()
}

fn count(value: &str) -> Option<f64> {
    value.parse::<u32>().ok().map(f64::from)
}

fn mebibytes(value: &str) -> Option<f64> {
    let (number, unit) = value.split_at(value.find(char::is_alphabetic).unwrap_or(value.len()));
    let power = ["k", "m", "g", "t"].iter().position(|own| unit.to_lowercase().starts_with(own)).unwrap_or(1);
    Some(count(number)? * 1024_f64.powi(power as i32 - 1))
}
