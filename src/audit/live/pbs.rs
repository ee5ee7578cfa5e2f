//! Judges requests by the queues and nodes that Torque or OpenPBS lists. PBS has no trial that queues nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::login::Login;
use super::tally::{Reason, Sheet};
use crate::audit::check::options;
use crate::audit::finding::Code;
use crate::audit::placeholder::{is_literal, looks_made_up};
use crate::audit::request::{Extent, Request, pbs};
use crate::audit::word::Word;
use crate::diagnostic::Diagnostic;

/// What may follow the count in Torque's `nodes=` and is no property.
const NODE_KEYWORDS: [&str; 6] =
    ["default", "exclusive_process", "exclusive_thread", "prohibited", "reseterr", "shared"];

type Attributes = BTreeMap<String, String>;

pub struct Pbs {
    cluster: String,
    queues: BTreeMap<String, Attributes>,
    default_queue: Option<String>,
    /// None if the server lists none to users.
    nodes: Vec<Attributes>,
}

/// Each unindented line, with the `name = value` lines below it.
fn sections(reply: &str) -> Vec<(String, Attributes)> {
    let mut sections: Vec<(String, Attributes)> = Vec::new();
    for line in reply.replace("\n\t", "").lines().filter(|line| !line.trim().is_empty()) {
        match (line.trim().split_once(" = "), sections.last_mut()) {
            (Some((name, value)), Some((_, attributes))) => drop(attributes.insert(name.to_owned(), value.to_owned())),
            _ => sections.push((line.trim().to_owned(), Attributes::new())),
        }
    }
    sections.retain(|(_, attributes)| !attributes.is_empty());
    sections
}

impl Pbs {
    pub fn survey(login: &Login) -> Result<Self, Reason> {
        let queues = login.ask_politely("command qstat -Q -f")?;
        if queues.status != 0 {
            return Err(login.fail(&queues.text));
        }
        let (server, nodes) = (login.ask_politely("command qstat -B -f")?, login.ask_politely("command pbsnodes -a")?);
        Ok(Self::read(&login.cluster.name, &queues.text, &server.text, &nodes.text))
    }

    fn read(cluster: &str, queues: &str, server: &str, nodes: &str) -> Self {
        let queue =
            |(title, attributes): (String, Attributes)| Some((title.strip_prefix("Queue: ")?.to_owned(), attributes));
        Self {
            cluster: cluster.to_owned(),
            queues: sections(queues).into_iter().filter_map(queue).collect(),
            default_queue: sections(server)
                .into_iter()
                .find_map(|(_, mut attributes)| attributes.remove("default_queue")),
            nodes: sections(nodes).into_iter().map(|(_, attributes)| attributes).collect(),
        }
    }

    pub fn judge(&self, request: &Request, sheet: &mut Sheet) -> Result<(), Reason> {
        sheet.found.extend(options::unknown(sheet.page, request));
        let queue = self.queue_of(request, sheet);
        if queue == Err(Reason::OtherCluster) {
            return queue.map(drop);
        }
        let mut doubt = queue.map(drop);
        for resource in pbs::resources(request) {
            match resource.value {
                _ if !is_literal(resource.value.unwrap_or(resource.name)) => doubt = Err(Reason::Placeholder),
                Some(time) if resource.name == "walltime" => {
                    self.judge_time(queue.unwrap_or_default(), time, resource.word, sheet)
                }
                Some(count) => self.judge_count(resource.name, count, resource.word, sheet),
                None if resource.word.text.contains("nodes=") => {
                    self.judge_property(resource.name, resource.word, sheet)
                }
                None => {}
            }
        }
        doubt
    }

    fn queue_of<'a>(&'a self, request: &Request<'a>, sheet: &mut Sheet) -> Result<Option<&'a str>, Reason> {
        let Some((word, name)) = request.given("q").and_then(|given| Some((given.word, given.value?))) else {
            return Ok(self.default_queue.as_deref().filter(|_| request.extent == Extent::Whole));
        };
        match name {
            _ if self.queues.contains_key(name) => Ok(Some(name)),
            _ if !is_literal(name) || looks_made_up(name) => Err(Reason::Placeholder),
            _ if name.contains('@') => Err(Reason::OtherCluster),
            _ => {
                let error = Diagnostic::error(format!("queue `{name}` does not exist on {}", self.cluster));
                sheet.report(Code::UnknownPartition, word, error.suggest(name, self.queues.keys().map(String::as_str)));
                Ok(None)
            }
        }
    }

    fn judge_time(&self, queue: Option<&str>, time: &str, word: &Word, sheet: &mut Sheet) {
        if let Some(queue) = queue
            && let Some(limit) = self.queues.get(queue).and_then(|queue| queue.get("resources_max.walltime"))
            && pbs::seconds(time).zip(pbs::seconds(limit)).is_some_and(|(time, limit)| time > limit)
        {
            let error = Diagnostic::error(format!("the time {time} is over the limit of {limit} in queue `{queue}`"));
            sheet.report(Code::OverTimeLimit, word, error.help("ask for less, or for another queue"));
        }
    }

    /// Holds what is asked of one node against the largest.
    fn judge_count(&self, name: &str, count: &str, word: &Word, sheet: &mut Sheet) {
        let (code, things, attributes) = match name {
            _ if !word.text.contains("select=") && !word.text.contains("nodes=") => return,
            "gpus" | "ngpus" => (Code::UnavailableGpus, "GPUs", ["gpus", "resources_available.ngpus"]),
            "ppn" | "ncpus" => (Code::RejectedJob, "cores", ["np", "resources_available.ncpus"]),
            _ => return,
        };
        // One chunk may span several vnodes of a host.
        let mut hosts = BTreeMap::<String, u64>::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let host = node.get("resources_available.host").cloned().unwrap_or_else(|| index.to_string());
            *hosts.entry(host).or_default() +=
                attributes.iter().find_map(|name| node.get(*name)?.parse::<u32>().ok()).map_or(0, u64::from);
        }
        if let Some(most) =
            hosts.into_values().max().filter(|most| count.parse::<u64>().is_ok_and(|count| count > *most))
        {
            let error = Diagnostic::error(format!("no node of {} has {count} {things}", self.cluster));
            sheet.report(code, word, error.help(format!("the most is {most}")));
        }
    }

    fn judge_property(&self, name: &str, word: &Word, sheet: &mut Sheet) {
        let known: BTreeSet<&str> =
            self.nodes.iter().filter_map(|node| node.get("properties")).flat_map(|list| list.split(',')).collect();
        // After a `+` stands a count or a host.
        let is_property =
            !word.text.contains('+') && !name.is_empty() && !NODE_KEYWORDS.contains(&name) && !looks_made_up(name);
        if is_property && !known.is_empty() && !known.contains(name) {
            let error = Diagnostic::error(format!("no node of {} has the property `{name}`", self.cluster));
            sheet.report(Code::UnknownConstraint, word, error.suggest(name, known));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Pbs, Request, Sheet};
    use crate::audit::live::Tally;
    use crate::audit::page::Page;
    use crate::config::Config;

    const QUEUES: &str = "Queue: batch\n    queue_type = Execution\n    resources_max.walltime = 01:00:00\n\n\
                          Queue: long\n    enabled = True\n";
    const SERVER: &str = "Server: pbshost\n    default_queue = batch\n";

    fn messages(nodes: &str, options: &str) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("g.md"), format!("```\n#!/bin/bash\n#PBS {options}\n```\n")).unwrap();
        let page = Page::read(&Config::load(root.path()).unwrap(), "g.md").unwrap();
        let mut sheet = Sheet { page: &page, found: Vec::new(), tally: &mut Tally::default() };
        let _ =
            Pbs::read("ruby", QUEUES, SERVER, nodes).judge(&Request::all_in(&page.listings[0].example)[0], &mut sheet);
        sheet.found.into_iter().map(|finding| finding.diagnostic.message).collect()
    }

    #[test]
    fn a_request_is_held_against_torques_queues_and_nodes() {
        let nodes = include_str!("../../../tests/data/torque/pbsnodes-a.txt");
        assert_eq!(messages(nodes, "-q long -l walltime=9:00:00,nodes=1:ppn=4:gpus=2:gpu:default"), [""; 0]);
        assert_eq!(messages(nodes, "-q short"), ["queue `short` does not exist on ruby"]);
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
    fn the_vnodes_of_a_host_add_up() {
        let nodes = "a[0]\n     resources_available.host = a\n     resources_available.ngpus = 2\n\n".repeat(2);
        assert_eq!(messages(&nodes, "-l select=1:ngpus=4"), [""; 0]);
        assert_eq!(messages(&nodes, "-l select=1:ngpus=5"), ["no node of ruby has 5 GPUs"]);
    }
}
