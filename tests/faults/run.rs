//! One seed's run of the real binary, and all that can be seen of it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;

use crate::cluster::Cluster;
use crate::fault::{Fault, KINDS, Kind};
use crate::guide::{Guide, Part};
use crate::leftovers;
use crate::project::{Project, run};
use crate::trace::{self, Note};

/// Several times the limits of a step.
const LONGEST_RUN: Duration = Duration::from_mins(6);
/// How many jobs a limited account may have.
pub const JOB_LIMIT: usize = 2;

pub struct Case {
    pub guides: Vec<Guide>,
    pub fault: Fault,
    /// The cluster is reached through `ssh =`.
    pub is_remote: bool,
    /// The account may have only [`JOB_LIMIT`] jobs.
    pub is_limited: bool,
    pub is_strict: bool,
    pub updates: bool,
}

#[derive(Clone, Default)]
pub struct Seen {
    pub fault_landed: bool,
    pub has_hung: bool,
    /// `None` if a signal killed it.
    pub exit: Option<i32>,
    /// All that it printed.
    pub log: String,
    pub report: Option<Value>,
    /// As it was when runbook ended.
    pub trace: Vec<Note>,
    pub job_states: BTreeMap<String, String>,
    /// In the order of the guides.
    pub files: Vec<Files>,
    pub leftovers: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Files {
    pub page_before: String,
    /// With the real output of every step.
    pub page_updated: String,
    pub page: String,
    pub record: Option<String>,
    pub history: String,
}

impl Case {
    pub fn draw(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (kind, is_remote) = (KINDS[seed as usize % KINDS.len()], random.u8(..3) == 0);
        let needs_job = matches!(kind, Kind::ControllerStopped | Kind::JobKilled);
        let needs_ssh = kind == Kind::SshCut && !is_remote;
        // The seeds of the default run are small.
        let count = if seed < KINDS.len() as u64 { 3 } else { random.usize(3..=6) };
        let draw = |number| Guide::draw(&mut random, number, needs_job && number < 2, needs_ssh && number < 2);
        let guides = Vec::from_iter((0..count).map(draw));
        let parts = guides.iter().flat_map(|guide| &guide.parts);
        let reached = parts.flat_map(|part| &part.steps[..=part.bad_step().unwrap_or(part.steps.len() - 1)]);
        let fault = Fault::draw(&mut random, kind, reached.map(|step| 2 * step.acts.len()).sum());
        Self { guides, fault, is_remote, is_limited: seed % 5 == 4, is_strict: random.bool(), updates: random.bool() }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.guides.iter().flat_map(|guide| &guide.parts)
    }

    fn cluster_name(&self) -> &'static str {
        if self.is_remote { "far" } else { "local" }
    }
}

pub fn observe(case: &Case, cluster: &Cluster) -> Seen {
    let project = prepare(case, cluster);
    let (directory, name) = (&project.outside, case.cluster_name());
    let page = |guide: &Guide, is_outdated| {
        guide.page(directory.to_str().unwrap(), &cluster.vars["CLUSTER_SSH_CONFIG"], is_outdated)
    };
    case.guides.iter().for_each(|guide| project.write(&guide.path, page(guide, case.updates)));
    let mut seen = Seen::default();

    let deadline = Instant::now() + LONGEST_RUN;
    let flags = ["verify", "--cluster", name, "--json", "report.json", "--update"];
    let mut runbook = start(&project, &flags[..flags.len() - usize::from(!case.updates)]);
    seen.fault_landed = case.fault.inflict(cluster, &mut runbook, directory, deadline);
    let ended = finish(runbook, deadline);
    fs::write(directory.join("runbook-has-ended"), "").unwrap();
    seen.trace = trace::read(directory);
    (seen.has_hung, seen.exit) = (ended.is_none(), ended.and_then(|status| status.code()));

    let read =
        |path: &str| fs::read(project.root.join(path)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    seen.report = read("report.json").map(|json| serde_json::from_str(&json).unwrap());
    let files = |guide: &Guide| Files {
        page_before: page(guide, case.updates),
        page_updated: page(guide, false),
        page: project.read(&guide.path),
        record: read(&format!(".runbook/records/{}/{name}.json", guide.path)),
        history: read(&format!(".runbook/history/{}/{name}.jsonl", guide.path)).unwrap_or_default(),
    };
    seen.files = case.guides.iter().map(files).collect();

    if seen.fault_landed && case.fault.kind.defers_cleaning() {
        project.write("runbooks/next.md", run("", "true"));
        let next = start(&project, &["verify", "next.md", "--cluster", name]);
        seen.has_hung |= finish(next, Instant::now() + LONGEST_RUN).is_none();
    }
    seen.leftovers = leftovers::collect(cluster, &[&project.root, &project.home, &cluster.home()]);
    let states = cluster.shell("squeue -h -r -t all -o '%i %T'");
    seen.job_states =
        states.lines().filter_map(|line| line.split_once(' ')).map(|(id, state)| (id.into(), state.into())).collect();
    seen.log = project.read("log");
    seen
}

fn prepare(case: &Case, cluster: &Cluster) -> Project {
    let project = if case.is_remote { cluster.laptop() } else { cluster.project() };
    // A clean login would find the installed Slurm, which may not be the cluster's.
    let login = format!("env = ['CLUSTER_HOST']\nsetup = 'PATH=\"{}\"'\n", cluster.path());
    let remote = if case.is_remote { project.read("runbook.toml") + &login } else { String::new() };
    project.write("runbook.toml", format!("strict = {}\n{remote}", case.is_strict));
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/act"), project.outside.join("act")).unwrap();
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/submit"), project.outside.join("submit")).unwrap();
    project
}

/// Its output goes to a file, since a stray process would hold a pipe open.
fn start(project: &Project, arguments: &[&str]) -> Child {
    let log = File::options().create(true).append(true).open(project.root.join("log")).unwrap();
    let program = std::env::var("FAULT_PROGRAM").unwrap_or_else(|_| env!("CARGO_BIN_EXE_runbook").to_owned());
    let mut command = project.command("/usr/bin/env", &["--default-signal", &program]);
    command.args(arguments).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
}

/// `None` if it had to be killed.
fn finish(mut runbook: Child, deadline: Instant) -> Option<ExitStatus> {
    while Instant::now() < deadline && runbook.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let ended = runbook.try_wait().unwrap();
    if ended.is_none() {
        runbook.kill().unwrap();
        runbook.wait().unwrap();
    }
    ended
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn verdicts(entries: &[Value]) -> Vec<&str> {
    entries.iter().map(|entry| entry["verdict"].as_str().unwrap()).collect()
}

impl Seen {
    /// Those of the report, if there is one.
    pub fn guides(&self) -> &[Value] {
        self.report.as_ref().map_or(&[], |report| list(&report["guides"]))
    }

    pub fn fault_name(&self, case: &Case) -> String {
        match case.fault.kind {
            Kind::None => "no fault".to_owned(),
            _ if !self.fault_landed => "ended before its fault".to_owned(),
            Kind::ControllerStopped => "controller stopped".to_owned(),
            Kind::JobKilled => "job killed".to_owned(),
            Kind::SshCut => "ssh cut".to_owned(),
            Kind::Signal(name) => format!("SIG{name}"),
        }
    }
}

impl Display for Seen {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|files| write!(formatter, "--- page\n{}", files.page_before))?;
        writeln!(formatter, "--- log, exit {:?}\n{}--- trace", self.exit, self.log)?;
        self.trace.iter().try_for_each(|note| writeln!(formatter, "{note:?}"))
    }
}
