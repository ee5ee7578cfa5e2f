//! A PBS server's queues and nodes, in the form that all schedulers share.

use std::collections::BTreeMap;

use super::options;
use crate::names::is_in;
use crate::scheduler::interface::{Amounts, Choices, Nodes, Partition, Qos, Resources};

pub type Attributes = BTreeMap<String, String>;

pub fn of(queues: &BTreeMap<String, Attributes>, nodes: &[Attributes]) -> Resources {
    Resources { partitions: queues.iter().map(partition).collect(), nodes: hosts(nodes), qos: None }
}

fn partition((name, queue): (&String, &Attributes)) -> Partition {
    let time = |name: &str| queue.get(name).and_then(|time| options::seconds(time));
    let count = |name: &str| queue.get(name)?.parse().ok();
    // As in `[u:PBS_GENERIC=10]`, which may stand in a list with the limits of groups and of single users.
    let of_a_user = |name: &str| queue.get(name)?.split_once("[u:PBS_GENERIC=")?.1.split(']').next()?.parse().ok();
    let is_set = |name: &str| queue.get(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let limits = Qos {
        running_jobs: of_a_user("max_run").or(count("max_user_run")),
        submitted_jobs: of_a_user("max_queued").or(count("max_user_queuable")),
        per_job: Amounts { nodes: None, cpus: count("resources_max.ncpus"), gpus: count("resources_max.ngpus") },
        per_user: Amounts {
            nodes: of_a_user("max_run_res.nodect"),
            cpus: of_a_user("max_run_res.ncpus"),
            gpus: of_a_user("max_run_res.ngpus"),
        },
        ..Qos::default()
    };
    Partition {
        name: name.clone(),
        time_limit: time("resources_max.walltime"),
        default_time: time("resources_default.walltime"),
        most_nodes: count("resources_max.nodect"),
        // Each reservation has a queue, such as `R123`, while it lasts.
        is_hidden: name.strip_prefix(['R', 'S', 'M']).is_some_and(|number| number.parse::<u64>().is_ok()),
        is_restricted: is_set("acl_user_enable") || is_set("acl_group_enable"),
        limits,
        ..Partition::default()
    }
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
