//! The cluster's partitions and nodes as `sinfo` lists them, and its QOS as `sacctmgr` does.

use std::collections::{BTreeMap, BTreeSet};

use crate::scheduler::interface::{Doubt, LoginNode, Nodes, Partition, Resources, Unreadable};
use crate::scheduler::slurm::limits::{self, TimeLimits};

const NODES: &str = "unset ${!SINFO_*}; command sinfo -h -a -N -o '%N %R %c %X %Y %m %G %f'";
/// `sinfo` does not say which partitions are hidden.
const DETAILS: &str = "command scontrol -a -o show partition";
const QOS: &str = "command sacctmgr -n -P show qos format=name,maxwall 2>/dev/null";

pub struct Partitions<'a> {
    pub(super) login: &'a dyn LoginNode,
    pub(super) limits: TimeLimits,
    pub(super) resources: Resources,
}

impl<'a> Partitions<'a> {
    pub fn ask(login: &'a dyn LoginNode) -> Result<Self, Doubt> {
        let outage = |cause| login.note_outage(cause);
        let reply = login.query(limits::QUERY)?;
        let limits = TimeLimits::read(reply.status, &reply.text).map_err(outage)?;
        let reply = login.query(NODES)?;
        let nodes = limits::rows(reply.status, &reply.text).and_then(nodes).map_err(outage)?;
        let details = login.query(DETAILS)?;
        if details.status != 0 {
            return Err(outage(Unreadable::complaint(&details.text)));
        }
        let partition = |(name, time_limit): (&str, Option<u64>)| {
            let own = details.text.lines().find(|line| line.starts_with(&format!("PartitionName={name} ")));
            let field = |start: &str| own?.split(' ').find_map(|field| field.strip_prefix(start));
            let most_nodes = field("MaxNodes=").and_then(|count| count.parse().ok());
            Partition { name: name.to_owned(), time_limit, most_nodes, is_hidden: field("Hidden=") != Some("NO") }
        };
        let partitions = BTreeMap::from_iter(limits.each()).into_iter().map(partition).collect();
        let reply = login.query(QOS)?;
        let qos = reply.text.lines().filter_map(|line| line.split_once('|'));
        let qos = BTreeMap::from_iter(qos.map(|(name, limit)| (name.to_lowercase(), limits::seconds(limit))));
        let qos = (reply.status == 0 && !qos.is_empty()).then_some(qos);
        Ok(Self { login, limits, resources: Resources { partitions, nodes, qos } })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.resources.partitions.iter().map(|partition| partition.name.as_str())
    }
}

/// A node has one row for each of its partitions.
fn nodes(rows: Vec<[&str; 8]>) -> Result<Vec<Nodes>, Unreadable> {
    let mut nodes = BTreeMap::<&str, Nodes>::new();
    for row @ [name, partition, cpus, sockets, cores, memory, gres, features] in rows {
        let number = |text: &str| text.parse::<u64>().map_err(|_| Unreadable::reply_of("sinfo", &row.join(" ")));
        let (cpus, cores, memory_mib) = (number(cpus)?, number(sockets)? * number(cores)?, number(memory)?);
        let node = nodes.entry(name).or_insert_with(|| {
            let features: BTreeSet<String> =
                features.split(',').filter(|name| *name != "(null)").map(String::from).collect();
            Nodes { cpus, cores, memory_mib, gpus: gpus(gres), features, ..Nodes::default() }
        });
        node.partitions.insert(partition.to_owned());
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
        let rows = vec![
            ["n1", "short", "128", "2", "32", "256000", gres, "epyc,ib"],
            ["n2", "short", "128", "2", "32", "256000", gres, "epyc,ib"],
            ["n1", "long", "128", "2", "32", "256000", gres, "epyc,ib"],
            ["n2", "long", "128", "2", "32", "256000", gres, "epyc,ib"],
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
        assert_eq!(nodes(rows).unwrap(), [expected]);
        assert!(nodes(vec![["n1", "short", "many", "2", "32", "1", "(null)", "(null)"]]).is_err());
    }
}
