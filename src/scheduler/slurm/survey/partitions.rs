//! The cluster's partitions and nodes as `sinfo` lists them, and its QOS as `sacctmgr` does.

use std::collections::{BTreeMap, BTreeSet};

use super::qos;
use crate::scheduler::hostlist::expand_at_most;
use crate::scheduler::interface::{Doubt, LoginNode, Nodes, Partition, Resources, Unreadable};
use crate::scheduler::slurm::limits::{self, TimeLimits};

/// With `-N`, `sinfo` takes half a minute for 5,000 nodes.
const NODES: &str = "unset ${!SINFO_*}; command sinfo -h -a -e -o '%N %R %c %X %Y %m %G %f %T'";
/// `sinfo` does not say which partitions are hidden.
const DETAILS: &str = "command scontrol -a -o show partition";

const MOST_NODES: usize = 1_000_000;

pub struct Partitions<'a> {
    pub(super) login: &'a dyn LoginNode,
    pub(super) limits: TimeLimits,
    pub(super) resources: Resources,
    /// The nodes that take jobs today.
    up: Vec<Nodes>,
}

impl<'a> Partitions<'a> {
    pub fn ask(login: &'a dyn LoginNode) -> Result<Self, Doubt> {
        let outage = |cause| login.note_outage(cause);
        let reply = login.query(limits::QUERY)?;
        let limits = TimeLimits::read(reply.status, &reply.text).map_err(outage)?;
        let reply = login.query(NODES)?;
        let rows: Vec<[&str; 9]> = limits::rows(reply.status, &reply.text).map_err(outage)?;
        let is_up = |[.., state]: &&[&str; 9]| {
            ["idle", "alloc", "mix", "comp", "plan"].iter().any(|up| state.starts_with(up))
                && !state.ends_with(['*', '$'])
        };
        let (up, nodes) = (nodes(rows.iter().filter(is_up)).map_err(outage)?, nodes(rows.iter()).map_err(outage)?);
        let details = login.query(DETAILS)?;
        if details.status != 0 {
            return Err(outage(Unreadable::complaint(&details.text)));
        }
        let described = |(name, time_limit): (&str, Option<u64>)| {
            let own = details.text.lines().find(|line| line.starts_with(&format!("PartitionName={name} ")));
            partition(name, time_limit, own.unwrap_or_default())
        };
        let partitions = BTreeMap::from_iter(limits.each()).into_iter().map(described).collect();
        let reply = login.query(qos::QUERY)?;
        let qos = qos::read(reply.status, &reply.text);
        Ok(Self { login, limits, up, resources: Resources { partitions, nodes, qos } })
    }

    /// Whether so many nodes of one kind are down that a job for `wanted` nodes may be refused for that alone.
    pub(super) fn lacks_nodes_today(&self, partitions: Option<&str>, wanted: u64) -> bool {
        let up_of = |kind: &Nodes| {
            self.up.iter().find(|up| Nodes { count: kind.count, ..(*up).clone() } == *kind).map_or(0, |up| up.count)
        };
        self.resources.nodes_in(partitions).any(|kind| up_of(kind) < kind.count.min(wanted))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.resources.partitions.iter().map(|partition| partition.name.as_str())
    }
}

/// `details` is its line in the reply to [`DETAILS`].
fn partition(name: &str, time_limit: Option<u64>, details: &str) -> Partition {
    let field = |key: &str| details.split(' ').find_map(|field| field.strip_prefix(key)?.strip_prefix('='));
    let number = |key: &str| field(key)?.parse().ok();
    let names = |key: &str| field(key).filter(|list| !["ALL", "N/A"].contains(list)).map(str::to_lowercase);
    Partition {
        name: name.to_owned(),
        time_limit,
        most_nodes: number("MaxNodes"),
        is_hidden: field("Hidden") != Some("NO"),
        is_restricted: names("AllowGroups").is_some() || field("RootOnly") == Some("YES"),
        default_time: field("DefaultTime").and_then(limits::seconds),
        most_memory_mib: number("MaxMemPerNode"),
        qos: names("QoS"),
        allowed_qos: names("AllowQos").iter().flat_map(|list| list.split(',')).map(String::from).collect(),
        ..Partition::default()
    }
}

/// A row lists the nodes of one partition that are alike.
fn nodes<'r>(rows: impl Iterator<Item = &'r [&'r str; 9]>) -> Result<Vec<Nodes>, Unreadable> {
    let mut nodes = BTreeMap::<String, Nodes>::new();
    for row @ [names, partition, cpus, sockets, cores, memory, gres, features, _] in rows.copied() {
        let number = |text: &str| text.parse::<u64>().map_err(|_| Unreadable::reply_of("sinfo", &row.join(" ")));
        let (cpus, cores, memory_mib) = (number(cpus)?, number(sockets)? * number(cores)?, number(memory)?);
        let features: BTreeSet<String> =
            features.split(',').filter(|name| *name != "(null)").map(String::from).collect();
        let kind = Nodes { cpus, cores, memory_mib, gpus: gpus(gres), features, ..Nodes::default() };
        for name in expand_at_most(names, MOST_NODES).map_err(Unreadable)? {
            nodes.entry(name).or_insert_with(|| kind.clone()).partitions.insert(partition.to_owned());
        }
    }
    Ok(Nodes::by_kind(nodes.into_values()))
}

/// As in `gpu:a100:4(S:0,1),nvme:3600` or `gpu:2`.
fn gpus(gres: &str) -> BTreeMap<String, u64> {
    let mut gpus = BTreeMap::new();
    for resource in gres.split(',').filter_map(|entry| entry.split('(').next()?.strip_prefix("gpu:")) {
        let (kind, count) = resource.rsplit_once(':').unwrap_or(("", resource));
        let (kind, count) = count.parse().map_or((resource, 1), |count| (kind, count));
        *gpus.entry(kind.to_owned()).or_default() += count;
    }
    gpus
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_in_two_partitions_counts_once() {
        let gres = "gpu:a100:4(S:0,1),nvme:3600,gpu:t4:1";
        let rows = [
            ["n1", "short", "128", "2", "32", "256000", gres, "epyc,ib", "idle"],
            ["n2", "short", "128", "2", "32", "256000", gres, "epyc,ib", "idle"],
            ["n[1-2]", "long", "128", "2", "32", "256000", gres, "epyc,ib", "idle"],
        ];
        let names = |names: [&str; 2]| names.map(String::from).into();
        let expected = Nodes {
            partitions: names(["long", "short"]),
            cores: 64,
            cpus: 128,
            memory_mib: 256_000,
            gpus: [("a100".to_owned(), 4), ("t4".to_owned(), 1)].into(),
            features: names(["epyc", "ib"]),
            count: 2,
        };
        assert_eq!(nodes(rows.iter()).unwrap(), [expected]);
        assert!(nodes([["n1", "short", "many", "2", "32", "1", "(null)", "(null)", "idle"]].iter()).is_err());
    }
}
