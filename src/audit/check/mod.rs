//! `runbook check`: what can be known to be wrong without a cluster. It starts no process.

mod escapes;
mod jobs;
pub(super) mod options;
mod versions;

use std::collections::HashMap;

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::finding::{Code, Finding, Findings};
use super::page::Page;
use super::silence::Silences;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result, Severity, Subject};
use crate::guide::Guide;
use crate::record::{State, Store};
use crate::report::count;
use crate::scheduler::slips;

/// `of_site` is all that a build of the site reports.
pub fn run(config: &Config, paths: &[String], of_site: Vec<Diagnostic>) -> Result<Findings> {
    let silences = Silences::of(config)?;
    let mut by_path: HashMap<String, Vec<Diagnostic>> = HashMap::new();
    for diagnostic in of_site {
        let path = diagnostic.place.as_ref().map(|place| place.path.clone());
        by_path.entry(path.unwrap_or_default()).or_default().push(diagnostic);
    }
    let pages: Vec<_> = paths.iter().map(|path| (path, by_path.remove(path).unwrap_or_default())).collect();
    let check = |(path, of_site): (&String, Vec<Diagnostic>)| {
        let page = Page::read(config, path);
        let mut own = match &page {
            Ok(page) => check_page(config, page),
            Err(error) => vec![Page::unreadable(path, error.clone())],
        };
        let of_site: Vec<Finding> = of_site.into_iter().filter(|other| !repeats(other, &own)).map(classify).collect();
        own.extend(of_site);
        silences.sift(page.as_ref().ok(), own)
    };
    let mut findings = pages.into_par_iter().map(check).reduce(Findings::default, Findings::join);

    // What is left is about the settings and the files, or has no place and was found again on its page.
    let mut rest: Vec<Diagnostic> = by_path.into_values().flatten().collect();
    rest.retain(|other| {
        !repeats(other, &findings.shown) && other.severity == Severity::Warning && other.subject != Subject::Record
    });
    findings = findings.join(silences.sift(None, rest.into_iter().map(classify).collect()));
    findings.pages = paths.len();
    findings.sort();
    Ok(findings)
}

fn repeats(diagnostic: &Diagnostic, found: &[Finding]) -> bool {
    found
        .iter()
        .any(|finding| finding.diagnostic.message == diagnostic.message && finding.diagnostic.place == diagnostic.place)
}

/// A build goes on past a broken link, but a lint is there to stop it.
fn classify(diagnostic: Diagnostic) -> Finding {
    match diagnostic.subject {
        Subject::Link => Code::BrokenLink.of(Diagnostic { severity: Severity::Error, ..diagnostic }),
        Subject::Anchor => Code::BrokenAnchor.of(diagnostic),
        _ if diagnostic.severity == Severity::Error => Code::BadPage.of(diagnostic),
        _ => Code::SiteWarning.of(diagnostic),
    }
}

fn check_page(config: &Config, page: &Page) -> Vec<Finding> {
    let mut found = match &page.guide {
        Ok(guide) => records(config, page, guide),
        Err(error) => vec![Finding { code: Code::BadDirective, ..Page::unreadable(&page.source.path, error.clone()) }],
    };
    for listing in page.code() {
        found.extend(options::dashes(page, listing));
        found.extend(options::unread_lines(page, listing));
        found.extend(listing.example.requests().iter().flat_map(slips).map(|slip| page.finding_of(slip)));
        if let Some(step) = page.step_of(listing) {
            found.extend(escapes::of(page, step, &listing.example));
            found.extend(jobs::unchecked(config, page, step, &listing.example));
        }
    }
    found.extend(versions::mixed(page));
    found
}

fn records(config: &Config, page: &Page, guide: &Guide) -> Vec<Finding> {
    let Some(first) = guide.steps.first() else { return Vec::new() };
    let (records, unusable) = Store::new(&config.root).records(&guide.path);
    let mut found: Vec<Finding> =
        unusable.into_iter().map(|warning| page.finding(Code::BadRecord, &first.span, warning)).collect();
    for record in &records {
        let cluster = &record.cluster;
        let standing = record.standing(guide.hashes_on(cluster), config.oldest_fresh());
        let steps = guide.steps_on(cluster).zip(&standing.steps);
        let mut stale = steps.filter(|(_, standing)| !matches!(standing.state, State::Current(_)));
        let Some((step, standing)) = stale.next() else { continue };
        let cause = if standing.record.is_some() { "it is older than `max_age`" } else { "the guide has changed" };
        let warning = Diagnostic::warning(format!(
            "the record from {cluster} is stale for {}: {cause}",
            count(stale.count() + 1, "step")
        ));
        let help = format!("run `runbook verify {} --cluster {cluster}`", guide.path);
        found.push(page.finding(Code::StaleRecord, &step.span, warning.help(help)));
    }
    found
}
