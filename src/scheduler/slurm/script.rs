//! Reads what a job script asks of Slurm.

use super::SlurmSyntax;
use super::limits::{self, TimeLimits};
use crate::scheduler::interface::Unreadable;
use crate::scheduler::interface::request::{Request, Script};
use crate::scheduler::pbs;

/// Adds up the nodes of all components of a heterogeneous job. A component that gives no number counts as one node.
pub fn node_count(text: &str) -> Option<u32> {
    let script = Script::parse_for(&[&SlurmSyntax], text);
    // For a range such as `8-16`, the lower bound counts.
    let least = |nodes: &str| nodes.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
    let counts: Vec<Option<u32>> =
        Request::of_script(&script, &SlurmSyntax).iter().map(|part| part.value("nodes").and_then(least)).collect();
    match counts[..] {
        // Slurm reads PBS's options too.
        [] | [None] => pbs::node_count(text),
        _ => Some(counts.iter().fold(0, |sum, count| count.unwrap_or(1).saturating_add(sum))),
    }
}

/// Parts the two replies to [`limits_query`].
const QOS_HEADING: &str = "QOS:";

pub fn limits_query(text: &str) -> String {
    let script = Script::parse_for(&[&SlurmSyntax], text);
    let has_qos = Request::of_script(&script, &SlurmSyntax).iter().any(|part| part.value("qos").is_some());
    format!("{} || exit\necho {QOS_HEADING}\n{}", limits::QUERY, if has_qos { limits::QOS_QUERY } else { "" })
}

pub fn check_trial(text: &str, said: &str, status: i32, reply: &str) -> Result<Option<String>, Unreadable> {
    let (of_partitions, of_qos) = reply.split_once(QOS_HEADING).unwrap_or((reply, "* unknown"));
    let (script, limits) = (Script::parse_for(&[&SlurmSyntax], text), TimeLimits::read(status, of_partitions)?);
    let parts = Request::of_script(&script, &SlurmSyntax);
    for part in &parts {
        // Of several partitions, the reply names the one that is free first.
        let is_open = parts.len() == 1 && part.value("partition").is_none_or(|list| !list.contains(','));
        let chosen = limits::chosen_partition(said).filter(|_| is_open);
        let objection = limits.objection(|name| chosen.filter(|_| name == "partition").or(part.value(name)));
        if objection.is_some() && !part.value("qos").map_or(Ok(false), |qos| limits::is_lifted(qos, of_qos))? {
            return Ok(objection);
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::{check_trial, node_count};

    #[test]
    fn the_last_count_before_the_first_command_holds() {
        assert_eq!(
            node_count("#!/bin/bash\n#SBATCH -N2 # two\n\n#SBATCH --nodes=8-16\ndate\n#SBATCH -N 99\n"),
            Some(8)
        );
        assert_eq!(node_count("#SBATCH -n 8\n"), None);
        assert_eq!(node_count("#PBS -l walltime=1:00,nodes=6:ppn=2\n"), Some(6));
    }

    #[test]
    fn the_components_of_a_heterogeneous_job_add_up() {
        assert_eq!(node_count("#SBATCH -N3\n#SBATCH hetjob\n#SBATCH -N 2\n#SBATCH hetjob\n#SBATCH -n1\n"), Some(6));
    }

    #[test]
    fn a_time_is_held_against_the_partition_that_it_would_run_in() {
        let over = |script| {
            check_trial(script, "", 0, "debug* 30:00\ngpu 1:00:00\nlong infinite\nQOS:\nweek lifts\n").unwrap()
        };
        assert_eq!(over("#SBATCH -t 45").unwrap(), "the time 45 is over the limit of 30:00 in partition `debug`");
        assert_eq!(over("#SBATCH --time=45 -p debug,gpu --time-min=99"), None);
        assert_eq!(over("#SBATCH -t 9-0 -plong"), None);
        assert_eq!((over("#SBATCH -t 45 -q week"), over("#SBATCH -t 45 -q normal").is_some()), (None, true));
        assert_eq!(over("#SBATCH -t 45 -p gpu\n#SBATCH hetjob\n#SBATCH -t 5 -p debug"), None);
    }
}
