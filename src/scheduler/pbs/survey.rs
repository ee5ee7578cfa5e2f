//! Checks requests against the queues and nodes that Torque or OpenPBS lists. PBS cannot check a job without putting it
//! in the queue.

use std::collections::BTreeSet;

use super::server::Server;
use super::{WORDS, options};
use crate::diagnostic::Diagnostic;
use crate::placeholder::{is_literal, looks_made_up};
use crate::scheduler::interface::request::{Extent, Request, Word};
use crate::scheduler::interface::{Choices, Doubt, Mistake, Nodes, Objection, Resources, Survey, misspellings};

/// These words may follow the count in Torque's `nodes=`, but they are not node properties.
const NODE_KEYWORDS: [&str; 6] =
    ["default", "exclusive_process", "exclusive_thread", "prohibited", "reseterr", "shared"];

/// A reservation has a queue such as `R1234` for as long as it lasts.
fn is_reservation(queue: &str) -> bool {
    queue.strip_prefix(char::is_uppercase).is_some_and(|number| number.len() > 2 && number.parse::<u64>().is_ok())
}

impl Survey for Server {
    fn resources(&self) -> &Resources {
        &self.resources
    }

    fn choices(&self) -> Option<&Choices> {
        Some(&self.choices).filter(|_| !self.resources.nodes.is_empty())
    }

    fn judge<'r>(
        &self,
        request: &Request<'r>,
        _account: Option<(&str, &str)>,
        found: &mut Vec<Objection<'r>>,
    ) -> Result<(), Doubt> {
        if request.program != WORDS.submit {
            return Err(Doubt::OtherScheduler);
        }
        found.extend(misspellings(request, &[]));
        let queue = self.queue_of(request, found);
        if queue == Err(Doubt::OtherCluster) {
            return queue.map(drop);
        }
        let mut doubt = queue.map(drop);
        for resource in options::resources(request) {
            match resource.value {
                _ if !is_literal(resource.value.unwrap_or(resource.name)) => doubt = Err(Doubt::Placeholder),
                Some(time) if resource.name == "walltime" => {
                    self.judge_time(queue.unwrap_or_default(), time, resource.word, found)
                }
                Some(value) if self.choices.has(resource.name, value) == Some(false) => {
                    if looks_made_up(value) || !value.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
                        doubt = Err(Doubt::Placeholder);
                    } else {
                        let missing = self.choices.missing(&self.cluster, resource.name, value);
                        found.push(Mistake::UnknownConstraint.at(resource.word, missing));
                    }
                }
                Some(count) => self.judge_count(resource.name, count, resource.word, found),
                None if resource.word.text.contains("nodes=") => {
                    self.judge_property(resource.name, resource.word, found)
                }
                None => {}
            }
        }
        doubt
    }
}

impl Server {
    fn queue_of<'a, 'r: 'a>(
        &'a self,
        request: &Request<'r>,
        found: &mut Vec<Objection<'r>>,
    ) -> Result<Option<&'a str>, Doubt> {
        let Some((word, name)) = request.given("q").and_then(|given| Some((given.word, given.value?))) else {
            return Ok(self.default_queue.as_deref().filter(|_| request.extent == Extent::Whole));
        };
        match name {
            _ if self.queues.contains_key(name) => Ok(Some(name)),
            _ if !is_literal(name) || looks_made_up(name) || is_reservation(name) => Err(Doubt::Placeholder),
            _ if name.contains('@') => Err(Doubt::OtherCluster),
            _ => {
                let error = Diagnostic::error(format!("queue `{name}` does not exist on {}", self.cluster));
                found.push(
                    Mistake::UnknownPartition.at(word, error.suggest(name, self.queues.keys().map(String::as_str))),
                );
                Ok(None)
            }
        }
    }

    fn judge_time<'r>(&self, queue: Option<&str>, time: &str, word: &'r Word, found: &mut Vec<Objection<'r>>) {
        if let Some(queue) = queue
            && let Some(limit) = self.queues.get(queue).and_then(|queue| queue.get("resources_max.walltime"))
            && options::seconds(time).zip(options::seconds(limit)).is_some_and(|(time, limit)| time > limit)
        {
            let error = Diagnostic::error(format!("the time {time} is over the limit of {limit} in queue `{queue}`"));
            found.push(Mistake::OverTimeLimit.at(word, error.help("ask for less, or for another queue")));
        }
    }

    /// Checks the cores or GPUs that a job asks of one node against the largest node.
    fn judge_count<'r>(&self, name: &str, count: &str, word: &'r Word, found: &mut Vec<Objection<'r>>) {
        let (mistake, things, of): (_, _, fn(&Nodes) -> u64) = match name {
            _ if !word.text.contains("select=") && !word.text.contains("nodes=") => return,
            "gpus" | "ngpus" => (Mistake::UnavailableGpus, "GPUs", |host| host.gpus.values().sum()),
            "ppn" | "ncpus" => (Mistake::RejectedJob, "cores", |host| host.cpus),
            _ => return,
        };
        if let Some(most) = self
            .resources
            .nodes
            .iter()
            .map(of)
            .max()
            .filter(|most| count.parse::<u64>().is_ok_and(|count| count > *most))
        {
            let error = Diagnostic::error(format!("no node of {} has {count} {things}", self.cluster));
            found.push(mistake.at(word, error.help(format!("the most is {most}"))));
        }
    }

    fn judge_property<'r>(&self, name: &str, word: &'r Word, found: &mut Vec<Objection<'r>>) {
        let known: BTreeSet<&str> =
            self.resources.nodes.iter().flat_map(|nodes| &nodes.features).map(String::as_str).collect();
        // The word after a `+` is a count or a host name, not a property.
        let is_property =
            !word.text.contains('+') && !name.is_empty() && !NODE_KEYWORDS.contains(&name) && !looks_made_up(name);
        if is_property && !known.is_empty() && !known.contains(name) {
            let error = Diagnostic::error(format!("no node of {} has the property `{name}`", self.cluster));
            found.push(Mistake::UnknownConstraint.at(word, error.suggest(name, known)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Request, Server, Survey};
    use crate::scheduler::pbs::PbsSyntax;
    use crate::scheduler::request::Script;

    const QUEUES: &str = "Queue: batch\n    queue_type = Execution\n    resources_max.walltime = 01:00:00\n\n\
                          Queue: long\n    enabled = True\n";
    const SERVER: &str = "Server: pbshost\n    default_queue = batch\n";

    fn messages(nodes: &str, options: &str) -> Vec<String> {
        let server = Server::of("ruby", [(0, QUEUES), (0, SERVER), (0, nodes)]).unwrap();
        let (script, mut found) = (Script::parse(&format!("#PBS {options}\n")), Vec::new());
        let _ = server.judge(&Request::of_script(&script, &PbsSyntax)[0], None, &mut found);
        found.into_iter().map(|objection| objection.diagnostic.message).collect()
    }

    #[test]
    fn a_request_is_held_against_torques_queues_and_nodes() {
        let nodes = include_str!("../../../tests/data/torque/pbsnodes-a.txt");
        assert_eq!(messages(nodes, "-q long -l walltime=9:00:00,nodes=1:ppn=4:gpus=2:gpu:default"), [""; 0]);
        assert_eq!(messages(nodes, "-q short"), ["queue `short` does not exist on ruby"]);
        assert_eq!(messages(nodes, "-q R639"), [""; 0]);
        assert_eq!(messages(nodes, "-q other@server -l nodes=1:ppn=99"), [""; 0]);
        assert_eq!(
            messages(nodes, "-l walltime=3601,nodes=1:ppn=64:gpus=8:phi"),
            [
                "the time 3601 is over the limit of 01:00:00 in queue `batch`",
                "no node of ruby has 64 cores",
                "no node of ruby has 8 GPUs",
                "no node of ruby has the property `phi`"
            ]
        );
    }

    #[test]
    fn a_word_for_a_sites_own_resource_must_be_one_that_a_node_offers() {
        let lines = ["ngpus = 4", "gpu_type = a100,a100_80gb", "cpu_type = milan", "mps = 1", "fast = True"];
        let nodes = format!("a\n{}", lines.map(|line| format!("     resources_available.{line}\n")).concat());
        assert_eq!(messages(&nodes, "-l select=1:gpu_type=a100_80gb:cpu_type=milan:mps=0:fast=1:os=any"), [""; 0]);
        assert_eq!(messages(&nodes, "-l select=1:gpu_type=my_type:cpu_type=[a|b]"), [""; 0]);
        assert_eq!(
            messages(&nodes, "-l select=1:gpu_type=k80+2:cpu_type=rome"),
            ["no node of ruby has `gpu_type=k80`", "no node of ruby has `cpu_type=rome`"]
        );
        let server = Server::of("ruby", [(0, QUEUES), (0, SERVER), (0, &nodes)]).unwrap();
        assert_eq!(Vec::from_iter(server.resources.nodes[0].gpus.keys()), ["a100"]);
    }

    #[test]
    fn the_vnodes_of_a_host_add_up() {
        let vnode = |n| format!("a[{n}]\n     resources_available.host = a\n     resources_available.ngpus = 2\n\n");
        let nodes = vnode(0) + &vnode(1);
        assert_eq!(messages(&nodes, "-l select=1:ngpus=4"), [""; 0]);
        assert_eq!(messages(&nodes, "-l select=1:ngpus=5"), ["no node of ruby has 5 GPUs"]);
    }
}
