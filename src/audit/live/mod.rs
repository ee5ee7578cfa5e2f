//! `runbook audit`: asks a cluster about the modules and jobs in any block. Of a page it runs only `module use` and
//! `module load`, with quoted words, and it queues nothing.

mod job;
mod loads;
mod login;
mod modules;
mod pbs;
mod refusal;
mod slurm;
mod tabs;
mod tally;
mod trials;

use super::check::options;
use super::finding::Findings;
use super::page::Page;
use super::request::{Program, Request};
use super::silence::Silences;
use crate::config::Config;
use crate::diagnostic::Result;
use crate::scheduler::Kind;
use login::Login;
use modules::Modules;
use tabs::Elsewhere;
pub use tally::Tally;
use tally::{Reason, Sheet};

enum Batch<'a> {
    Slurm(slurm::Slurm<'a>),
    Pbs(pbs::Pbs),
    None(Reason),
}

pub fn run(config: &Config, cluster: &str, paths: &[String]) -> Result<(Findings, Tally)> {
    let silences = Silences::of(config)?;
    let login = Login::new(config, cluster)?;
    let (mut findings, mut pages) = (Findings { pages: paths.len(), ..Findings::default() }, Vec::new());
    for path in paths {
        match Page::read(config, path) {
            Ok(page) => pages.push(page),
            Err(error) => findings = findings.join(silences.sift(None, vec![Page::unreadable(path, error)])),
        }
    }
    let elsewhere = Elsewhere::learn(config, &login, &pages);
    let (mut modules, mut batch, mut tally) = (Modules::new(&login), None, Tally::default());
    let progress = indicatif::ProgressBar::new(pages.len() as u64);
    for page in progress.wrap_iter(pages.iter()) {
        let mut sheet = Sheet { page, found: Vec::new(), tally: &mut tally };
        let mut loads = loads::Loads::default();
        for listing in page.code() {
            sheet.found.extend(options::dashes(page, listing));
            let excuse = elsewhere.holds(page, listing).then_some(Reason::OtherCluster).or_else(|| {
                page.step_of(listing)
                    .filter(|step| step.options.exit != crate::guide::Status::Exactly(0))
                    .map(|_| Reason::MeantToFail)
            });
            loads.judge(&mut modules, listing, excuse, &mut sheet);
            for request in Request::all_in(&listing.example) {
                match excuse.or(request.may_fail.then_some(Reason::MeantToFail)) {
                    Some(reason) => sheet.count(request.first, Some(reason)),
                    None => batch.get_or_insert_with(|| Batch::find(&login)).judge(&request, &mut sheet),
                }
            }
        }
        findings = findings.join(silences.sift(Some(page), sheet.found));
    }
    progress.finish_and_clear();
    tally.outage = login.outage();
    findings.sort();
    Ok((findings, tally))
}

impl<'a> Batch<'a> {
    fn find(login: &'a Login) -> Self {
        let found = login.scheduler().and_then(|scheduler| match scheduler {
            Kind::Slurm => slurm::Slurm::survey(login).map(Self::Slurm),
            Kind::Torque | Kind::OpenPbs => pbs::Pbs::survey(login).map(Self::Pbs),
            Kind::None => Err(Reason::NoScheduler),
        });
        found.unwrap_or_else(Self::None)
    }

    fn judge(&mut self, request: &Request, sheet: &mut Sheet) {
        let doubt = match self {
            Self::Slurm(slurm) => slurm.judge(request, sheet).err(),
            Self::Pbs(pbs) if request.program == Program::Qsub => pbs.judge(request, sheet).err(),
            Self::Pbs(_) => Some(Reason::OtherScheduler),
            Self::None(reason) => Some(*reason),
        };
        sheet.count(request.first, doubt);
    }
}
