//! An empty project with a home of its own, and the real binary run in it.
#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const GUIDE: &str = "runbooks/g.md";

pub struct Project {
    top: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// `$OUTSIDE`: a directory where a guide can leave a trace.
    pub outside: PathBuf,
    /// The whole environment that runbook gets.
    pub env: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The `--json` report, or null.
    pub report: Value,
}

impl Project {
    pub fn new() -> Self {
        // A name with `xx` or `foo` in it would make its paths look like placeholders.
        let name = String::from_iter((0..6).filter_map(|_| fastrand::choice(*b"bcdghjklpqrstvw")).map(char::from));
        let top = tempfile::Builder::new().prefix(&format!("runbook-test-{name}")).rand_bytes(0).tempdir().unwrap();
        let [root, home, outside] = ["project", "home", "outside"].map(|name| top.path().join(name));
        [&root, &home, &outside].iter().for_each(|directory| fs::create_dir(directory).unwrap());
        let env = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", home.display().to_string()),
            ("OUTSIDE", outside.display().to_string()),
            ("SHELL", "/bin/bash".to_owned()),
            ("LANG", "C.UTF-8".to_owned()),
        ];
        Self { top, root, home, outside, env: env.map(|(name, value)| (name.to_owned(), value)).into() }
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.env.insert(name.to_owned(), value.as_ref().display().to_string());
    }

    /// From now on, the clock of every program starts at this time. It still runs.
    pub fn set_clock(&mut self, time: &str) {
        let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
        assert!(Path::new(&library).exists(), "libfaketime is missing: run tests/cluster/install");
        let offset = time.parse::<jiff::Timestamp>().unwrap().duration_since(jiff::Timestamp::now()).as_secs();
        self.set("LD_PRELOAD", library);
        self.set("FAKETIME", format!("{offset:+}"));
        self.set("DONT_FAKE_MONOTONIC", "1");
        self.set("NO_FAKE_STAT", "1");
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// The names in `$OUTSIDE`, sorted.
    pub fn traces(&self) -> Vec<String> {
        names_in(&self.outside)
    }

    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args).current_dir(&self.root).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    /// No signal is ignored, though the tests themselves may run under nohup.
    pub fn start(&self, args: &[&str]) -> Child {
        let mut command = self.command("/usr/bin/env", &["--default-signal", env!("CARGO_BIN_EXE_runbook")]);
        command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.finish(self.start(args))
    }

    /// Like `start`, with `--json`.
    pub fn start_report(&self, args: &[&str]) -> Child {
        self.start(&[args, &["--json", self.report_file().to_str().unwrap()]].concat())
    }

    pub fn report(&self, args: &[&str]) -> Ran {
        self.finish(self.start_report(args))
    }

    /// Writes `runbooks/g.md` and verifies it.
    pub fn verify(&self, guide: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
        self.write(GUIDE, guide);
        self.verify_again(flags)
    }

    pub fn verify_again(&self, flags: &[&str]) -> Ran {
        self.report(&[&["verify", "g.md"], flags].concat())
    }

    pub fn finish(&self, child: Child) -> Ran {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked at"), "{stderr}");
        let report = fs::read(self.report_file()).map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap());
        let _ = fs::remove_file(self.report_file());
        Ran { code: output.status.code().unwrap_or(-1), stdout, stderr, report }
    }

    fn report_file(&self) -> PathBuf {
        self.top.path().join("report.json")
    }
}

impl Ran {
    pub fn said(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn step(&self, index: usize) -> &Value {
        &self.report["guides"][0]["steps"][index]
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}", self.said());
        self
    }

    /// Asserts the exit status and the first guide's verdicts, such as `"pass fail blocked"`.
    #[track_caller]
    pub fn ends(&self, code: i32, verdicts: &str) -> &Self {
        let steps = self.report["guides"][0]["steps"].as_array().into_iter().flatten();
        let found: Vec<&str> = steps.map(|step| step["verdict"].as_str().unwrap()).collect();
        assert_eq!((self.code, found.join(" ").as_str()), (code, verdicts), "{}", self.said());
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.said().contains(text), "no `{text}` in:\n{}", self.said());
        self
    }
}

pub fn block(directive: &str, language: &str, body: &str) -> String {
    format!("<!-- runbook: {} -->\n```{language}\n{body}\n```\n\n", directive.trim())
}

pub fn run(options: &str, body: &str) -> String {
    block(&format!("run {options}"), "console", body)
}

pub fn file(path: &str, body: &str) -> String {
    block(&format!("file {path}"), "text", body)
}

pub fn names_in(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "this never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
