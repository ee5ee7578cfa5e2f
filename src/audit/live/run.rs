//! One audit of some pages on one cluster.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use rayon::prelude::{FromParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::inventory::{Inventory, Noun};
use super::keep::{self, Results};
use super::login::Login;
use super::retired::Retired;
use super::sheet::Sheet;
use super::tally::Tally;
use super::ties::{PageTies, Ties};
use super::{hardware, results, review, software};
use crate::audit::finding::Findings;
use crate::audit::page::Page;
use crate::audit::rules::{self, Subject};
use crate::audit::{Command, Scope, Silences, external};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::record::{AUDIT_FORMAT, Audit, Audits, ClaimKind};
use crate::scheduler::LoginNode;

pub struct Request<'a> {
    pub cluster: &'a str,
    pub scope: &'a Scope,
    /// Whether to ask other sites for the links to them.
    pub links: bool,
    /// The pages that have not changed within [`super::review_after`].
    pub unchanged: HashSet<String>,
}

pub struct Audited {
    pub findings: Findings,
    pub tally: Tally,
    /// `None` on a machine that is no cluster.
    pub results: Option<Results>,
}

pub fn run(config: &Config, request: &Request) -> Result<Audited> {
    let (silences, Request { cluster, scope, .. }) = (Silences::of(config, Command::Audit)?, request);
    let (login, time) = (Login::new(config, cluster)?, Timestamp::now().round(jiff::Unit::Second).unwrap_or_default());
    let mut before: Inventory = keep::read(config, cluster, Inventory::FILE_NAME)?.unwrap_or_default();
    before.follow_renames(&scope.pages, |path| config.root.join(path).exists());
    // A file system that has been away for so long has gone.
    let outage =
        Audits::new(&config.root).read::<Audit>(cluster, Audits::CLAIMS).ok().flatten().and_then(|audit| audit.outage);
    if outage.is_some_and(|outage| outage.runs >= config.settings.nightly.outage_nights.get()) {
        before.mounts.clear();
    }
    let (mut findings, mut pages) = (Findings { pages: scope.pages.len(), ..Findings::default() }, Vec::new());
    for (path, page) in
        scope.pages.iter().zip(Vec::from_par_iter(scope.pages.par_iter().map(|path| Page::read(config, path))))
    {
        match page {
            Ok(page) => pages.push(page),
            Err(error) => findings = findings.join(silences.sift(vec![Page::unreadable(path, error)])),
        }
    }
    login.check_setup();
    let ties = Ties::learn(config, &login.cluster.name, &login.names(), &pages)?;
    let tied: Vec<(&Page, PageTies)> = pages.par_iter().map(|page| (page, ties.of(page))).collect();
    let is_cluster = !config.is_trial(cluster) || login.has_modules() != Ok(false) || login.scheduler().is_ok();
    let mut tally = Tally::default();
    let (sheets, mut inventory) = ask(config, &login, &tied, &before, is_cluster, &mut tally)?;
    let links = match request.links {
        true => external::judge(config, cluster, &Vec::from_iter(&pages), scope.is_whole_site)?,
        false => Vec::new(),
    };
    let redactor = results::redactor(config, &login, inventory.resources.as_ref());
    let (retired, mut links) = (Retired::of(config), links.into_iter());
    // With several clusters, a comment or an entry may be there for another.
    let is_only_cluster = config.cluster_names().len() <= 2;
    let (mut by_page, mut undecided) = (BTreeMap::new(), BTreeMap::new());
    for (mut sheet, (page, ties)) in sheets.into_iter().zip(&tied) {
        sheet.settle_doubts();
        retired.judge(&mut sheet, ties);
        let (mut found, of_links) = (std::mem::take(&mut sheet.found), links.next().unwrap_or_default());
        found.iter_mut().for_each(|finding| results::redact(&redactor, page, &mut finding.diagnostic));
        for listing in page.all_code() {
            found.extend(rules::apply(&Subject { config, page, listing }, &rules::BEFORE_ASKING));
        }
        found.extend(of_links.findings);
        let is_complete = tally.add(&sheet, of_links.held);
        let mut sifted = silences.sift_page(page, found, is_complete && is_only_cluster);
        sifted.sort();
        let mut claims = results::of_page(&sheet, &sifted.shown, time);
        claims.held.extend((of_links.held > 0).then_some((ClaimKind::Link, of_links.held)));
        claims.unjudged += of_links.unjudged;
        claims.review = review::reason(config, page, &claims, &request.unchanged);
        // If the page is about this cluster after all, it is wrong. So what holds on it earns no heading.
        claims.held.retain(|_, _| !sheet.hides_a_refusal);
        tally.add_results(&sheet, &claims);
        inventory.held.insert(page.source.path.clone(), sheet.remembered());
        undecided.insert(page.source.path.clone(), results::undecided_lines(&sheet));
        by_page.insert(page.source.path.clone(), claims);
        findings = findings.join(sifted);
    }
    tally.outage = tally.outage.map(|cause| redactor.clean(&cause));
    if scope.is_whole_site && tally.outage.is_none() && tally.judged > 0 && is_only_cluster {
        findings = findings.join(silences.unused_entries());
    }
    findings.sort();
    let results = is_cluster.then(|| Results {
        cluster: (*cluster).to_owned(),
        time,
        outage: tally.outage.clone(),
        pages: by_page,
        undecided,
        is_whole_site: scope.is_whole_site,
        has_links: request.links,
        inventory,
    });
    Ok(Audited { findings, tally, results })
}

/// The scheduler takes its questions slowly, so the login node gets its own meanwhile, in a second shell.
fn ask<'p>(
    config: &Config,
    login: &Login,
    pages: &'p [(&'p Page, PageTies)],
    before: &'p Inventory,
    is_cluster: bool,
    tally: &mut Tally,
) -> Result<(Vec<Sheet<'p>>, Inventory)> {
    let second = login.another(config)?;
    let spinner = indicatif::ProgressBar::new_spinner().with_message(format!("Asking {}", login.cluster.name));
    spinner.enable_steady_tick(std::time::Duration::from_millis(200));
    let (of_scheduler, of_software) = std::thread::scope(|threads| {
        let software = threads.spawn(move || (software::judge(&second, pages, before, is_cluster), second.outage()));
        (hardware::judge(login, pages, before), software.join())
    });
    spinner.finish_and_clear();
    let ((mut sheets, modules, mounts), outage) = of_software.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let hardware::Judged { sheets: others, resources, names, site_options } = of_scheduler;
    sheets.iter_mut().zip(others).for_each(|(sheet, other)| sheet.join(other));
    (tally.outage, tally.site_options) = (login.outage().or(outage), site_options);
    // What the cluster has not told of tonight is not known to have gone.
    let mut inventory =
        Inventory { format: AUDIT_FORMAT, names: before.names.clone(), resources, mounts, held: BTreeMap::new() };
    inventory.names.extend(names.into_iter().chain(modules.map(|modules| (Noun::Module, modules))));
    Ok((sheets, inventory))
}
