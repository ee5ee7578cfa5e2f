//! The cluster's partitions, as `sinfo` lists them.

use std::collections::BTreeSet;

use crate::scheduler::interface::{Doubt, LoginNode};
use crate::scheduler::slurm::limits::{self, TimeLimits};

const NODES: &str = "unset ${!SINFO_*}; command sinfo -h -a -o '%R %G %f'";

pub struct Partitions<'a> {
    pub(super) login: &'a dyn LoginNode,
    pub(super) limits: TimeLimits,
    /// Each row has a partition, its generic resources and its features.
    nodes: Vec<[String; 3]>,
}

impl<'a> Partitions<'a> {
    pub fn ask(login: &'a dyn LoginNode) -> Result<Self, Doubt> {
        let outage = |cause| login.note_outage(cause);
        let reply = login.query(limits::QUERY)?;
        let limits = TimeLimits::read(reply.status, &reply.text).map_err(outage)?;
        let reply = login.query(NODES)?;
        let rows = limits::rows(reply.status, &reply.text).map_err(outage)?;
        Ok(Self { login, limits, nodes: rows.into_iter().map(|row| row.map(String::from)).collect() })
    }

    /// The distinct values in one column of `nodes`, for some partitions or all.
    pub(super) fn column(&self, index: usize, partitions: Option<&str>) -> BTreeSet<&str> {
        let rows =
            self.nodes.iter().filter(|row| partitions.is_none_or(|list| list.split(',').any(|name| name == row[0])));
        let values = rows.flat_map(|row| row[index].split(',')).filter_map(|value| value.split('(').next());
        values.filter(|value| value.starts_with(char::is_alphanumeric) && !value.ends_with(')')).collect()
    }
}
