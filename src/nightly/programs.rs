//! The other programs that a night runs: `runbook verify`, and the commands in the settings.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use duct::Expression;
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use walkdir::WalkDir;

use super::git::{Git, TOKEN};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::Store;
use crate::scheduler::WORDS;
use crate::verify::signals;

/// The directory of the project that the site is built into.
pub const SITE: &str = "public";

pub struct Verification<'a> {
    pub git: &'a Git,
    /// The user's own directory of the project.
    pub checkout: &'a Path,
    /// More options for `runbook verify`.
    pub options: &'a [String],
    /// The night itself may be a job, and then a guide's jobs must not become steps of it.
    pub leaves_job: bool,
}

#[derive(Deserialize)]
struct Report {
    guides: Vec<Reported>,
}

#[derive(Deserialize)]
struct Reported {
    path: String,
    error: Option<String>,
    steps: Vec<serde::de::IgnoredAny>,
}

impl Verification<'_> {
    /// Runs the guides on one cluster, and returns the summary. A guide that fails is no error here.
    pub fn run(&self, cluster: &str) -> Result<String> {
        let [summary, report] = ["runbook-summary.md", "runbook-report.json"].map(|name| self.git.state.join(name));
        let _ = [&summary, &report].map(fs::remove_file);
        let program =
            std::env::current_exe().map_err(|cause| Diagnostic::io("find", "runbook's own binary", &cause))?;
        let mut arguments: Vec<OsString> =
            ["verify", "--update", "--offer", "--cluster", cluster].map(Into::into).into();
        arguments.extend(["--summary".into(), summary.clone().into(), "--json".into(), report.clone().into()]);
        arguments.extend(self.options());
        // A guide on `local` inherits every variable, and must not get the token.
        let verify = duct::cmd(program, arguments).dir(&self.git.root).env_remove(TOKEN).stdin_null();
        let hidden = if self.leaves_job { variables_of_this_job() } else { Vec::new() };
        let code = wait_for(&hidden.iter().fold(verify, |verify, name| verify.env_remove(name)), "runbook verify")?;

        let stopped = || Diagnostic::error(format!("`runbook verify` did not run to its end on {cluster}"));
        let report = fs::read(report).ok().and_then(|json| serde_json::from_slice::<Report>(&json).ok());
        let guides = report.filter(|_| matches!(code, Some(0..=4))).ok_or_else(stopped)?.guides;
        let unstarted: Vec<_> = guides.iter().filter(|guide| guide.steps.is_empty()).collect();
        if code == Some(2) && unstarted.is_empty() {
            return Err(stopped());
        }
        for guide in unstarted {
            Store::new(&self.git.root).note_unstarted(
                &guide.path,
                cluster,
                guide.error.as_deref().unwrap_or_default(),
            )?;
        }
        fs::read_to_string(&summary).map_err(|cause| Diagnostic::io("read", &summary, &cause))
    }

    /// `verify` runs in the night's own directory, but a report belongs where the user looks for it.
    fn options(&self) -> Vec<OsString> {
        let mut words = Vec::<OsString>::new();
        for option in self.options {
            let file = option.strip_prefix("--junit=").inspect(|_| words.push("--junit".into())).unwrap_or(option);
            let is_report = words.last().is_some_and(|name| name == "--junit") && file != "-";
            words.push(if is_report { self.checkout.join(file).into() } else { file.into() });
        }
        words
    }
}

/// The variables that a scheduler has set for the job that this process runs in. Those that find the scheduler stay.
fn variables_of_this_job() -> Vec<String> {
    let is_of_job = |name: &String| {
        WORDS.iter().filter(|words| std::env::var_os(words.job_variable).is_some()).any(|words| {
            let prefix = words.job_variable.split('_').next().unwrap_or_default();
            name.starts_with(prefix) && !name.contains("_CONF") && !words.controller_variables.contains(&name.as_str())
        })
    };
    std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_of_job).collect()
}

/// Runs the centre's own build, which must write the site into `SITE`.
pub fn run_build(command: &str, git: &Git) -> Result<()> {
    run_setting("build", &shell(command, &git.root).stdin_null())?;
    let files = WalkDir::new(git.root.join(SITE)).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    if files.count() > git.unchanged_in(SITE)?.len() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the `build` command of [nightly] did not write {SITE}/"))
        .help("make that its output directory"))
}

pub(super) fn shell(command: &str, root: &Path) -> Expression {
    duct::cmd!("sh", "-c", command).dir(root).env_remove(TOKEN)
}

/// `name` is the command's key in `[nightly]`.
pub(super) fn run_setting(name: &str, command: &Expression) -> Result<()> {
    let end = match wait_for(command, "sh")? {
        Some(0) => return Ok(()),
        Some(code) => format!("exited {code}"),
        None => "was killed".to_owned(),
    };
    Err(Diagnostic::error(format!("the `{name}` command of [nightly] {end}")))
}

/// Returns the exit code. A signal for the night is passed on, so that `verify` can cancel its jobs.
fn wait_for(command: &Expression, name: &str) -> Result<Option<i32>> {
    let failed = |cause| Diagnostic::io("run", name, &cause);
    let (child, mut is_told) = (command.unchecked().start().map_err(failed)?, false);
    loop {
        if let Some(ended) = child.wait_timeout(Duration::from_millis(100)).map_err(failed)? {
            return Ok(ended.status.code());
        }
        if signals::received().is_some() && !std::mem::replace(&mut is_told, true) {
            for process in child.pids().into_iter().filter_map(|id| Pid::from_raw(id.cast_signed())) {
                let _ = kill_process(process, Signal::TERM);
            }
        }
    }
}
