//! Where a shell is: its machine, its user and its scheduler.

use crate::record::Machine;
use crate::scheduler::Scheduler;
use crate::verify::gpus::Probe;
use crate::verify::origin::Origin;

pub struct Facts {
    pub origin: Origin,
    pub node: String,
    pub user: String,
    /// The system and the scheduler.
    pub machine: Machine,
    pub gpus: Option<Probe>,
    pub scheduler: Option<&'static dyn Scheduler>,
    /// A name that tells this shell's scheduler from another cluster's.
    pub controller: String,
    /// The host that the guide logged in to, on its way to this shell.
    pub login_host: String,
    /// The directory of the files that watch the shell's commands.
    pub kit: String,
    /// The names and contents of the kit's files, as the shell has read them.
    pub files: Vec<(&'static str, String)>,
    /// The modules that were loaded when the scheduler was looked for.
    pub modules: Vec<String>,
    pub by_ssh: bool,
}
