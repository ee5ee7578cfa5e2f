//! The claims that the login node can judge: modules, programs, packages and paths.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::claim::{Certainty, Outcome};
use super::inventory::{Inventory, Names, Noun};
use super::loads::Loads;
use super::login::Login;
use super::made::Made;
use super::modules::{Modules, is_among};
use super::names::Catalogue;
use super::programs::{self, MOST_SHELLS, Visited};
use super::questions::Questions;
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use super::{defaults, mounts, packages, paths, variables};
use crate::audit::page::Page;

/// A sheet for each page, the cluster's modules if it lists them, and its mount points. `is_cluster` is false on someone's own computer,
/// whose programs and paths say nothing about a page.
pub fn judge<'p>(
    login: &Login,
    pages: &'p [(&'p Page, PageTies)],
    before: &'p Inventory,
    is_cluster: bool,
) -> (Vec<Sheet<'p>>, Option<Names>, BTreeSet<String>) {
    login.check_setup();
    let questions = Questions::new(login);
    if let Some(mount) = mounts::first_missing(&questions, &before.mounts) {
        login.go_down(&format!("the file system {mount} is not mounted"));
    }
    let (modules, cluster) = (Modules::new(&questions), login.cluster.name.as_str());
    let listed = questions.settle_one(|| modules.all(&[]));
    let had_modules = before.names.get(&Noun::Module).is_some_and(|names| !names.now.is_empty());
    // As when the file system that holds them is not mounted.
    if had_modules && !listed.as_ref().is_ok_and(|listed| !listed.is_empty()) {
        login.go_down("it lists no modules, and had some at the last audit");
    }
    let names = listed.ok().filter(|_| !login.is_down()).map(|listed| before.updated(Noun::Module, listed));
    if let Some(names) = &names {
        modules.listed.get_or_init(|| names.clone());
    }
    let catalogue =
        names.as_ref().map(|names| Catalogue::new(Noun::Module, cluster, names, names.now.iter().cloned().collect()));
    let made = Vec::from_iter(pages.iter().map(|(page, _)| Made::on(page)));
    let mut sheets = questions.settle(pages, |(page, ties)| {
        let (mut sheet, mut loads) = (Sheet::new(ties, before.held.get(&page.source.path)), Loads::new(page, &made));
        let visit = |listing| {
            let excuse = ties.excuse(listing).or(login.is_down().then_some(Reason::Unavailable));
            Visited { listing, excuse, loaded: loads.judge(&modules, listing, excuse, &mut sheet) }
        };
        let blocks: Vec<Visited> = page.all_code().into_iter().map(visit).collect();
        if questions.is_pending() || !is_cluster {
            return sheet;
        }
        programs::judge(&modules, &blocks, &mut sheet);
        packages::judge(&modules, &blocks, &mut sheet);
        variables::judge(&modules, &blocks, &mut sheet);
        let (directories, added) = (loads.directories(), OnceCell::new());
        let confirm = |name: &str| {
            let listing = || if directories.is_empty() { Ok(BTreeSet::new()) } else { modules.all(&directories) };
            let added = added.get_or_init(|| listing().map(|now| Names { now, ..Names::default() }));
            if added.as_ref().map_err(|reason| *reason)?.has(name) || modules.is_unlisted(name)? {
                return Ok(true);
            }
            // Environment Modules lists a branch of a hierarchy only once it is open.
            let shells = blocks.iter().map(|block| &block.loaded.steps).filter(|steps| !steps.is_empty());
            for steps in shells.take(if modules.anywhere(&[])?.is_some() { 0 } else { MOST_SHELLS }) {
                if is_among(name, &modules.available(steps)?) {
                    return Ok(true);
                }
            }
            let is_gone = names.as_ref().is_some_and(|names| names.gone.contains_key(name));
            if loads.made.has(name) && !is_gone { Err(Reason::ReadersOwn) } else { Ok(false) }
        };
        let guess =
            if loads.has_unseen_directory() { Certainty::Unsure(Some(Reason::UnseenSetup)) } else { Certainty::Likely };
        catalogue.iter().for_each(|catalogue| catalogue.judge(&mut sheet, ties, guess, &confirm));
        defaults::judge(&modules, &mut sheet);
        sheet
    });
    if is_cluster {
        let named = Vec::from_iter(pages.iter().map(|(page, ties)| paths::named(page, ties)));
        let (looked, of_owners) = (paths::look(&questions, &named), paths::of_owners(&named));
        for (named, sheet) in named.iter().zip(&mut sheets) {
            paths::judge(cluster, named, &looked, &of_owners, sheet);
        }
    }
    let held = sheets.iter().flat_map(|sheet| &sheet.claims).filter(|(_, outcome)| *outcome == Outcome::Holds);
    let mounts = mounts::in_use(&questions, &before.mounts, held.map(|(claim, _)| claim.subject.as_str()));
    (sheets, names, mounts)
}
