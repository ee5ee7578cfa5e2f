//! `runbook init`. It adds files and never changes one.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::Exit;
use crate::config::{Config, FILE_NAME, LOCAL};
use crate::diagnostic::{Diagnostic, Result};
use crate::report;

const NIGHTLY: &str = ".runbook/nightly";

/// Start a project, or add a nightly pipeline to one
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Also write a nightly pipeline for this system
    #[arg(long, value_enum, value_name = "SYSTEM")]
    ci: Option<Pipeline>,
    /// The cluster that the pipeline verifies on [default: `primary`, or else local]
    #[arg(long, value_name = "NAME", requires = "ci")]
    cluster: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Pipeline {
    Github,
    Gitlab,
    Scrontab,
}

impl Pipeline {
    /// Its file, the template for that, and what the user must do next.
    fn parts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Github => (
                ".github/workflows/nightly.yml",
                include_str!("github.yml"),
                "Give a runner on the login node the label `runbook`, and set Pages to deploy from GitHub Actions.",
            ),
            Self::Gitlab => (
                ".gitlab-ci.yml",
                include_str!("gitlab.yml"),
                "Give a protected runner on the login node the tag `runbook`, set RUNBOOK_PUSH_TOKEN, and add a pipeline schedule.",
            ),
            Self::Scrontab => (
                ".runbook/scrontab",
                include_str!("scrontab"),
                "Commit and push, then run `scrontab -e` and paste in .runbook/scrontab.",
            ),
        }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = std::path::absolute(&args.folder).map_err(|cause| Diagnostic::io("use", &args.folder, &cause))?;
    let config = Config::load(&root)?;
    let is_new = !root.join(FILE_NAME).exists();
    let has_pages = root.is_dir() && config.pages()?.iter().any(|page| page != "README.md");
    let mut files: Vec<(&str, String)> = Vec::new();
    if is_new {
        files.push((FILE_NAME, include_str!("settings.toml").to_owned()));
    }
    // A new `content/` would hide the pages that are there.
    if is_new && !has_pages {
        files.push(("content/index.md", include_str!("index.md").to_owned()));
        files.push(("runbooks/hello.md", include_str!("hello.md").to_owned()));
    }
    if is_new && !root.join(".gitignore").exists() {
        files.push((".gitignore", "/public/\n".to_owned()));
    }
    let mut next = match (has_pages, is_new) {
        (false, true) => "Next: `runbook verify --update hello.md`, then `runbook serve`.",
        _ if config.other_builder().is_some() => {
            "Next: `runbook audit` checks the pages against the cluster, and `runbook adopt PAGE` marks one."
        }
        _ => "Next: `runbook serve` shows the pages, and `runbook audit` checks them against the cluster.",
    };
    if let Some(pipeline) = args.ci {
        let cluster =
            config.cluster(args.cluster.as_deref().or(config.settings.primary.as_deref()).unwrap_or(LOCAL))?;
        let (path, template, advice) = pipeline.parts();
        let folder = shlex::try_quote(&root.to_string_lossy()).map(String::from).unwrap_or_default();
        files.push((path, template.replace("@CLUSTER@", &cluster.name).replace("@ROOT@", &folder)));
        files.extend((!root.join(NIGHTLY).exists()).then(|| (NIGHTLY, include_str!("nightly.sh").to_owned())));
        next = advice;
    }
    if files.is_empty() {
        return Err(Diagnostic::error(format!("{} already has a {FILE_NAME}", root.display()))
            .help("to add a nightly pipeline, pass --ci"));
    }
    if let Some((path, _)) = files.iter().find(|(path, _)| root.join(path).symlink_metadata().is_ok()) {
        return Err(Diagnostic::error(format!("{path} exists already"))
            .help("move it aside, or run this in an empty folder and merge the two"));
    }
    let mut said = String::new();
    for (path, content) in &files {
        create(&root.join(path), content).map_err(|cause| Diagnostic::io("write", args.folder.join(path), &cause))?;
        said.push_str(&format!("wrote {path}\n"));
    }
    report::write(Path::new("-"), &format!("{said}{next}\n"))?;
    Ok(Exit::Success)
}

fn create(path: &Path, content: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    let mode = if content.starts_with("#!") { 0o777 } else { 0o666 };
    File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(content.as_bytes())
}
