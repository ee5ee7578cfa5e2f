//! Picks the options of a request that Slurm can be asked about. They say what the job needs, and have literal values.

use crate::names::is_in;
use crate::placeholder::{is_literal, looks_made_up};
use crate::scheduler::interface::Doubt;
use crate::scheduler::interface::request::{Extent, Name, Request, Word};
use crate::scheduler::pbs;

/// Only the options in these lists are passed to `sbatch`. None of them names a file, a command, another job or a time
/// of day.
const WITH_NUMBER: &str = "array core-spec cores-per-socket cpus-per-gpu cpus-per-task gpus gpus-per-node \
    gpus-per-socket gpus-per-task mem mem-per-cpu mem-per-gpu mincpus nodes ntasks ntasks-per-core ntasks-per-gpu \
    ntasks-per-node ntasks-per-socket segment sockets-per-node tasks-per-node threads-per-core time time-min tmp";
const WITH_NAME: &str =
    "constraint distribution gres gres-flags hint licenses mail-type partition qos signal tres-per-task";
const FLAGS: [&str; 3] = ["exclusive", "overcommit", "oversubscribe"];

/// These options change where the job may run. They are not passed on, because a page's values for them are examples.
const UNASKED: [&str; 3] = ["nodelist", "nodefile", "reservation"];

#[derive(Clone, Debug)]
pub struct Need<'a> {
    pub name: &'static str,
    pub value: String,
    pub word: &'a Word,
}

impl Need<'_> {
    pub fn option(&self) -> String {
        if self.value.is_empty() { format!("--{}", self.name) } else { format!("--{}={}", self.name, self.value) }
    }
}

pub struct Job<'a> {
    /// These are sorted by name, so that equal jobs give the same query and it runs only once.
    pub needs: Vec<Need<'a>>,
    /// True if `needs` holds everything that the job asks for.
    pub is_whole: bool,
    /// If this is true, a job that names no partition runs in the default one. If it is false, the job may be meant for
    /// any partition.
    pub knows_partition: bool,
    has_placeholder: bool,
}

impl<'a> Job<'a> {
    /// `is_partition` recognises the cluster's real partitions, even those whose names look like placeholders.
    pub fn of(request: &Request<'a>, is_partition: impl Fn(&str) -> bool) -> Self {
        let is_whole = request.extent == Extent::Whole && UNASKED.iter().all(|name| request.given(name).is_none());
        let mut job = Self { needs: Vec::new(), is_whole, knows_partition: is_whole, has_placeholder: false };
        let needs = if is_for_pbs(request) { of_qsub(request) } else { of_slurm(request) };
        for need in needs {
            job.needs.retain(|earlier| earlier.name != need.name);
            let is_name = |value: &str| {
                !value.split(['&', '|', ',']).any(looks_made_up) || need.name == "partition" && is_partition(value)
            };
            let is_real = is_literal(&need.value)
                && !need.value.contains('#')
                && (need.name == "constraint" || !need.value.contains(['[', '|']))
                && (FLAGS.contains(&need.name) || !need.value.is_empty() && is_name(&need.value))
                && (!is_in(WITH_NUMBER, need.name) || need.value.contains(|c: char| c.is_ascii_digit()));
            if is_real {
                job.needs.push(need);
            } else {
                job.knows_partition &= need.name != "partition";
                (job.is_whole, job.has_placeholder) = (false, true);
            }
        }
        job.is_whole &=
            !is_for_pbs(request) && request.options.iter().all(|given| matches!(given.name, Name::Known(_)));
        job.needs.sort_by_key(|need| need.name);
        job
    }

    pub fn need(&self, name: &str) -> Option<&Need<'a>> {
        self.needs.iter().find(|need| need.name == name)
    }

    pub fn doubt(&self) -> Result<(), Doubt> {
        if self.has_placeholder { Err(Doubt::Placeholder) } else { Ok(()) }
    }
}

/// True for a PBS request, which Slurm accepts through its own `qsub` wrapper.
pub fn is_for_pbs(request: &Request) -> bool {
    request.program == pbs::WORDS.submit
}

fn of_slurm<'a>(request: &Request<'a>) -> Vec<Need<'a>> {
    let needs = request.options.iter().filter_map(|given| match given.name {
        Name::Known(name) if is_in(WITH_NUMBER, name) || is_in(WITH_NAME, name) || FLAGS.contains(&name) => {
            Some(Need { name, value: given.value.unwrap_or_default().to_owned(), word: given.word })
        }
        _ => None,
    });
    needs.collect()
}

/// Translates PBS options in the same way as Slurm's own `qsub` wrapper.
fn of_qsub<'a>(request: &Request<'a>) -> Vec<Need<'a>> {
    let queue = request.given("q").map(|given| Need {
        name: "partition",
        value: given.value.unwrap_or_default().to_owned(),
        word: given.word,
    });
    let resources = pbs::resources(request).into_iter().filter_map(|resource| {
        let value = resource.value?;
        let (name, value) = match (resource.name, pbs::seconds(value)) {
            ("walltime", Some(all)) => ("time", format!("{}:{:02}:{:02}", all / 3600, all / 60 % 60, all % 60)),
            ("walltime", None) => ("time", value.to_owned()),
            ("nodes", Some(_)) => ("nodes", value.to_owned()),
            ("ppn", _) => ("ntasks-per-node", value.to_owned()),
            ("gpus" | "ngpus", _) if value != "0" => ("gres", format!("gpu:{value}")),
            _ => return None,
        };
        Some(Need { name, value, word: resource.word })
    });
    queue.into_iter().chain(resources).collect()
}
