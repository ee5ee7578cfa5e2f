//! The recorded replies in `tests/data`.

use crate::scheduler::interface::frame;
use crate::scheduler::{Job, JobId, Kind, Scheduler, State};

pub struct Server {
    /// The name of the server's directory in `tests/data`.
    pub name: &'static str,
    pub scheduler: &'static dyn Scheduler,
    /// The output of the script that lists jobs.
    pub listing: String,
}

pub fn servers() -> Vec<Server> {
    let servers = [
        ("slurm-22.05", Kind::Slurm),
        ("slurm-24.11", Kind::Slurm),
        ("slurm-26.05", Kind::Slurm),
        ("openpbs", Kind::OpenPbs),
        ("openpbs-history", Kind::OpenPbs),
        ("torque", Kind::Torque),
    ];
    let server = |(name, kind): (_, Kind)| Server {
        name,
        scheduler: kind.scheduler().unwrap(),
        listing: read(name, "list").unwrap_or_else(torque_listing),
    };
    servers.map(server).into()
}

fn read(server: &str, file: &str) -> Option<String> {
    std::fs::read_to_string(format!("{}/tests/data/{server}/{file}.txt", env!("CARGO_MANIFEST_DIR"))).ok()
}

impl Server {
    pub fn file(&self, name: &str) -> Option<String> {
        read(self.name, name)
    }

    pub fn listed(&self) -> Vec<Job> {
        self.scheduler.read_list(0, &frame::around(&self.listing)).unwrap()
    }

    pub fn recalled(&self, file: &str) -> Vec<(JobId, State)> {
        self.scheduler.read_recalled(0, &frame::around(&self.file(file).unwrap())).unwrap()
    }

    /// Returns the listed jobs. For a server without job history, it returns the jobs that were saved at submission,
    /// each with the final state that `recall` found.
    pub fn jobs(&self) -> Vec<Job> {
        let Some(noted) = self.file("noted") else { return self.listed() };
        let (listed, recalled) = (self.listed(), self.recalled("recall"));
        let latest = |job: Job| match recalled.iter().find(|(id, _)| *id == job.id) {
            Some((_, state)) => Job { state: state.clone(), ..job },
            None => listed.iter().find(|now| now.id == job.id).unwrap().clone(),
        };
        self.scheduler.read_list(0, &frame::around(&noted)).unwrap().into_iter().map(latest).collect()
    }
}

/// Torque's data has one transcript for each job. This function joins their `qstat -f` replies into one listing, and
/// gives the jobs the names that the tests expect.
fn torque_listing() -> String {
    let transcripts = [
        ("qstat-f-completed", "ok"),
        ("qstat-f-running", "running"),
        ("qstat-f-queued", "queued"),
        ("qsub-I-after", "interactive"),
        ("qsub-array", "array"),
        ("qsub-exit3", "exit3"),
        ("qsub-missing-outdir", "missing-directory"),
        ("qsub-qdel-queued", "deleted-queued"),
        ("qsub-qdel-running", "deleted-running"),
        ("qsub-walltime", "timeout"),
    ];
    let (mut ids, mut jobs) = (String::new(), String::new());
    let (id, name) = (regex::Regex::new(r"Job Id: \d+").unwrap(), regex::Regex::new("Job_Name = .*").unwrap());
    // Two transcripts may show one job at different times, so each gets a number of its own.
    for (number, (file, new_name)) in (101..).zip(transcripts) {
        let transcript = read("torque", file).unwrap();
        let reply = transcript[transcript.find("Job Id: ").unwrap()..].split("--- stderr").next().unwrap();
        let reply = id.replace_all(reply, format!("Job Id: {number}"));
        jobs += &name.replace_all(&reply, format!("Job_Name = {new_name}"));
        ids += &format!(" {number}.pbshost");
    }
    format!("Home: /srv/torque/u\nSelected:{ids}\n{jobs}Still there:{ids}\n")
}
