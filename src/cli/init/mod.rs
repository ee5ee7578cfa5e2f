//! `runbook init`. It adds files. The only change that it makes to one is to add clusters to a pipeline.

mod pipeline;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Exit;
use crate::atomic;
use crate::config::{Config, FILE_NAME, LOCAL};
use crate::diagnostic::{Diagnostic, Result};
use crate::report;
use pipeline::Pipeline;

const GITHUB_CHECK: &str = ".github/workflows/runbook-check.yml";

/// Start a project, or add a nightly pipeline to one
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Also write a nightly pipeline for this system
    #[arg(long, value_enum, value_name = "SYSTEM")]
    ci: Option<Pipeline>,
    /// A cluster for the pipeline to verify on. Repeat it for several [default: `primary`, or else local]
    #[arg(long, value_name = "NAME", requires = "ci")]
    cluster: Vec<String>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = std::path::absolute(&args.directory).map_err(|cause| Diagnostic::io("use", &args.directory, &cause))?;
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
        let mut clusters: Vec<&str> = Vec::new();
        for name in &args.cluster {
            config.cluster(name)?;
            clusters.extend((!clusters.contains(&name.as_str())).then_some(name.as_str()));
        }
        if !is_new && !clusters.is_empty() && root.join(pipeline.path()).is_file() {
            return add_clusters(&root, pipeline, &clusters);
        }
        if clusters.is_empty() {
            clusters.push(config.settings.primary.as_deref().unwrap_or(LOCAL));
        }
        files.push((pipeline.path(), pipeline.text(&root, &clusters)));
        if pipeline == Pipeline::Github && !root.join(GITHUB_CHECK).exists() {
            files.push((GITHUB_CHECK, include_str!("github-check.yml").to_owned()));
        }
        next = pipeline.advice();
    }
    if files.is_empty() {
        return Err(Diagnostic::error(format!("{} already has a {FILE_NAME}", root.display()))
            .help("to add a nightly pipeline, pass --ci"));
    }
    if let Some((path, _)) = files.iter().find(|(path, _)| root.join(path).symlink_metadata().is_ok()) {
        return Err(exists_already(path));
    }
    let mut said = String::new();
    for (path, content) in &files {
        create(&root.join(path), content)
            .map_err(|cause| Diagnostic::io("write", args.directory.join(path), &cause))?;
        said.push_str(&format!("wrote {path}\n"));
    }
    report::print(&format!("{said}{next}\n"))?;
    Ok(Exit::Success)
}

fn exists_already(path: &str) -> Diagnostic {
    Diagnostic::error(format!("{path} exists already")).help(
        "`--cluster NAME` adds a cluster to a pipeline that runs `runbook nightly`. To replace any other file, \
         move it aside and run this again",
    )
}

fn add_clusters(root: &Path, pipeline: Pipeline, clusters: &[&str]) -> Result<Exit> {
    let (path, file) = (pipeline.path(), root.join(pipeline.path()));
    let old = fs::read_to_string(&file).map_err(|cause| Diagnostic::io("read", path, &cause))?;
    let new = pipeline.with_clusters(&old, clusters).ok_or_else(|| exists_already(path))?;
    if new != old {
        atomic::write(&file, new.as_bytes()).map_err(|cause| Diagnostic::io("write", path, &cause))?;
    }
    let next = if pipeline == Pipeline::Scrontab { pipeline.advice() } else { "Commit and push it." };
    report::print(&format!("{path} verifies on {} too. {next}\n", clusters.join(" and ")))?;
    Ok(Exit::Success)
}

fn create(path: &Path, content: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    File::create_new(path)?.write_all(content.as_bytes())
}
