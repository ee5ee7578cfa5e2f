//! `runbook nightly`.

use std::io::Write;

use super::exit::Exit;
use crate::config::{Config, LOCAL};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::nightly::{Branches, Forge, Git, Verification, notify, run_build};
use crate::verify::signals;

/// Verify, keep the records in git, build the site, and tell people what changed
#[derive(clap::Args)]
pub struct Args {
    /// The clusters to verify on, one after the other [default: `primary`, or else local]
    #[arg(value_name = "CLUSTER")]
    clusters: Vec<String>,
    /// Do only this part, in a pipeline that has a job for each cluster
    #[arg(long, value_enum)]
    stage: Option<Stage>,
    /// Work in a fresh clone of origin, and leave this checkout alone
    #[arg(long)]
    clone: bool,
    /// Also push the site to this branch
    #[arg(long, value_name = "BRANCH")]
    pages_branch: Option<String>,
    /// More options for `runbook verify`
    #[arg(last = true, value_name = "OPTION")]
    options: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Stage {
    /// Run the guides and push the records
    Verify,
    /// Build the site from every cluster's records, and send the messages
    Publish,
}

pub fn run(args: &Args) -> Result<Exit> {
    let checkout = Git::open(&Config::find()?.root)?;
    let _turn = checkout.lock()?;
    let git = if args.clone { checkout.fresh_clone()? } else { checkout };
    let config = Config::load(&git.root)?;
    let default = [config.settings.primary.clone().unwrap_or(LOCAL.to_owned())];
    let clusters = if args.clusters.is_empty() { &default[..] } else { &args.clusters };
    let named = clusters.iter().try_for_each(|name| config.cluster(name).map(drop));
    named.map_err(
        |error| if args.clone { error.help("--clone reads origin's copy, so push your settings") } else { error },
    )?;
    args.check_pages_branch(&git)?;
    signals::catch()?;

    // A part that goes wrong does not stop the others. It is reported at once, and decides the exit code.
    let mut exit = Exit::Success;
    if args.stage != Some(Stage::Publish) {
        let branches = Branches::collect(&git)?;
        for cluster in clusters {
            exit = exit.max(reported(args.verify(&config, &git, &branches, cluster)));
            if let Some(signal) = signals::received() {
                return Ok(Exit::Signal(signal));
            }
        }
    }
    if args.stage != Some(Stage::Verify) {
        exit = exit.max(args.publish(&git)?);
    }
    Ok(signals::received().map_or(exit, Exit::Signal))
}

impl Args {
    /// The site replaces all that is in its branch.
    fn check_pages_branch(&self, git: &Git) -> Result<()> {
        match &self.pages_branch {
            Some(branch) if *branch == source_branch(git)? => {
                Err(Diagnostic::error(format!("the site would replace the sources in the branch `{branch}`"))
                    .help("give --pages-branch a branch of its own, such as `pages`"))
            }
            _ => Ok(()),
        }
    }

    fn verify(&self, config: &Config, git: &Git, branches: &Branches, cluster: &str) -> Result<()> {
        let before = branches.pages()?;
        let summary = Verification { git, options: &self.options, leaves_job: self.clone }.run(cluster);
        let (pages, summary) = (branches.put_back(&before)?, summary?);
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
            let appended = std::fs::File::options()
                .create(true)
                .append(true)
                .open(&path)
                .and_then(|mut file| writeln!(file, "{summary}"));
            appended.map_err(|cause| Diagnostic::io("write", &path, &cause))?;
        }
        if branches.offer(cluster, &pages, &summary)?
            && let Some(forge) = Forge::find(config)?
            && let Err(error) = forge.offer_review(cluster, &source_branch(git)?, &summary)
        {
            // The branch is there to review in any case, and a red pipeline every night would hide a new failure.
            Diagnostic { severity: Severity::Warning, ..error }.print();
        }
        Ok(())
    }

    fn publish(&self, git: &Git) -> Result<Exit> {
        let branches = Branches::collect(git)?;
        let load = || {
            let mut config = Config::load(&git.root)?;
            // A nightly on `local` is no trial.
            if branches.clusters.contains_key(LOCAL) {
                config.settings.cluster.entry(LOCAL.to_owned()).or_default();
            }
            Ok(config)
        };
        let (config, site) = (load()?, git.root.join("public"));
        let built = match &config.settings.nightly.build {
            Some(command) => run_build(command, &git.root, &site).map(|()| None),
            None => {
                load().and_then(|config| super::build::write(config, Some(&site))).map(|built| built.site.status_url())
            }
        };
        let status_url = built.as_ref().ok().cloned().flatten();
        let pushed =
            built.and_then(|_| self.pages_branch.iter().try_for_each(|branch| branches.publish(&site, branch)));
        let exit = reported(pushed);
        let (has_broken, errors) = notify(&config, &branches, status_url.as_deref())?;
        let exit = errors.into_iter().map(|error| reported(Err(error))).fold(exit, Exit::max);
        Ok(exit.max(if has_broken { Exit::Failed } else { Exit::Success }))
    }
}

/// The branch that the pages come from. A CI job may have it checked out under no name.
fn source_branch(git: &Git) -> Result<String> {
    let of_ci = ["GITHUB_REF_NAME", "CI_COMMIT_BRANCH"].into_iter().find_map(|name| std::env::var(name).ok());
    of_ci.map_or_else(|| git.text(&["rev-parse", "--abbrev-ref", "HEAD"]), Ok)
}

fn reported(result: Result<()>) -> Exit {
    result.inspect_err(Diagnostic::print).map_or(Exit::CouldNotStart, |()| Exit::Success)
}
