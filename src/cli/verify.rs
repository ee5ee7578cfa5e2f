//! `runbook verify`.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::time::Instant;

use super::Exit;
use super::git::changed_since;
use super::scope::is_touched;
use super::select::{self, Selected};
use crate::config::{self, Config, LOCAL, Owners};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::guide::Guide;
use crate::names::last_part;
use crate::page::{Format, Source};
use crate::record::{GuideVerdict, Store};
use crate::report::{self, Display, ReportFile, Run};
use crate::scheduler::expand_hosts;
use crate::verify::{self, Access, Audience, Outcome, Plan, Request, signals};

/// Run guides and write their records
#[derive(clap::Args)]
pub struct Args {
    /// Files, directories or bare names [default: every page with steps]
    #[arg(value_name = "GUIDE")]
    guides: Vec<String>,
    /// Write the output into the Markdown
    #[arg(long)]
    update: bool,
    /// Where to run
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    cluster: String,
    /// Fill a placeholder
    #[arg(long, value_name = "TEXT=>VALUE", value_parser = fill)]
    fill: Vec<(String, String)>,
    /// Print what would run, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Stop after the step with this id, and write no record
    #[arg(long, value_name = "ID")]
    until: Option<String>,
    /// Keep the shell open, and after each save run the guide again from the first edited step. Nothing is recorded
    #[arg(long, conflicts_with_all = ["update", "dry_run", "stale", "jobs", "in_job", "nodes", "json", "junit", "summary"])]
    watch: bool,
    /// With --watch, release an allocation after this long with no edit
    #[arg(long, value_name = "TIME", default_value = "15m", requires = "watch")]
    idle: config::Duration,
    /// After a failure, put me into the guide's shell, and clean up when I leave it
    #[arg(long, conflicts_with_all = ["watch", "jobs", "in_job", "nodes"])]
    shell: bool,
    /// A skip fails
    #[arg(long)]
    no_skip: bool,
    /// Run only guides that lack a fresh pass
    #[arg(long)]
    stale: bool,
    /// Run only guides whose page has changed since this git revision, or a file that they use
    #[arg(long, value_name = "REVISION", conflicts_with = "watch")]
    since: Option<String>,
    /// Run this many parts of guides at once [default: 64, of which 4 are busy; 8 over ssh; 4 with --in-job]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run each guide as a batch job
    #[arg(long)]
    in_job: bool,
    /// Run each guide as a batch job on each of these nodes, such as gpu[01-04]
    #[arg(long, value_name = "LIST")]
    nodes: Option<String>,
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
    /// Write a JUnit report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    junit: Option<ReportFile>,
    /// Write in Markdown what newly failed, drifted or recovered; `-` is standard output
    #[arg(long, value_name = "FILE", value_parser = ReportFile::markdown)]
    summary: Option<ReportFile>,
    /// For `nightly`: record changed output as drift, until the page that it is written into has been merged
    #[arg(long, hide = true, requires = "update")]
    offer: bool,
    /// For `nightly`: a project with no step to run is no error
    #[arg(long, hide = true)]
    if_any: bool,
    /// Inside a job of --in-job: hand the run back in this file, and write nothing else
    #[arg(long, hide = true)]
    result: Option<ReportFile>,
}

fn fill(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once("=>").filter(|(text, _)| !text.is_empty());
    pair.map(|(text, value)| (text.to_owned(), value.to_owned())).ok_or("the form is 'TEXT=>VALUE', in quotes")
}

pub fn run(args: &Args) -> Result<Exit> {
    let began = Instant::now();
    let config = Config::find()?;
    let access = Access::new(&config, &args.cluster)?;
    let request = Request {
        update: args.update,
        offer: args.offer,
        no_skip: args.no_skip,
        shell: args.shell,
        is_adopting: false,
        until: args.until.clone(),
        fills: args.fill.clone(),
    };
    if args.shell && !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal()) {
        return Err(Diagnostic::error("--shell needs a terminal").help("leave it out in a script or a pipeline"));
    }
    let spread = args.spread(&access)?;
    if !args.dry_run {
        access.check_programs()?;
    }
    let (plans, mut outcomes) = args.plans(&config, &access, &request, &spread.nodes)?;
    let on_stdout = [&args.json, &args.junit, &args.summary].into_iter().flatten().any(ReportFile::is_stdout);
    let display = Display::new(on_stdout);
    outcomes.iter().flat_map(|outcome| &outcome.error).for_each(|error| display.tell(error));
    plans.iter().filter_map(|plan| off_the_site(&config, &plan.guide.path)).for_each(|warning| display.tell(&warning));
    if args.dry_run {
        let (texts, costs): (Vec<_>, Vec<_>) =
            plans.iter().map(|plan| plan.describe(access.cluster.budget.as_ref())).unzip();
        texts.iter().for_each(|text| display.say(text.trim_end()));
        if let costs @ [_, ..] = &costs.concat()[..] {
            let (jobs, sum) = (report::count(costs.len(), "job"), costs.iter().sum::<f64>());
            display.say(&format!("\n# In all, {jobs} and up to {sum:.2} core-hours, if no other script starts one"));
        }
        return Ok(exit_of(&outcomes));
    }
    signals::catch()?;
    if let (Some(file), [plan]) = (&args.result, &plans[..]) {
        let guide_run = verify::run(&access, plan, &display.piece(0, &plan.guide.path, Some(&args.cluster)));
        // If the directory has gone, so has the run that wanted this.
        if file.path().with_file_name("").exists() {
            file.write(&serde_json::json!(guide_run).to_string())?;
        }
        return Ok(Exit::Success);
    }
    if !plans.is_empty() {
        verify::prepare(&access).iter().for_each(|warning| display.tell(warning));
    }
    if args.watch {
        return args.watch(&access, &request, plans, &outcomes, &display);
    }
    let store = Store::new(&config.root);
    store.damage_to_confirmations(&args.cluster)?.iter().for_each(|warning| display.tell(warning));
    outcomes.extend(verify::run_all(&access, &plans, &spread, &display));
    if args.until.is_none() {
        // Every run is on record already.
        store
            .tidy(&args.cluster)
            .unwrap_or_else(|error| display.tell(&Diagnostic { severity: Severity::Warning, ..error }));
    }
    outcomes.sort_by(|a, b| a.path.cmp(&b.path));
    name_owners(&config, &mut outcomes).unwrap_or_else(|error| display.tell(&error));
    let run = Run { outcomes: &outcomes, signal: signals::received() };
    if !outcomes.is_empty() || args.stale || args.since.is_some() {
        display.sum_up(run, began.elapsed().as_secs_f64());
    }
    if args.until.is_none() && outcomes.iter().any(|outcome| !outcome.runs.is_empty()) && run.signal.is_none() {
        // Cargo sets this for the program that it runs.
        let here = if std::env::var_os("CARGO_MANIFEST_DIR").is_some() {
            " (here: `cargo run --release -- serve`)"
        } else {
            ""
        };
        display.say(&match config.other_builder() {
            Some(builder) => format!("See the result with `runbook status`, or in the site that {builder} builds."),
            None => format!("See the result with `runbook serve`{here}."),
        });
    }
    args.write_reports(run)?;
    Ok(run.signal.map_or_else(|| exit_of(&outcomes), Exit::Signal))
}

impl Args {
    fn watch<'a>(
        &self,
        access: &'a Access,
        request: &'a Request,
        mut plans: Vec<Plan<'a>>,
        unstarted: &[Outcome],
        display: &Display,
    ) -> Result<Exit> {
        let found = plans.len() + unstarted.len();
        if found > 1 {
            return Err(Diagnostic::error(format!("--watch takes one guide, and there are {found}")).help("name one"));
        }
        let Some(first) = plans.pop() else { return Ok(exit_of(unstarted)) };
        let page = Selected { path: first.guide.path.clone(), is_named: true };
        let read_again = || {
            let (source, guide) = read(access.config, &page)?.ok_or_else(|| Diagnostic::error("it has no steps"))?;
            Plan::new(access, request, source, guide)
        };
        Ok(super::watch::run(access, first, read_again, self.idle, display))
    }

    fn spread(&self, access: &Access) -> Result<verify::Spread> {
        let nodes = self.nodes.as_deref().map(expand_hosts).transpose().map_err(Diagnostic::error)?;
        if nodes.as_ref().is_some_and(Vec::is_empty) {
            return Err(Diagnostic::error("--nodes names no node").help("give a list such as gpu[01-04]"));
        }
        let in_job = self.in_job || nodes.is_some();
        if in_job && access.cluster.ssh.is_some() {
            return Err(Diagnostic::error(format!(
                "--in-job cannot go through the `ssh` of cluster `{}`",
                self.cluster
            ))
            .help("its nodes must see runbook and the project: run this on the login node, or use --jobs"));
        }
        // These follow one shell, or stop at one step.
        let at_once = if self.shell || self.until.is_some() && !in_job { Some(1) } else { None };
        let at_once = self.jobs.map(NonZeroUsize::get).or(at_once);
        Ok(verify::Spread::new(access, at_once, in_job, nodes.unwrap_or_default()))
    }

    /// The guides to run, and an outcome for each that cannot start.
    fn plans<'a>(
        &self,
        config: &Config,
        access: &'a Access,
        request: &'a Request,
        nodes: &[String],
    ) -> Result<(Vec<Plan<'a>>, Vec<Outcome>)> {
        let (mut plans, mut unstarted, mut found) = (Vec::new(), Vec::new(), 0);
        let changed = self.since.as_ref().map(|revision| changed_since(&config.root, revision)).transpose()?;
        for page in select::pages(config, &self.guides)? {
            let planned = read(config, &page).and_then(|guide| {
                found += usize::from(guide.is_some());
                let due = guide.filter(|(_, guide)| {
                    self.is_due(config, guide, nodes)
                        && changed.as_ref().is_none_or(|changed| uses_one_of(config, guide, changed))
                });
                let plan = due.map(|(source, guide)| Plan::new(access, request, source, guide)).transpose()?;
                if let Some(plan) = plan.as_ref().filter(|_| !self.dry_run && !self.watch && self.result.is_none()) {
                    plan.check_record(access)?.iter().for_each(Diagnostic::print);
                }
                Ok(plan)
            });
            match planned {
                Ok(plan) => plans.extend(plan),
                Err(error) => unstarted.push(Outcome {
                    path: page.path,
                    cluster: self.cluster.clone(),
                    error: Some(error),
                    ..Outcome::default()
                }),
            }
        }
        if !self.if_any && unstarted.is_empty() && (found == 0 || plans.is_empty() && !self.stale && changed.is_none())
        {
            let place = if found == 0 { String::new() } else { format!(" on the cluster `{}`", self.cluster) };
            return Err(Diagnostic::error(format!("no page here has a step to run{place}"))
                .help(how_to_mark(config, config.pages()?.first().map_or("", String::as_str))));
        }
        Ok((plans, unstarted))
    }

    fn is_due(&self, config: &Config, guide: &Guide, nodes: &[String]) -> bool {
        let is_fresh = || {
            let store = Store::new(&config.root);
            // The page says "could not run" until a later try has run.
            let missed = store
                .history(&guide.path, &self.cluster)
                .pop()
                .is_some_and(|run| run.verdict == GuideVerdict::Unavailable);
            let record = store.record(&guide.path, &self.cluster, |hash| guide.shown_output(hash));
            record.ok().flatten().filter(|_| !missed).is_some_and(|record| {
                let was_tried = |node: &String| record.run.nodes.iter().any(|tried| tried.node == *node);
                record.standing(guide.hashes_on(&self.cluster), config.oldest_fresh()).is_fresh_pass()
                    && nodes.iter().all(was_tried)
            })
        };
        guide.steps_on(&self.cluster).next().is_some() && !(self.stale && is_fresh())
    }

    fn write_reports(&self, run: Run) -> Result<()> {
        let json = self.json.as_ref().map(|file| file.write(&report::json::of(run)));
        let junit = self.junit.as_ref().map(|file| file.write(&report::junit::of(run)?));
        let summary = self.summary.as_ref().map(|file| file.write(&report::summary::of(run)));
        [json, junit, summary].into_iter().flatten().collect()
    }
}

fn uses_one_of(config: &Config, guide: &Guide, changed: &[String]) -> bool {
    let copies =
        guide.steps.iter().flat_map(|step| &step.options.copy).map(|path| last_part(path.trim_end_matches('/')));
    let start = guide.start.iter().filter(|start| start.setting.is_in_project()).map(|start| start.setting.name());
    let is_copied = |name: &str| changed.iter().any(|path| path.split('/').any(|part| part == name));
    is_touched(config, &guide.path, changed)
        || copies.chain(start).any(is_copied)
        || guide.start.is_some() && changed.iter().any(|path| path == config::FILE_NAME)
        || guide.parts.iter().flat_map(|part| &part.after).any(|after| uses_one_of(config, &after.guide, changed))
}

fn how_to_mark(config: &Config, path: &str) -> String {
    let directive = Format::of(config, path).comment("run");
    format!("put `{directive}` above a block, or let `runbook adopt` propose the directives")
}

/// `None` for a page with no steps that nobody named.
fn read(config: &Config, page: &Selected) -> Result<Option<(Source, Guide)>> {
    let (source, guide) = Guide::with_includes(config, Source::read(&config.root, &page.path)?)?;
    match guide.steps.is_empty() {
        true if page.is_named => {
            Err(Diagnostic::error(format!("{} has no steps", page.path)).help(how_to_mark(config, &page.path)))
        }
        true => Ok(None),
        false => Ok(Some((source, guide))),
    }
}

fn name_owners(config: &Config, outcomes: &mut [Outcome]) -> Result<()> {
    // The guides have run, so a fault in CODEOWNERS must not cost their reports.
    let owners = Owners::read(config).map_err(|error| Diagnostic { severity: Severity::Warning, ..error })?;
    for outcome in outcomes {
        let page = Source::read(&config.root, &outcome.path);
        outcome.owners = page.map_or_else(|_| owners.of_path(&outcome.path), |page| owners.of(&page));
    }
    Ok(())
}

fn off_the_site(config: &Config, path: &str) -> Option<Diagnostic> {
    let of_sphinx =
        config.settings.sources.is_empty() && config.sphinx.as_ref().is_some_and(|sphinx| sphinx.holds(path));
    (!of_sphinx && config.directories().iter().all(|directory| directory.within(path).is_none())).then(|| {
        Diagnostic::warning(format!("{path} is in no directory of pages, so the site and `status` leave it out"))
            .help("move it, or add its directory to `sources` in runbook.toml")
    })
}

fn exit_of(outcomes: &[Outcome]) -> Exit {
    let of = |outcome: &Outcome| match outcome.verdict() {
        _ if outcome.error.is_some() => Exit::CouldNotStart,
        _ if outcome.refusal.is_some() => Exit::Failed,
        Some(GuideVerdict::Fail) => Exit::Failed,
        Some(GuideVerdict::Unavailable) => Exit::NothingVerified,
        Some(GuideVerdict::Drift) => Exit::Drift,
        _ => Exit::Success,
    };
    let all_skipped =
        !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.verdict() == Some(GuideVerdict::Skip));
    outcomes.iter().map(of).chain(all_skipped.then_some(Exit::NothingVerified)).max().unwrap_or(Exit::Success)
}
