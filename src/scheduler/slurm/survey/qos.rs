//! Each QOS and its limits, as `sacctmgr` lists them.

use std::collections::BTreeMap;

use crate::scheduler::interface::{Amounts, Qos};
use crate::scheduler::slurm::limits;

pub const QUERY: &str = "command sacctmgr -n -P show qos \
                         format=name,maxwall,priority,maxjobspu,maxsubmitpu,maxtres,maxtrespu 2>/dev/null";

/// `None` without accounting, and if any line cannot be read.
pub fn read(status: i32, reply: &str) -> Option<BTreeMap<String, Qos>> {
    let all = reply.lines().filter(|line| !line.trim().is_empty()).map(of_line).collect::<Option<BTreeMap<_, _>>>();
    all.filter(|all| status == 0 && !all.is_empty())
}

fn of_line(line: &str) -> Option<(String, Qos)> {
    let [name, time, priority, running, submitted, per_job, per_user] = Vec::from_iter(line.split('|'))[..] else {
        return None;
    };
    let number = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
    let qos = Qos {
        time_limit: if time.is_empty() { None } else { Some(limits::seconds(time)?) },
        priority: number(priority)?.unwrap_or(0),
        running_jobs: number(running)?,
        submitted_jobs: number(submitted)?,
        per_job: amounts(per_job)?,
        per_user: amounts(per_user)?,
    };
    Some((name.to_lowercase(), qos))
}

/// As in `cpu=128,gres/gpu=4,node=2`.
fn amounts(list: &str) -> Option<Amounts> {
    let amount = |name: &str| match list.split(',').find_map(|entry| entry.strip_prefix(name)) {
        Some(count) => count.parse().ok().map(Some),
        None => Some(None),
    };
    Some(Amounts { nodes: amount("node=")?, cpus: amount("cpu=")?, gpus: amount("gres/gpu=")? })
}
