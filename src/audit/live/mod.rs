//! `runbook audit`: asks a cluster about the modules and jobs in any block. Of a page it runs only `module use` and
//! `module load`, with quoted words, and it queues nothing.

mod loads;
mod login;
mod modules;
mod tabs;
mod tally;

use super::finding::Findings;
use super::page::{Form, Page};
use super::rules::{self, Subject};
use super::{Command, Scope, Silences};
use crate::config::Config;
use crate::diagnostic::{Result, Severity};
use crate::scheduler::Survey;
use crate::scheduler::request::Request;
use login::Login;
use modules::Modules;
use tabs::Elsewhere;
pub use tally::Tally;
use tally::{Reason, Sheet};

pub fn run(config: &Config, cluster: &str, scope: &Scope) -> Result<(Findings, Tally)> {
    let (silences, paths) = (Silences::of(config, Command::Audit)?, &scope.pages);
    let login = Login::new(config, cluster)?;
    let (mut findings, mut pages) = (Findings { pages: paths.len(), ..Findings::default() }, Vec::new());
    for path in paths {
        match Page::read(config, path) {
            Ok(page) => pages.push(page),
            Err(error) => findings = findings.join(silences.sift(vec![Page::unreadable(path, error)])),
        }
    }
    let elsewhere = Elsewhere::learn(config, &login, &pages);
    let (mut modules, mut survey, mut tally) = (Modules::new(&login), None, Tally::default());
    let progress = indicatif::ProgressBar::new(pages.len() as u64);
    for page in progress.wrap_iter(pages.iter()) {
        let unjudged = tally.unjudged.len();
        let mut sheet = Sheet { page, found: Vec::new(), tally: &mut tally };
        let mut loads = loads::Loads::default();
        for listing in page.all_code() {
            sheet.found.extend(rules::apply(&Subject { config, page, listing }, &rules::BEFORE_ASKING));
            let before = sheet.found.len();
            let excuse = elsewhere.holds(page, listing).then_some(Reason::OtherCluster).or_else(|| {
                page.step_of(listing)
                    .filter(|step| step.options.exit != crate::guide::Status::Exactly(0))
                    .map(|_| Reason::MeantToFail)
            });
            loads.judge(&mut modules, listing, excuse, &mut sheet);
            for request in listing.example.requests() {
                match excuse.or(request.may_fail.then_some(Reason::MeantToFail)) {
                    Some(reason) => sheet.count(request.first, Some(reason)),
                    None => match survey.get_or_insert_with(|| survey_of(&login)) {
                        Ok(survey) => judge(survey.as_ref(), &login, &request, &mut sheet),
                        Err(reason) => sheet.count(request.first, Some(*reason)),
                    },
                }
            }
            // A sentence may well name what is gone, to say so.
            for finding in sheet.found[before..].iter_mut().filter(|_| listing.form == Form::Inline) {
                finding.diagnostic.severity = Severity::Warning;
            }
        }
        let is_complete = sheet.tally.unjudged.len() == unjudged && config.cluster_names().len() <= 2;
        findings = findings.join(silences.sift_page(page, sheet.found, is_complete));
    }
    progress.finish_and_clear();
    tally.outage = login.outage();
    // With several clusters, an entry may be there for another.
    if scope.is_whole_site && tally.outage.is_none() && tally.judged > 0 && config.cluster_names().len() <= 2 {
        findings = findings.join(silences.unused_entries());
    }
    findings.sort();
    Ok((findings, tally))
}

fn survey_of(login: &Login) -> Result<Box<dyn Survey + '_>, Reason> {
    Ok(login.scheduler()?.survey(login)?)
}

fn judge(survey: &dyn Survey, login: &Login, request: &Request, sheet: &mut Sheet) {
    let mut objections = Vec::new();
    let doubt = survey.judge(request, filled_account(login, sheet.page, request), &mut objections).err();
    sheet.tally.site_options.extend(survey.added_options(request).into_iter().map(String::from));
    sheet.found.extend(objections.into_iter().map(|objection| sheet.page.finding_of(objection)));
    sheet.count(request.first, doubt.map(Reason::from));
}

/// The placeholder that stands for a request's account, and its value. Accounts that pages spell out are examples.
fn filled_account<'a>(login: &'a Login, page: &Page, request: &Request) -> Option<(&'a str, &'a str)> {
    let option = request.given(request.syntax.account_option())?;
    let line = page.source.text.get(option.word.span.start..)?.lines().next()?;
    let fills =
        login.fills.iter().filter_map(|(text, value)| Some((line.find(text)?, (text.as_str(), value.as_str()))));
    // It must be this option's value, and not that of a later one on the line.
    fills.min_by_key(|(at, _)| *at).filter(|(at, _)| *at <= "--account=\"".len()).map(|(_, fill)| fill)
}
