//! `runbook nightly`.

use std::io::Write;

use super::exit::Exit;
use crate::config::{Config, LOCAL};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::nightly::{Branches, Forge, Git, Runbook, SITE, Token, Verification, Workspace, audit, notify, run_build};
use crate::site;
use crate::verify::signals;

/// Verify, audit, keep the records in git, build the site, and tell people what changed
#[derive(clap::Args)]
pub struct Args {
    /// The clusters to verify on, one after the other [default: `primary`, or else local]
    #[arg(value_name = "CLUSTER")]
    clusters: Vec<String>,
    /// Do only this part, in a pipeline that has a job for each cluster
    #[arg(long, value_enum)]
    stage: Option<Stage>,
    /// Work in a fresh clone of origin, and leave the site there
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
    /// Run the guides, audit the pages, and push the records
    Verify,
    /// Build the site from every cluster's records, and send the messages
    Publish,
}

struct Night<'a> {
    args: &'a Args,
    checkout: &'a Git,
    workspace: Workspace<'a>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let checkout = Git::open(&Config::find_root()?)?;
    let _turn = checkout.lock()?;
    signals::catch()?;
    let exit = play(args, &checkout);
    signals::received().map_or(exit, |signal| Ok(Exit::Signal(signal)))
}

fn play(args: &Args, checkout: &Git) -> Result<Exit> {
    let workspace = if args.clone { Workspace::cloned(checkout)? } else { Workspace::beside(checkout)? };
    let night = Night { args, checkout, workspace };
    let Workspace { git, branch, .. } = &night.workspace;
    let config = Config::load(&git.root)?;
    let default = [config.settings.primary.clone().unwrap_or(LOCAL.to_owned())];
    let clusters = if args.clusters.is_empty() { &default[..] } else { &args.clusters };
    let help = format!("the nightly reads origin's branch `{branch}`, so push your settings");
    clusters.iter().try_for_each(|name| config.cluster(name).map(drop)).map_err(|error| error.help(help))?;
    night.check_pages_branch()?;

    // A part that goes wrong does not stop the others. It is reported at once, and decides the exit code.
    let mut exit = Exit::Success;
    if args.stage != Some(Stage::Publish) {
        let branches = Branches::collect(git, &config)?;
        for cluster in clusters.iter().take_while(|_| signals::received().is_none()) {
            exit = exit.max(reported(night.verify(&config, &branches, cluster)));
        }
    }
    if args.stage != Some(Stage::Verify) && signals::received().is_none() {
        exit = exit.max(night.publish()?);
    }
    Ok(exit)
}

impl Night<'_> {
    /// The site replaces all that is in its branch.
    fn check_pages_branch(&self) -> Result<()> {
        match &self.args.pages_branch {
            Some(branch) if *branch == self.workspace.branch || *branch == self.checkout.branch()? => {
                Err(Diagnostic::error(format!("the site would replace the sources in the branch `{branch}`"))
                    .help("give --pages-branch a branch of its own, such as `pages`"))
            }
            _ => Ok(()),
        }
    }

    fn verify(&self, config: &Config, branches: &Branches, cluster: &str) -> Result<()> {
        let (git, checkout, Args { options, clone, .. }) = (&self.workspace.git, &self.checkout.root, self.args);
        let (runbook, audits) = (Runbook { git, leaves_job: *clone }, config.settings.nightly.audit);
        let may_find_nothing = audits && !config.pages()?.is_empty();
        let verified = Verification { runbook, checkout, options, may_find_nothing }.run(cluster);
        let (pages, verified) = (branches.put_back()?, verified?);
        // The results of an audit belong to the pages as they are published, so those have been put back first.
        let audited = (audits && signals::received().is_none())
            .then(|| audit(runbook, cluster, self.checks_links(config, cluster)))
            .transpose();
        if signals::received().is_some() {
            return audited.map(drop);
        }
        // An audit that could not run does not cost the guides their records.
        let summaries = verified.summary.into_iter().chain(audited.iter().flatten().cloned());
        let summary = summaries.collect::<Vec<_>>().join("\n");
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
            let appended = std::fs::File::options()
                .create(true)
                .append(true)
                .open(&path)
                .and_then(|mut file| writeln!(file, "{summary}"));
            appended.map_err(|cause| Diagnostic::io("write", &path, &cause))?;
        }
        if branches.offer(cluster, &pages, &verified.guides, &summary)?
            && let Some(forge) = Forge::find(config, &Token::of(self.checkout))?
            && let Err(error) = forge.offer_review(cluster, &self.workspace.branch, &summary)
        {
            // The branch is there to review in any case, and a red pipeline every night would hide a new failure.
            Diagnostic { severity: Severity::Warning, ..error }.print();
        }
        audited.map(drop)
    }

    /// A link is the same for every cluster, so only one of them asks.
    fn checks_links(&self, config: &Config, cluster: &str) -> bool {
        let chosen = config.settings.primary.as_ref().or(self.args.clusters.first());
        config.settings.links.nightly && chosen.is_none_or(|chosen| chosen == cluster)
    }

    fn publish(&self) -> Result<Exit> {
        let git = &self.workspace.git;
        let branches = Branches::collect(git, &Config::load(&git.root)?)?;
        let load = || {
            let mut config = Config::load(&git.root)?;
            // A nightly on `local` is no run.
            if branches.clusters.contains_key(LOCAL) {
                config.settings.cluster.entry(LOCAL.to_owned()).or_default();
            }
            Ok(config)
        };
        let (config, built) = (load()?, load().and_then(|config| self.build(config)));
        // A builder may exit 0 when it is interrupted.
        if let Some(signal) = signals::received() {
            return Ok(Exit::Signal(signal));
        }
        let status_url = built.as_ref().ok().cloned().flatten();
        let exit = reported(built.and_then(|_| self.hand_over(&branches)));
        let directory = if self.args.clone { &git.root } else { &self.checkout.root };
        let (has_broken, errors) =
            notify(&config, &branches, &Token::of(self.checkout), directory, status_url.as_deref())?;
        let exit = errors.into_iter().map(|error| reported(Err(error))).fold(exit, Exit::max);
        Ok(exit.max(if has_broken { Exit::Failed } else { Exit::Success }))
    }

    /// Builds the site in the workspace, where nothing publishes what a failure leaves. Returns the status page's URL.
    fn build(&self, config: Config) -> Result<Option<String>> {
        match &config.settings.nightly.build {
            Some(command) => run_build(command, &self.workspace.git).map(|()| None),
            None if config.pages()?.is_empty() => {
                Err(Diagnostic::error(format!("origin's branch `{}` has no pages", self.workspace.branch))
                    .help("the nightly works on what you have pushed"))
            }
            None => Ok(super::build::write(config, Some(&self.workspace.git.root.join(SITE)))?.site.status_url()),
        }
    }

    /// Puts a whole site where it is published from.
    fn hand_over(&self, branches: &Branches) -> Result<()> {
        let (git, built) = (&self.workspace.git, self.workspace.git.root.join(SITE));
        let pushed = self.args.pages_branch.iter().try_for_each(|branch| branches.publish(&built, branch));
        if !self.args.clone {
            site::install(&built, &self.checkout.root.join(SITE), &git.unchanged_in(SITE)?)?;
        }
        pushed
    }
}

fn reported(result: Result<()>) -> Exit {
    result.inspect_err(Diagnostic::print).map_or(Exit::CouldNotStart, |()| Exit::Success)
}
