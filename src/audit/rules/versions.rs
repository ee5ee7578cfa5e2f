//! One module in two versions on a page: often one place was updated, and the other forgotten.

use std::collections::HashMap;

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::example::module_command::{Change, changes, name_and_version};
use crate::example::passage::Kind;
use crate::page::MOST_WARNINGS;
use crate::placeholder::{is_literal, looks_made_up};
use crate::scheduler::request::Word;

pub fn mixed(_: &Config, page: &Page) -> Vec<Finding> {
    let mut loads: HashMap<&str, Vec<(&Listing, &Word)>> = HashMap::new();
    let (mut found, mut reported) = (Vec::new(), Vec::new());
    for listing in page.code() {
        for change in listing.example.calls.iter().filter(|call| !call.may_fail).flat_map(changes) {
            match change {
                // The page changes versions on purpose.
                Change::Unload(word) => drop(loads.remove(name_and_version(word.text.trim_start_matches('-')).0)),
                Change::Load(word)
                    if found.len() < MOST_WARNINGS && has_version(&word.text) && !reported.contains(&&word.text) =>
                {
                    let earlier = loads.entry(name_and_version(&word.text).0).or_default();
                    let other = earlier.iter().find(|(there, other)| {
                        differ(&other.text, &word.text)
                            && !listing.is_alternative_to(there)
                            && share_a_cluster(page, listing, there)
                            && !is_meant(page, [(there, other), (listing, word)])
                    });
                    if let Some((_, other)) = other {
                        let line = page.source.place(other.span.clone()).line;
                        let warning =
                            Diagnostic::warning(format!("this page loads both `{}` and `{}`", other.text, word.text))
                                .help(format!("if one version is meant, change this one or that on line {line}"));
                        found.push(page.finding(Code::MixedVersions, &word.span, warning));
                        reported.extend([&word.text, &other.text]);
                    }
                    let is_known = |(there, other): &(&Listing, &Word)| {
                        other.text == word.text
                            && there.tabs == listing.tabs
                            && clusters(page, there) == clusters(page, listing)
                    };
                    if !earlier.iter().any(is_known) {
                        earlier.push((listing, word));
                    }
                }
                _ => {}
            }
        }
    }
    found
}

/// True if the two are different builds, such as `2.1-gpu` and `2.1-cpu`, or the page tells the reader of both.
fn is_meant(page: &Page, loads: [(&Listing, &Word); 2]) -> bool {
    let [one, other] = loads.map(|(_, word)| name_and_version(&word.text).1.unwrap_or_default());
    let letters = |version: &str| version.replace(|c: char| !c.is_alphabetic(), "");
    let is_in_prose = |version: &str| {
        let text = page.source.own_text();
        let is_code = |at: &usize| {
            page.listings.iter().any(|listing| listing.fence.lines.iter().any(|line| line.span.contains(at)))
        };
        let is_whole = |at: &usize| {
            ![text[..*at].chars().last(), text[at + version.len()..].chars().next()]
                .iter()
                .flatten()
                .any(char::is_ascii_digit)
        };
        text.match_indices(version).map(|(at, _)| at).filter(is_whole).any(|at| !is_code(&at))
    };
    let is_explained = std::ptr::eq(loads[0].0, loads[1].0)
        && loads[0]
            .0
            .example
            .passages
            .iter()
            .any(|passage| passage.kind != Kind::Script && !passage.line.comments.is_empty());
    letters(one) != letters(other) || is_explained || is_in_prose(one) && is_in_prose(other)
}

/// What follows the slash in `partition/G` is no version.
fn has_version(module: &str) -> bool {
    let version = name_and_version(module).1.unwrap_or_default();
    version.contains(|c: char| c.is_ascii_digit()) && is_literal(module) && !looks_made_up(module)
}

/// `gcc/12` may well be `gcc/12.2`.
fn differ(one: &str, other: &str) -> bool {
    let completes = |long: &str, short| {
        long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-']))
    };
    !completes(one, other) && !completes(other, one)
}

/// Tabs in different sets, such as two named after clusters, are followed together only if they have one title.
fn share_a_cluster(page: &Page, one: &Listing, other: &Listing) -> bool {
    let title = |listing: &Listing| listing.tabs.first().map(|tab| &page.tab_sets[tab.set][tab.index]);
    title(one).zip(title(other)).is_none_or(|(one, other)| one == other)
        && clusters(page, one)
            .zip(clusters(page, other))
            .is_none_or(|(one, other)| one.iter().any(|name| other.contains(name)))
}

fn clusters<'a>(page: &'a Page, listing: &Listing) -> Option<&'a Vec<String>> {
    page.step_of(listing).map(|step| &step.options.clusters).filter(|names| !names.is_empty())
}
