//! The jobs and processes that a run has left on its cluster.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::cluster::Cluster;

/// What has been told to end gets this long to do so. What has not would last ten minutes.
const TO_END: Duration = Duration::from_secs(45);

/// `directories` are those in which only this run's processes work. What is found is then ended.
pub fn collect(cluster: &Cluster, directories: &[&Path]) -> Vec<String> {
    let deadline = Instant::now() + TO_END;
    let (jobs, processes) = loop {
        let (jobs, processes) = (cluster.jobs("PD,R,S"), processes_in(directories));
        if jobs.is_empty() && processes.is_empty() || Instant::now() > deadline {
            break (jobs, processes);
        }
        std::thread::sleep(Duration::from_millis(200));
    };
    for (id, _) in &processes {
        cluster.shell(&format!("kill -KILL {id} || :"));
    }
    let jobs = jobs.iter().map(|id| format!("job {id}"));
    jobs.chain(processes.iter().map(|(id, command)| format!("process {id}, `{command}`"))).collect()
}

/// Each with its id and the start of its command line.
fn processes_in(directories: &[&Path]) -> Vec<(u32, String)> {
    let describe = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let directory = std::fs::read_link(entry.path().join("cwd")).ok()?;
        directories.iter().find(|own| directory.starts_with(own))?;
        let command = std::fs::read(entry.path().join("cmdline")).ok()?;
        Some((id, String::from_utf8_lossy(&command).replace('\0', " ").trim().chars().take(100).collect()))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

/// Whether the next run would find the cluster as good as new.
pub fn is_idle(cluster: &Cluster) -> bool {
    cluster.shell("sinfo -h -o %t | sort -u") == "idle"
}
