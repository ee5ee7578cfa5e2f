//! The ledger: a file in which a run lists what it starts. With it, the next run can clean up after `kill -9` or a
//! reboot.
//!
//! Ledgers are kept in the user's home, because a nightly checkout may not last until the next night. A run that cannot
//! write its ledger goes on, and still cleans up after itself.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::directory::DEFAULT_WORKDIR;
use crate::scheduler::{Job, JobId, Kind, Scheduler};
use crate::verify::Access;

pub struct Ledger {
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Run(Run),
    Scheduler(Kind),
    Job { id: JobId, submitted: i64 },
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub host: String,
    pub pid: u32,
    /// When the process started. A pid can be reused, but the pair of the two is unique.
    pub birth: Option<String>,
    pub cluster: String,
    pub ssh: Option<String>,
    pub mark: String,
    #[serde(rename = "folder")]
    pub directory: String,
}

impl Ledger {
    pub fn open(access: &Access, mark: &str, directory: &str) -> Self {
        let ledger = Self { path: default_workdir().join(format!("{mark}.ledger")) };
        let _ = fs::create_dir_all(default_workdir());
        let pid = std::process::id();
        let (cluster, ssh) = (access.cluster.name.clone(), access.cluster.ssh.clone());
        ledger.add(&Entry::Run(Run {
            host: this_host(),
            pid,
            birth: birth(pid),
            cluster,
            ssh,
            mark: mark.to_owned(),
            directory: directory.to_owned(),
        }));
        ledger
    }

    /// Records the scheduler. Call it before anything that might submit a job.
    pub fn expect_jobs(&self, scheduler: &dyn Scheduler) {
        self.add(&Entry::Scheduler(scheduler.kind()));
    }

    pub fn add_jobs(&self, jobs: &[Job]) {
        for job in jobs.iter().filter(|job| !job.state.has_ended()) {
            self.add(&Entry::Job { id: job.id.clone(), submitted: job.submitted });
        }
    }

    /// Removes the ledger. Call it when nothing of the run is left.
    pub fn close(&self) {
        let _ = fs::remove_file(&self.path);
    }

    fn add(&self, entry: &Entry) {
        if let (Ok(mut file), Ok(line)) =
            (File::options().create(true).append(true).open(&self.path), serde_json::to_string(entry))
        {
            let _ = file.write_all((line + "\n").as_bytes());
        }
    }
}

/// The boot, and the moment in it, at which a living process started.
pub fn birth(pid: u32) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    Some(format!(
        "{} {}",
        fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim(),
        fields.nth(18)?
    ))
}

pub fn default_workdir() -> PathBuf {
    std::env::home_dir().unwrap_or_else(std::env::temp_dir).join(DEFAULT_WORKDIR)
}

pub fn this_host() -> String {
    crate::system::host_name()
}
