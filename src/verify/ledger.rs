//! What a run has started, written down as it goes, so that the next run can clear up after `kill -9` or a reboot.
//!
//! Ledgers are kept in the user's home, since a nightly checkout may not last until the next night. Keeping one is
//! best effort: a run that cannot still cleans up after itself.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Access;
use super::scratch::{self, default_workdir, this_host};
use crate::scheduler::{Job, JobId, Kind, Scheduler};

/// Whether a run on another machine is alive cannot be seen from here. After this long, it is not.
const GIVE_UP_ON_OTHER_HOSTS: Duration = Duration::from_hours(14 * 24);

pub struct Ledger {
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Run(Run),
    Scheduler(Kind),
    Job { id: JobId, submitted: i64 },
}

#[derive(Serialize, Deserialize)]
struct Run {
    host: String,
    pid: u32,
    /// With the pid, this names one process for ever.
    birth: Option<String>,
    cluster: String,
    ssh: Option<String>,
    mark: String,
    folder: String,
}

impl Ledger {
    pub fn open(access: &Access, mark: &str, folder: &str) -> Self {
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
            folder: folder.to_owned(),
        }));
        ledger
    }

    /// Before anything that might submit a job.
    pub fn expect_jobs(&self, scheduler: &dyn Scheduler) {
        self.add(&Entry::Scheduler(scheduler.kind()));
    }

    pub fn add_jobs(&self, jobs: &[Job]) {
        for job in jobs.iter().filter(|job| !job.state.has_ended()) {
            self.add(&Entry::Job { id: job.id.clone(), submitted: job.submitted });
        }
    }

    /// Nothing of the run is left.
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

pub fn clear_orphans(access: &Access) -> Vec<String> {
    let files = fs::read_dir(default_workdir()).into_iter().flatten().flatten().map(|entry| entry.path());
    files
        .filter(|path| path.extension().is_some_and(|ending| ending == "ledger"))
        .filter_map(|path| clear(access, &path))
        .collect()
}

/// If the cluster does not answer, the ledger stays for the run after this one.
fn clear(access: &Access, path: &Path) -> Option<String> {
    let entries: Vec<Entry> =
        fs::read_to_string(path).ok()?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let Entry::Run(run) = entries.first()? else { return None };
    let has_ended = if run.host == this_host() {
        birth(run.pid) != run.birth
    } else {
        path.metadata().ok()?.modified().ok()?.elapsed().ok()? > GIVE_UP_ON_OTHER_HOSTS
    };
    // The name is checked because the folder is about to be removed.
    if !has_ended
        || run.cluster != access.cluster.name
        || run.ssh != access.cluster.ssh
        || !run.folder.ends_with(&format!(".{}", run.mark))
    {
        return None;
    }
    // The processes go first: they could submit more jobs, and ending them needs no scheduler.
    access.on_host(&scratch::end_processes(&run.mark, None)).ok()?;
    let orphans = cancel_jobs(access, run, &entries)?;
    scratch::close(access, &run.folder, false).ok()?;
    fs::remove_file(path).ok()?;
    let jobs: String = orphans.iter().map(|id| format!(", and cancelled its job {id}")).collect();
    Some(format!("an earlier run could not clean up: removed {}{jobs}", run.folder))
}

/// Returns the run's jobs that had not ended, or `None` if they could not be cancelled.
fn cancel_jobs(access: &Access, run: &Run, entries: &[Entry]) -> Option<Vec<JobId>> {
    let scheduler = |entry: &Entry| if let Entry::Scheduler(scheduler) = entry { scheduler.scheduler() } else { None };
    let Some(scheduler) = entries.iter().find_map(scheduler) else { return Some(Vec::new()) };
    let is_the_runs = |job: &Job| {
        let names_it =
            |entry| matches!(entry, &Entry::Job { ref id, submitted } if *id == job.id && submitted == job.submitted);
        entries.iter().any(names_it) || Path::new(&job.folder).starts_with(&run.folder)
    };
    let jobs = access.jobs(scheduler, GIVE_UP_ON_OTHER_HOSTS).ok()?.into_iter();
    let orphans: Vec<JobId> = jobs.filter(|job| !job.state.has_ended() && is_the_runs(job)).map(|job| job.id).collect();
    (orphans.is_empty() || access.on_host(&scheduler.cancel(&orphans)).ok()?.status == 0).then_some(orphans)
}

/// The boot, and the moment in it, at which a living process started.
fn birth(pid: u32) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    Some(format!(
        "{} {}",
        fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim(),
        fields.nth(18)?
    ))
}
