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
    /// `None` if the cluster has no accounting, or it did not answer.
    pub qos: Option<BTreeMap<String, Qos>>,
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
    /// Only some groups may use it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_restricted: bool,
    /// The seconds that a job gets if it asks for no time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_time: Option<u64>,
    /// The most memory that a job may have on one node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_memory_mib: Option<u64>,
    /// The QOS whose limits apply to all its jobs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qos: Option<String>,
    /// Empty if it allows any.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub allowed_qos: BTreeSet<String>,
    /// What PBS sets on the queue itself.
    #[serde(skip_serializing_if = "Qos::is_empty")]
    pub limits: Qos,
}

/// `None` stands for no limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Qos {
    /// In seconds.
    pub time_limit: Option<u64>,
    pub priority: u64,
    /// The jobs of one user that may run at once, and that may be submitted.
    pub running_jobs: Option<u64>,
    pub submitted_jobs: Option<u64>,
    pub per_job: Amounts,
    pub per_user: Amounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Amounts {
    pub nodes: Option<u64>,
    pub cpus: Option<u64>,
    pub gpus: Option<u64>,
}

impl Qos {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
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
