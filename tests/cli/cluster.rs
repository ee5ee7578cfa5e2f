//! A private cluster for one test, so that tests neither queue behind each other nor see each other's jobs.

use std::collections::BTreeMap;
use std::process::{Child, Command};

use tempfile::TempDir;

use crate::project::{Project, eventually};

pub struct Cluster {
    directory: TempDir,
    pub vars: BTreeMap<String, String>,
}

impl Cluster {
    pub fn up() -> Self {
        Self::with(&[])
    }

    /// `settings` are the variables that `tests/cluster/ctl up` reads.
    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::started_by(&["env"], settings)
    }

    /// `launcher` is a command that runs its last arguments. The daemons live in what it has set up.
    pub fn started_by(launcher: &[&str], settings: &[(&str, &str)]) -> Self {
        // There `tests/run` finds and ends it, should this process be killed.
        let parent = std::env::var("RUNBOOK_TEST_CLUSTER").unwrap_or_else(|_| "/tmp".to_owned());
        let mut cluster = Self {
            directory: tempfile::Builder::new().prefix("runbook-cluster.").tempdir_in(parent).unwrap(),
            vars: BTreeMap::new(),
        };
        let (ctl, mut up) = (cluster.ctl_command(&["up"]), Command::new(launcher[0]));
        let up = up
            .args(&launcher[1..])
            .arg(ctl.get_program())
            .args(ctl.get_args())
            .envs(settings.iter().copied())
            .output()
            .unwrap();
        assert!(
            up.status.success(),
            "no test cluster; run tests/cluster/install\n{}",
            String::from_utf8_lossy(&up.stderr)
        );
        let vars = std::fs::read_to_string(cluster.directory.path().join("env.vars")).unwrap();
        cluster.vars = vars
            .lines()
            .filter_map(|line| line.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        cluster
    }

    /// A project whose `local` cluster is this one.
    pub fn project(&self) -> Project {
        let mut project = Project::new();
        project.set("SLURM_CONF", &self.vars["SLURM_CONF"]);
        project.set("PATH", self.path());
        project.set("MODULEPATH", &self.vars["MODULEPATH"]);
        project.set("SSH_CONFIG", &self.vars["CLUSTER_SSH_CONFIG"]);
        project
    }

    /// The `PATH` that leads to this cluster's version of Slurm.
    pub fn path(&self) -> String {
        self.vars.get("PATH").cloned().unwrap_or_else(|| std::env::var("PATH").unwrap())
    }

    /// A project that knows nothing of this cluster but the way to it, as the cluster `far`.
    pub fn laptop(&self) -> Project {
        let project = Project::new();
        project.write(
            "runbook.toml",
            format!("[cluster.far]\nssh = \"-F {} gateway\"\n", self.vars["CLUSTER_SSH_CONFIG"]),
        );
        project
    }

    /// The home directory that ssh sessions get.
    pub fn home(&self) -> std::path::PathBuf {
        self.directory.path().join("home")
    }

    pub fn ctl(&self, action: &str, daemon: &str) {
        assert!(self.ctl_command(&[action, daemon]).status().unwrap().success());
    }

    fn ctl_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/ctl"));
        command.args(args).arg(self.directory.path());
        command
    }

    /// Runs Slurm's commands as another of the user's sessions would.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let mut command = Command::new("bash");
        let ran = command
            .args(["-ec", script])
            .env("SLURM_CONF", &self.vars["SLURM_CONF"])
            .env("PATH", self.path())
            .current_dir("/")
            .output()
            .unwrap();
        assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8(ran.stdout).unwrap().trim().to_owned()
    }

    /// The ids of the jobs in these states, such as `PD,R`.
    pub fn jobs(&self, states: &str) -> Vec<String> {
        self.shell(&format!("squeue -h -o %i -t {states}")).lines().map(str::to_owned).collect()
    }

    /// Waits for a job in this state, and returns the newest.
    #[track_caller]
    pub fn await_job(&self, state: &str) -> String {
        eventually("a job reaches its state", || !self.jobs(state).is_empty());
        self.jobs(state).into_iter().max().unwrap()
    }

    /// Fills the `gpu` partition with someone else's job.
    pub fn occupy_gpu(&self) -> String {
        self.shell("sbatch -Q -p gpu --exclusive -o /dev/null --wrap 'sleep 600'");
        self.await_job("R")
    }

    #[track_caller]
    pub fn assert_queue(&self, ids: &[&str]) {
        assert_eq!(self.jobs("PD,R"), ids);
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.ctl_command(&["down"]).output();
    }
}

pub fn signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args(["-s", name, &child.id().to_string()]).status().unwrap().success());
}

/// Whether the process whose id is in this file of `$OUTSIDE` still runs.
pub fn is_alive(project: &Project, pid_file: &str) -> bool {
    let pid = std::fs::read_to_string(project.outside.join(pid_file)).unwrap();
    std::fs::read_to_string(format!("/proc/{}/stat", pid.trim())).is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
pub fn await_trace(project: &Project, name: &str) {
    eventually(&format!("the guide reaches `{name}`"), || project.outside.join(name).exists());
}
