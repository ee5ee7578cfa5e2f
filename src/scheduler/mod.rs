//! Batch schedulers. Each builds shell commands and parses their replies, and none starts a process.

pub mod batch;
mod cancel;
mod hostlist;
mod job;
mod pbs;
mod slurm;

use serde::{Deserialize, Serialize};

pub use cancel::{Aim, aim_of, only_signals};
pub use hostlist::expand_hosts;
pub use job::{End, Job, JobId, Obstacle, State};

pub const SCHEDULER_COMMANDS: [&str; 17] = [
    "sbatch", "srun", "salloc", "sinfo", "squeue", "scancel", "scontrol", "sacct", "sstat", "seff", "sattach", "sprio",
    "qsub", "qstat", "qdel", "qhold", "qrls",
];

pub const CANCEL_COMMANDS: [&str; 2] = ["scancel", "qdel"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scheduler {
    /// Also behind Slurm's own `qsub`, which reports no exit status itself.
    Slurm,
    Torque,
    OpenPbs,
}

impl Scheduler {
    /// Prints what [`Self::recognise`] reads. Slurm's commands fail even at this where no cluster is configured, and
    /// then its own `qstat`, a slow Perl script, is not tried.
    pub const DETECT: &str = r##"sinfo --version 2>/dev/null ||
        { (($? != 127)) && hash qstat && read -rn 2 start <"${BASH_CMDS[qstat]}" && [[ $start == '#'* ]]; } 2>/dev/null || qstat --version 2>&1"##;

    /// The scheduler, and its name and version for a record.
    pub fn recognise(reply: &str) -> Option<(Self, String)> {
        reply.lines().find_map(|line| {
            let (scheduler, name) = match line.split_whitespace().next()? {
                "slurm" | "slurm-wlm" => (Self::Slurm, "Slurm"),
                "Version:" | "version:" => (Self::Torque, "Torque"),
                "pbs_version" => (Self::OpenPbs, "PBS"),
                _ => return None,
            };
            Some((scheduler, format!("{name} {}", line.split_whitespace().last()?)))
        })
    }

    /// One query for all of the user's jobs, finished ones included. Those from before `since` may be left out.
    pub fn list(self, since: i64) -> String {
        match self {
            Self::Slurm => slurm::list(),
            Self::Torque => pbs::LIST_TORQUE.to_owned(),
            Self::OpenPbs => pbs::list_open_pbs(since),
        }
    }

    /// The error is the scheduler's complaint.
    pub fn parse_list(self, status: i32, reply: &str) -> Result<Vec<Job>, String> {
        if status != 0 {
            return Err(reply.trim().lines().last().unwrap_or("the scheduler gave no answer").to_owned());
        }
        Ok(match self {
            Self::Slurm => slurm::parse_list(reply),
            Self::Torque | Self::OpenPbs => pbs::parse_list(self, reply),
        })
    }

    /// Asks the accounts about jobs that the controller has forgotten, if this scheduler keeps any.
    pub fn recall(self, jobs: &[JobId]) -> Option<String> {
        (self == Self::Slurm).then(|| slurm::recall(jobs))
    }

    /// Only jobs that have ended.
    pub fn parse_recalled(reply: &str) -> Vec<(JobId, State)> {
        slurm::parse_recalled(reply)
    }

    pub fn cancel(self, jobs: &[JobId]) -> String {
        let program = if self == Self::Slurm { "unset ${!SCANCEL_*}; command scancel" } else { "command qdel" };
        jobs.iter().fold(program.to_owned(), |command, job| format!("{command} '{job}'"))
    }

    /// The program that takes this batch script: the one that it has directives for, or else this scheduler's.
    pub fn submitter(self, script: &str) -> &'static str {
        let has = |prefix| !batch::directives(script, prefix).is_empty();
        if has("#SBATCH") || !has("#PBS") && self == Self::Slurm { "sbatch" } else { "qsub" }
    }

    /// Submits the `script` that carries a whole guide. It yields to the jobs that guides submit themselves.
    pub fn carry(self, script: &str, log: &str, options: &str, node: Option<&str>) -> String {
        let on = |option: &str| node.map(|node| format!("{option}{node}")).unwrap_or_default();
        match self {
            Self::Slurm => format!(
                "sbatch --parsable --job-name=runbook --no-requeue --nice=100 -o {log} {options} {} {script}",
                on("--nodes=1 --nodelist=")
            ),
            Self::Torque => format!("qsub -N runbook -V -r n -j oe -o {log} {options} {} {script}", on("-l host=")),
            Self::OpenPbs => {
                format!("qsub -N runbook -V -r n -j oe -o {log} {options} {} {script}", on("-l select=1:host="))
            }
        }
    }

    /// Has the scheduler judge the script in `file`, a shell word, and leaves nothing queued.
    pub fn try_script(self, file: &str) -> String {
        match self {
            Self::Slurm => format!("sbatch --test-only {file}"),
            // PBS has no trial, but a held job is checked like any other and cannot start.
            Self::Torque | Self::OpenPbs => format!(r#"(job=$(qsub -h {file}) && qdel "$job")"#),
        }
    }
}

/// The job numbers that the messages of `sbatch`, `qsub`, `srun` and `salloc` announce in `text`, in order.
/// A number alone on a line counts only if `bare` is set.
pub fn announced_ids(text: &str, bare: bool) -> Vec<&str> {
    let leads = [
        "Submitted batch job ",
        "job allocation ",
        "srun: job ",
        "salloc: job ",
        "qsub: waiting for job ",
        "qsub: job ",
    ];
    let (mut ids, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for line in text.lines().map(str::trim) {
        let after_lead = leads.iter().find_map(|lead| Some(line.split_once(lead)?.1));
        let rest = after_lead.unwrap_or(if bare && !line.contains(' ') { line } else { "" });
        let (id, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        if !id.is_empty() && (after.is_empty() || after.starts_with([' ', '.', ';', '['])) && seen.insert(id) {
            ids.push(id);
        }
    }
    ids
}

#[cfg(test)]
mod tests {
    use super::{Scheduler, announced_ids};

    #[test]
    fn each_scheduler_is_known_by_its_version() {
        assert_eq!(Scheduler::recognise("slurm-wlm 22.05.8\n"), Some((Scheduler::Slurm, "Slurm 22.05.8".to_owned())));
        assert_eq!(
            Scheduler::recognise("Version: master\nCommit: \n"),
            Some((Scheduler::Torque, "Torque master".to_owned()))
        );
        assert_eq!(
            Scheduler::recognise("pbs_version = 23.06.06\n"),
            Some((Scheduler::OpenPbs, "PBS 23.06.06".to_owned()))
        );
        assert_eq!(Scheduler::recognise("bash: qstat: command not found\n"), None);
    }

    #[test]
    fn job_numbers_are_read_from_every_kind_of_announcement() {
        let text = "Submitted batch job 7\nsalloc: Pending job allocation 8\nsalloc: Granted job allocation 8\n9[].pbs\n10;c1\n11 cats";
        assert_eq!(announced_ids(text, true), ["7", "8", "9", "10"]);
        assert_eq!(announced_ids(text, false), ["7", "8"]);
    }
}
