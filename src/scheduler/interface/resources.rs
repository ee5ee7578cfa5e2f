//! What a scheduler says that its cluster has. Nothing here depends on the load, or on which nodes are down.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resources {
    /// For PBS, the queues.
    pub partitions: Vec<Partition>,
    /// Empty if the server does not show its nodes to users.
    pub nodes: Vec<Nodes>,
    /// Each QOS, with its time limit in seconds. `None` if the cluster has no accounting, or it did not answer.
    pub qos: Option<BTreeMap<String, Option<u64>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Partition {
    pub name: String,
    /// In seconds.
    pub time_limit: Option<u64>,
    /// The most nodes that one job may have.
    pub most_nodes: Option<u64>,
    /// An ordinary listing leaves it out, so no page may be told of it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
}

/// Nodes of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Nodes {
    /// Empty for PBS, where any queue may use a node that is tied to none.
    pub partitions: BTreeSet<String>,
    pub cores: u64,
    /// What the scheduler counts: cores, or their hardware threads.
    pub cpus: u64,
    pub memory_mib: u64,
    /// How many of each type. The type is empty if the scheduler knows none.
    pub gpus: BTreeMap<String, u64>,
    pub features: BTreeSet<String>,
    pub count: u64,
}

impl Nodes {
    /// Counts single nodes that are alike as one kind.
    pub fn by_kind(nodes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut kinds = BTreeMap::<Self, u64>::new();
        nodes.into_iter().for_each(|node| *kinds.entry(node).or_default() += 1);
        kinds.into_iter().map(|(kind, count)| Self { count, ..kind }).collect()
    }
}

impl Resources {
    pub fn partition(&self, name: &str) -> Option<&Partition> {
        self.partitions.iter().find(|partition| partition.name == name)
    }

    /// Pages call a QOS a queue or a partition too.
    pub fn has_queue(&self, name: &str) -> bool {
        self.partitions.iter().any(|partition| partition.name.eq_ignore_ascii_case(name))
            || self.qos.as_ref().is_some_and(|qos| qos.contains_key(&name.to_lowercase()))
    }

    /// The names that a message may offer.
    pub fn listed_partitions(&self) -> impl Iterator<Item = &str> {
        self.partitions.iter().filter(|partition| !partition.is_hidden).map(|partition| partition.name.as_str())
    }

    /// The nodes of the partitions in a list with commas, or all nodes.
    pub fn nodes_in<'a>(&'a self, partitions: Option<&'a str>) -> impl Iterator<Item = &'a Nodes> + Clone {
        let is_in = move |nodes: &&Nodes| {
            nodes.partitions.is_empty()
                || partitions.is_none_or(|list| list.split(',').any(|name| nodes.partitions.contains(name)))
        };
        self.nodes.iter().filter(is_in)
    }
}
