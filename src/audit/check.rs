//! `runbook check`: what can be known to be wrong without a cluster. It runs nothing from a page.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::code::{Code, Command};
use super::external::Moves;
use super::finding::{Finding, Findings};
use super::live::Recorded;
use super::page::Page;
use super::silence::Silences;
use super::{PassedOver, Scope, rules};
use crate::config::{Config, FILE_NAME};
use crate::diagnostic::{Diagnostic, Result, Severity, Subject};
use crate::names::last_part;
use crate::page::{Block, Parsed};

/// How many fenced blocks of each language were not read as shell.
pub type Unread = BTreeMap<String, usize>;

/// What earlier runs have learnt.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    /// Each of these links is a finding too.
    pub moves: &'a Moves,
    pub clusters: &'a Recorded,
}

/// `of_site` is all that a build of the site reports.
pub fn run(config: &Config, scope: &Scope, of_site: Vec<Diagnostic>, stored: Stored) -> Result<(Findings, Unread)> {
    let silences = Silences::of(config, Command::Check)?;
    let sphinx = if scope.pages.is_empty() { None } else { rules::Index::read(config)? };
    let mut by_path: HashMap<String, Vec<Diagnostic>> = HashMap::new();
    for diagnostic in of_site {
        let path = diagnostic.place.as_ref().map(|place| place.path.clone());
        by_path.entry(path.unwrap_or_default()).or_default().push(diagnostic);
    }
    let pages: Vec<_> = scope.pages.iter().map(|path| (path, by_path.remove(path).unwrap_or_default())).collect();
    let checked: Vec<_> = pages
        .into_par_iter()
        .map(|(path, of_site)| check_page(config, &silences, sphinx.as_ref(), stored, path, of_site))
        .collect();
    let (mut findings, mut unread) = (Findings { pages: scope.pages.len(), ..Findings::default() }, Unread::new());
    for (of_page, languages) in checked {
        findings = findings.join(of_page);
        languages.into_iter().for_each(|language| *unread.entry(language).or_default() += 1);
    }

    // What is left is about the settings, the files and the other pages, or was found again on its page.
    let mut rest: Vec<Diagnostic> = by_path.into_values().flatten().collect();
    rest.retain(|other| {
        let is_wanted = scope.is_whole_site || leads_to_a_deleted_page(scope, other);
        is_wanted
            && !repeats(other, &findings.shown)
            && other.severity == Severity::Warning
            && other.subject != Subject::Record
    });
    findings = findings.join(silences.sift(rest.into_iter().map(classify).collect()));
    if scope.is_whole_site && config.root.join(FILE_NAME).exists() {
        findings = findings.join(silences.unused_entries());
    }
    findings.sort();
    Ok((findings, unread))
}

/// Also returns the language of each block that is no shell.
fn check_page(
    config: &Config,
    silences: &Silences,
    sphinx: Option<&rules::Index>,
    Stored { moves, clusters }: Stored,
    path: &str,
    of_site: Vec<Diagnostic>,
) -> (Findings, Vec<String>) {
    let page = Page::read(config, path);
    let mut own = match &page {
        Ok(page) => {
            let of_clusters = clusters.judge(config, page).unwrap_or_else(|error| vec![Page::unreadable(path, error)]);
            [rules::on_page(config, sphinx, page), moves.on(page), of_clusters].concat()
        }
        Err(error) => vec![Page::unreadable(path, error.clone())],
    };
    if let Ok(Page { guide: Err(error), .. }) = &page {
        own.push(Finding { code: Code::BadDirective, ..Page::unreadable(path, error.clone()) });
    }
    let of_site: Vec<Finding> = of_site.into_iter().filter(|other| !repeats(other, &own)).map(classify).collect();
    own.extend(of_site);
    let Ok(page) = &page else { return (silences.sift(own), Vec::new()) };
    let unread =
        page.code().filter(|listing| listing.example.passages.is_empty() && listing.example.headers.is_empty());
    let languages = unread.map(|listing| listing.fence.language.clone()).filter(|language| !language.is_empty());
    (silences.sift_page(page, own, page.guide.is_ok()), languages.collect())
}

/// Takes out the links to anchors that a MkDocs hook may write: those on a page that has only a title of its own.
pub fn pass_over_generated_anchors(config: &Config, of_site: &mut Vec<Diagnostic>) -> Option<PassedOver> {
    config.warnings.iter().find(|diagnostic| diagnostic.message.starts_with("the Python hook "))?;
    let is_a_frame = |path: &str| {
        let headings = |page: Parsed| page.blocks.iter().filter(|block| matches!(block, Block::Heading { .. })).count();
        Parsed::read(config, path).is_ok_and(|page| headings(page) <= 1)
    };
    let (all, mut known) = (of_site.len(), HashMap::new());
    of_site.retain(|diagnostic| {
        let target = diagnostic.message.split_once(" has no anchor ").filter(|_| diagnostic.subject == Subject::Anchor);
        !target.is_some_and(|(path, _)| *known.entry(path.to_owned()).or_insert_with(|| is_a_frame(path)))
    });
    let why = "a MkDocs hook may write the heading, and hooks are not run".to_owned();
    (all > of_site.len()).then(|| PassedOver { what: "anchor".to_owned(), count: all - of_site.len(), why })
}

/// Deleting a page breaks the links on pages that did not change.
fn leads_to_a_deleted_page(scope: &Scope, diagnostic: &Diagnostic) -> bool {
    let is_named = |path: &String| {
        ['/', '`'].iter().any(|before| diagnostic.message.contains(&format!("{before}{}", last_part(path))))
    };
    diagnostic.subject == Subject::Link && scope.deleted.iter().any(is_named)
}

fn repeats(diagnostic: &Diagnostic, found: &[Finding]) -> bool {
    found
        .iter()
        .any(|finding| finding.diagnostic.message == diagnostic.message && finding.diagnostic.place == diagnostic.place)
}

/// A build goes on past a broken link, but a lint is there to stop it.
fn classify(diagnostic: Diagnostic) -> Finding {
    match diagnostic.subject {
        Subject::Link => Finding::new(Code::BrokenLink, Diagnostic { severity: Severity::Error, ..diagnostic }),
        Subject::Url => Finding::new(Code::BrokenLink, diagnostic),
        Subject::Anchor => Finding::new(Code::BrokenAnchor, diagnostic),
        _ if diagnostic.severity == Severity::Error => Finding::new(Code::BadPage, diagnostic),
        _ => Finding::new(Code::SiteWarning, diagnostic),
    }
}
