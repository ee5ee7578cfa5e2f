//! The other programs that a night runs: runbook itself, and the commands in the settings.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use duct::Expression;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::git::{Git, TOKEN};
use crate::diagnostic::{Diagnostic, Result};
use crate::scheduler::WORDS;
use crate::system;
use crate::verify::signals;

/// The directory of the project that the site is built into.
pub const SITE: &str = "public";

/// runbook itself, as a child process in the night's directory.
#[derive(Clone, Copy)]
pub struct Runbook<'a> {
    pub git: &'a Git,
    /// The night itself may be a job, and then a guide's jobs must not become steps of it.
    pub leaves_job: bool,
}

impl Runbook<'_> {
    /// Runs `command` on a cluster, and returns its exit code and its JSON report. It is an error if there is no report,
    /// or if the code is not one of `ends`.
    pub(super) fn report<T: DeserializeOwned>(
        self,
        command: &str,
        cluster: &str,
        options: Vec<OsString>,
        ends: &[i32],
    ) -> Result<(i32, T)> {
        let report = self.git.state.join("runbook-report.json");
        let _ = fs::remove_file(&report);
        let program =
            std::env::current_exe().map_err(|cause| Diagnostic::io("find", "runbook's own binary", &cause))?;
        let arguments = [command.into(), "--cluster".into(), cluster.into(), "--json".into(), report.clone().into()];
        let verbose = tracing::enabled!(tracing::Level::DEBUG).then(|| "--verbose".into());
        let child =
            duct::cmd(program, arguments.into_iter().chain(verbose).chain(options)).dir(&self.git.root).stdin_null();
        // A shell on `local` inherits every variable, and must not get the token. Annotations for GitHub would point
        // into the night's own directory.
        let mut hidden = vec![TOKEN.to_owned(), "GITHUB_ACTIONS".to_owned()];
        hidden.extend(self.leaves_job.then(variables_of_this_job).into_iter().flatten());
        let child = hidden.iter().fold(child, |child, name| child.env_remove(name));
        let code = wait_for(&child, &format!("runbook {command}"))?.filter(|code| ends.contains(code));
        let report = fs::read(report).ok().and_then(|json| serde_json::from_slice(&json).ok());
        code.zip(report).ok_or_else(|| stopped(command, cluster))
    }
}

pub(super) fn stopped(command: &str, cluster: &str) -> Diagnostic {
    Diagnostic::error(format!("`runbook {command}` did not run to its end on {cluster}"))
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
            child.pids().into_iter().for_each(system::ask_to_end);
        }
    }
}
