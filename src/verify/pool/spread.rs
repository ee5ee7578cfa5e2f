//! How many parts run at once, and where.

use crate::config::Home;
use crate::scheduler::WORDS;
use crate::verify::Access;

/// Each is an idle shell while it waits, and most have one job in the queue.
const OPEN_PARTS: usize = 64;
/// sshd allows ten sessions on one connection, and runbook needs one for itself.
const OPEN_PARTS_OVER_SSH: usize = 8;
const BUSY_SHELLS: usize = 4;
/// A guide's own jobs need room beside the jobs that carry guides.
const CARRYING_JOBS: usize = 4;

pub struct Spread {
    /// How many parts may be open, and how many of those may be busy on the login node.
    pub(super) at_once: usize,
    pub(super) busy: usize,
    pub(super) in_job: bool,
    /// If this names any nodes, each guide runs once on each of them.
    pub nodes: Vec<String>,
}

impl Spread {
    /// `asked` is the number that the command line gives.
    pub fn new(access: &Access, asked: Option<usize>, in_job: bool, nodes: Vec<String>) -> Self {
        let is_in_a_job = access.is_here() && WORDS.iter().any(|words| std::env::var_os(words.job_variable).is_some());
        let at_once = asked.or(access.cluster.at_once.map(usize::from)).unwrap_or(match () {
            () if in_job => CARRYING_JOBS,
            // Such guides share a home, or the CPUs of one allocation.
            () if access.cluster.home == Home::Real || is_in_a_job => 1,
            () if access.is_here() => OPEN_PARTS,
            () => OPEN_PARTS_OVER_SSH,
        });
        Self { at_once, busy: asked.unwrap_or(BUSY_SHELLS), in_job, nodes }
    }
}
