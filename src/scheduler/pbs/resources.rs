//! A PBS server's queues and nodes, in the form that all schedulers share.

use std::collections::BTreeMap;

use super::options;
use crate::names::is_in;
use crate::scheduler::interface::{Choices, Nodes, Partition, Resources};

pub type Attributes = BTreeMap<String, String>;

pub fn of(queues: &BTreeMap<String, Attributes>, nodes: &[Attributes]) -> Resources {
    let partition = |(name, queue): (&String, &Attributes)| Partition {
        name: name.clone(),
        time_limit: queue.get("resources_max.walltime").and_then(|time| options::seconds(time)),
        most_nodes: queue.get("resources_max.nodect").and_then(|count| count.parse().ok()),
        is_hidden: false,
    };
    Resources { partitions: queues.iter().map(partition).collect(), nodes: hosts(nodes), qos: None }
}

/// The resources of the types `string` and `string_array`. Those that name nodes and queues are left out.
pub fn choices(nodes: &[Attributes]) -> Choices {
    let mut choices = Choices::default();
    for (name, list) in nodes.iter().flatten() {
        let name = name.strip_prefix("resources_available.").filter(|name| !is_in("host vnode Qlist", name));
        if let Some(name) = name {
            choices.0.entry(name.to_owned()).or_default().extend(list.split(',').map(|value| value.trim().to_owned()));
        }
    }
    let is_word = |value: &String| value.starts_with(char::is_alphabetic) && !is_in("True False", value);
    choices.0.retain(|_, values| values.iter().any(is_word));
    choices
}

/// A host may be divided into several vnodes.
fn hosts(nodes: &[Attributes]) -> Vec<Nodes> {
    let mut hosts = BTreeMap::<String, Nodes>::new();
    for (index, node) in nodes.iter().enumerate() {
        let available = |name: &str| node.get(&format!("resources_available.{name}"));
        let count = |torque: &str, name: &str| {
            node.get(torque).or(available(name)).and_then(|count| count.parse::<u32>().ok()).map_or(0, u64::from)
        };
        let host = hosts.entry(available("host").cloned().unwrap_or_else(|| index.to_string())).or_default();
        host.cpus += count("np", "ncpus");
        host.cores = host.cpus;
        let of_torque = || node.get("status")?.split(',').find_map(|entry| entry.strip_prefix("physmem="));
        host.memory_mib += available("mem").map(String::as_str).or_else(of_torque).and_then(mib).unwrap_or(0);
        if let gpus @ 1.. = count("gpus", "ngpus") {
            // A list has more names for the same GPUs.
            let kind = available("gpu_type").and_then(|list| list.split(',').next()).unwrap_or_default();
            *host.gpus.entry(kind.to_owned()).or_default() += gpus;
        }
        let list =
            |text: Option<&String>| Vec::from_iter(text.into_iter().flat_map(|list| list.split(',')).map(String::from));
        host.features.extend(list(node.get("properties")));
        host.partitions.extend(list(node.get("queue").or(available("Qlist"))));
    }
    Nodes::by_kind(hosts.into_values())
}

/// As in `24681188kb`.
fn mib(size: &str) -> Option<u64> {
    let (number, unit) = size.split_at(size.find(|c: char| !c.is_ascii_digit())?);
    let power = ["b", "kb", "mb", "gb", "tb"].iter().position(|known| unit.eq_ignore_ascii_case(known))?;
    Some(number.parse::<u64>().ok()?.checked_mul(1 << (10 * power))? >> 20)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::pbs::server::Server;

    #[test]
    fn a_real_servers_reply_gives_its_queue_and_its_node() {
        let server = Server::read("ruby", 0, include_str!("../../../tests/data/openpbs-server.txt")).unwrap();
        let Resources { partitions, nodes, .. } = server.resources;
        assert_eq!(partitions, [Partition { name: "workq".to_owned(), ..Partition::default() }]);
        assert_eq!(nodes, [Nodes { cores: 16, cpus: 16, memory_mib: 24_102, count: 1, ..Nodes::default() }]);
    }
}
