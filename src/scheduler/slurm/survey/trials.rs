//! Tries one job with `sbatch --test-only`. If Slurm refuses it, finds the options that cause the refusal.

use std::collections::BTreeSet;

use super::Partitions;
use super::needs::{Job, Need};
use super::refusal::Trial;
use crate::bash::word::single_quoted;
use crate::diagnostic::{Diagnostic, Severity};
use crate::scheduler::interface::request::Request;
use crate::scheduler::interface::{Doubt, Mistake, Objection, Unreadable};

/// These options are never tried alone, because Slurm refuses each of them unless another option is given too.
const NEVER_ALONE: [&str; 7] = [
    "cpus-per-gpu",
    "gpus-per-socket",
    "gpus-per-task",
    "gres-flags",
    "mem-per-gpu",
    "ntasks-per-gpu",
    "tres-per-task",
];

pub struct Trials<'a, 'r> {
    pub slurm: &'a Partitions<'a>,
    pub job: &'a Job<'r>,
    /// The page's placeholder for the account, and the real account.
    pub account: Option<(&'a str, &'a str)>,
}

impl<'r> Trials<'_, 'r> {
    /// `trial` is the result of trying the whole job.
    pub fn judge(&self, trial: &Trial, request: &Request<'r>, found: &mut Vec<Objection<'r>>) -> Result<(), Doubt> {
        // A site's submit filter may accept names that `sinfo` does not list. So names are checked only after a
        // refusal.
        if matches!(trial, Trial::Accepted { .. }) || self.report_unknown_names(trial, found)? {
            return Ok(());
        }
        let cluster = self.slurm.login.cluster();
        let rejected = |cause: &str, severity| Diagnostic {
            severity,
            ..Diagnostic::error(format!("{cluster} refuses this job: {cause}"))
        };
        let (cause, severity) = match trial {
            Trial::Fault(_) if self.report_culprits(found)? => return Ok(()),
            Trial::Fault(cause) => (cause, Severity::Error),
            Trial::Refused(cause) => (cause, Severity::Warning),
            _ => return Err(Doubt::Account),
        };
        if !self.job.is_whole {
            return self.job.doubt().and(Err(Doubt::Incomplete));
        }
        found.push(Mistake::RejectedJob.at(
            request.first,
            rejected(cause, severity).help("`sbatch --test-only` tries a script, and queues nothing"),
        ));
        Ok(())
    }

    fn report_unknown_names(&self, trial: &Trial, found: &mut Vec<Objection<'r>>) -> Result<bool, Doubt> {
        let (cluster, resources) = (self.slurm.login.cluster(), &self.slurm.resources);
        let is_about_partition =
            !matches!(trial, Trial::Fault(cause) if !cause.to_lowercase().contains("invalid partition"));
        if let Some(need) = self.job.need("partition").filter(|_| is_about_partition)
            && let Some(name) = need.value.split(',').find(|name| resources.partition(name).is_none())
        {
            let error = Diagnostic::error(format!("partition `{name}` does not exist on {cluster}"));
            found.push(Mistake::UnknownPartition.at(need.word, error.suggest(name, resources.listed_partitions())));
            return Ok(true);
        }
        let (Some(need), Some(known)) = (self.job.need("qos"), &resources.qos) else { return Ok(false) };
        let is_unknown = !need.value.split(',').all(|name| known.contains_key(&name.to_lowercase()));
        if is_unknown {
            let error = Diagnostic::error(format!("QOS `{}` does not exist on {cluster}", need.value));
            found.push(Mistake::UnknownQos.at(need.word, error.suggest(&need.value, known.keys().map(String::as_str))));
        }
        Ok(is_unknown)
    }

    /// Tries each option by itself, to put the finding on the line that has to change.
    fn report_culprits(&self, found: &mut Vec<Objection<'r>>) -> Result<bool, Doubt> {
        let (base, others): (Vec<&Need>, Vec<&Need>) =
            self.job.needs.iter().partition(|need| ["partition", "qos"].contains(&need.name));
        let before = found.len();
        if matches!(self.anywhere(&base)?, Trial::Fault(_)) {
            return Ok(false);
        }
        for need in others.into_iter().filter(|need| !NEVER_ALONE.contains(&need.name)) {
            if let Trial::Fault(cause) = self.anywhere(&[&base[..], &[need]].concat())? {
                let (mistake, diagnostic) = self.explain(need, &cause);
                found.push(mistake.at(need.word, diagnostic));
            }
        }
        Ok(found.len() > before)
    }

    fn explain(&self, need: &Need, cause: &str) -> (Mistake, Diagnostic) {
        let default = self.slurm.limits.default_partition().filter(|_| self.job.knows_partition);
        let partition = self.job.need("partition").map(|need| need.value.as_str()).or(default);
        let cluster = self.slurm.login.cluster();
        let place = partition.map_or_else(|| cluster.to_owned(), |name| format!("partition `{name}`"));
        let error = Diagnostic::error(format!("{cluster} refuses `{}`: {cause}", need.option()));
        let nodes = self.slurm.resources.nodes_in(partition);
        let gpu = |(kind, count): (&String, &u64)| format!("gpu:{kind}:{count}").replace("::", ":");
        let has = |values: BTreeSet<String>, what: &str| match Vec::from_iter(values).join(", ") {
            none if none.is_empty() => format!("{place} has no {what}"),
            values => format!("the nodes of {place} have {values}"),
        };
        match need.name {
            _ if cause.contains("unrecognized option") => {
                (Mistake::UnknownOption, error.help("this version of Slurm lacks it"))
            }
            "constraint" => (
                Mistake::UnknownConstraint,
                error.help(has(nodes.flat_map(|nodes| nodes.features.clone()).collect(), "features")),
            ),
            _ if need.option().contains("gpu") => (
                Mistake::UnavailableGpus,
                error.help(has(nodes.flat_map(|nodes| &nodes.gpus).map(gpu).collect(), "GPUs")),
            ),
            _ => (Mistake::RejectedJob, error.help(format!("check the value, and what {place} allows"))),
        }
    }

    /// Tries the job. If the page does not settle the partition, the job counts as faulty only if every partition
    /// refuses it.
    pub fn anywhere(&self, needs: &[&Need]) -> Result<Trial, Doubt> {
        let first = self.run(needs, None)?;
        if matches!(first, Trial::Fault(_)) && !self.job.knows_partition && self.job.need("partition").is_none() {
            for partition in self.slurm.names() {
                let trial = self.run(needs, Some(partition))?;
                if !matches!(trial, Trial::Fault(_)) {
                    return Ok(trial);
                }
            }
        }
        Ok(first)
    }

    fn run(&self, needs: &[&Need], partition: Option<&str>) -> Result<Trial, Doubt> {
        let account = self.account;
        let mut options: Vec<String> = needs.iter().map(|need| need.option()).collect();
        options.extend(partition.map(|name| format!("--partition={name}")));
        options.extend(account.map(|(_, value)| format!("--account={value}")));
        options.sort();
        let words: String = options.iter().map(|option| format!(" {}", single_quoted(option))).collect();
        let mut reply = self.slurm.login.query(&format!("sbatch --test-only --wrap=true{words}"))?;
        if let Some((placeholder, value)) = account {
            reply.text = reply.text.replace(value, placeholder);
        }
        let lacks_nodes = || {
            let value = |name: &str| needs.iter().find(|need| need.name == name).map(|need| need.value.as_str());
            let count = |name| value(name).and_then(|count| count.split('-').next()?.parse().ok());
            let partitions = partition.or(value("partition")).or(self.slurm.limits.default_partition());
            self.slurm.lacks_nodes_today(partitions, count("nodes").or(count("ntasks")).unwrap_or(1))
        };
        match Trial::of(&reply) {
            Trial::Outage => Err(self.slurm.login.note_outage(Unreadable::complaint(&reply.text))),
            // Slurm says the same of nodes that it lacks, and of nodes that are down.
            Trial::Fault(cause) if cause.contains("configuration is not available") && lacks_nodes() => {
                Ok(Trial::Circumstance)
            }
            trial => Ok(trial),
        }
    }
}
