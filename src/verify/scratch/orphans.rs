//! Clears up after runs that were killed, by what their ledgers say.

use std::collections::BTreeSet;
use std::fs::{self};
use std::path::Path;
use std::time::Duration;

use super::ledger::{Entry, Run, birth, default_workdir, this_host};
use super::{directory, end_processes};
use crate::diagnostic::Diagnostic;
use crate::scheduler::{Job, JobId};
use crate::verify::Access;
use crate::verify::run_directory::holds;

/// runbook cannot see whether a run on another machine is still alive. After this long, it assumes that the run has
/// ended.
const GIVE_UP_ON_OTHER_HOSTS: Duration = Duration::from_hours(14 * 24);

/// Clears up before a run. Returns a warning for each thing removed, and for modules that a reader may not have.
pub fn prepare(access: &Access) -> Vec<Diagnostic> {
    let loaded =
        std::env::var("LOADEDMODULES").ok().filter(|modules| !modules.is_empty() && access.cluster.is_inherited());
    let loaded = loaded.map(|modules| {
        Diagnostic::warning(format!("these modules are already loaded: {}", modules.replace(':', " ")))
            .help("a reader may not have them; run `module purge` first, or verify on a named cluster")
    });
    clear_orphans(access).into_iter().map(Diagnostic::warning).chain(loaded).collect()
}

fn clear_orphans(access: &Access) -> Vec<String> {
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
    // The name is checked because the directory is about to be removed.
    if !has_ended
        || run.cluster != access.cluster.name
        || run.ssh != access.cluster.ssh
        || !run.directory.ends_with(&format!(".{}", run.mark))
    {
        return None;
    }
    // The processes go first: they could submit more jobs, and ending them needs no scheduler.
    access.on_host(&end_processes(&run.mark, None)).ok()?;
    let orphans = cancel_jobs(access, run, &entries)?;
    directory::close(access, &run.directory, false).ok()?;
    fs::remove_file(path).ok()?;
    let jobs: String = orphans.iter().map(|id| format!(", and cancelled its job {id}")).collect();
    Some(format!("an earlier run could not clean up: removed {}{jobs}", run.directory))
}

/// Returns the run's jobs that had not ended, or `None` if they could not be cancelled.
fn cancel_jobs(access: &Access, run: &Run, entries: &[Entry]) -> Option<Vec<JobId>> {
    let scheduler = |entry: &Entry| if let Entry::Scheduler(scheduler) = entry { scheduler.scheduler() } else { None };
    let Some(scheduler) = entries.iter().find_map(scheduler) else { return Some(Vec::new()) };
    let is_the_runs = |job: &Job| {
        let names_it =
            |entry| matches!(entry, &Entry::Job { ref id, submitted } if *id == job.id && submitted == job.submitted);
        entries.iter().any(names_it) || holds(&run.directory, &job.directory)
    };
    let cluster =
        |entry: &Entry| if let Entry::Job { id, .. } = entry { id.split().1.map(str::to_owned) } else { None };
    let clusters = Vec::from_iter(BTreeSet::from_iter(entries.iter().filter_map(cluster)));
    let jobs = access.jobs(scheduler, GIVE_UP_ON_OTHER_HOSTS, &clusters).ok()?.into_iter();
    let orphans: Vec<JobId> = jobs.filter(|job| !job.state.has_ended() && is_the_runs(job)).map(|job| job.id).collect();
    (orphans.is_empty() || access.on_host(&scheduler.cancel(&orphans)).ok()?.status == 0).then_some(orphans)
}
