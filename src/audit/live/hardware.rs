//! The claims that the scheduler can judge: job requests, names of partitions and the like, and tables.

use std::collections::{BTreeMap, BTreeSet};

use super::claim::Certainty;
use super::figures::Figures;
use super::inventory::{Inventory, Names, Noun};
use super::login::Login;
use super::names::Catalogue;
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use super::{choices, echoes, jobs};
use crate::audit::page::Page;
use crate::scheduler::{Resources, Survey};

#[derive(Default)]
pub struct Judged<'p> {
    /// One for each page.
    pub sheets: Vec<Sheet<'p>>,
    pub resources: Option<Resources>,
    pub names: BTreeMap<Noun, Names>,
    /// The options on the pages that the cluster has, and that the scheduler itself lacks.
    pub site_options: BTreeSet<String>,
}

pub fn judge<'p>(login: &Login, pages: &'p [(&'p Page, PageTies)], before: &'p Inventory) -> Judged<'p> {
    let survey = login.scheduler().and_then(|scheduler| scheduler.survey(login).map_err(Reason::from));
    if survey.is_err() && before.resources.is_some() {
        login.fail("it has no scheduler, and had one at the last audit");
    }
    let (survey, cluster) = (survey.as_deref().map_err(|reason| *reason), login.cluster.name.as_str());
    let resources = survey.ok().map(|survey| survey.resources().clone());
    let names: BTreeMap<Noun, Names> =
        resources.iter().flat_map(names_in).map(|(noun, now)| (noun, before.updated(noun, now))).collect();
    let offered = |(noun, names): (&Noun, &'_ Names)| -> Vec<String> {
        match (noun, &resources) {
            (Noun::Partition, Some(resources)) => resources.listed_partitions().map(String::from).collect(),
            _ => names.now.iter().cloned().collect(),
        }
    };
    let catalogues =
        Vec::from_iter(names.iter().map(|entry| Catalogue::new(*entry.0, cluster, entry.1, offered(entry))));
    let (mut sheets, mut site_options) = (Vec::new(), BTreeSet::new());
    let offers = survey.ok().and_then(Survey::choices);
    // A list of GPU types may have changed its order.
    let is_offered = |name: &str| offers.is_some_and(|offers| offers.0.values().any(|values| values.contains(name)));
    for (page, ties) in pages {
        let mut sheet = Sheet::new(ties, before.held.get(&page.source.path));
        site_options.extend(jobs::judge(survey, login, &mut sheet, ties));
        offers.iter().for_each(|offers| choices::judge(cluster, offers, &mut sheet));
        if let Some((resources, partitions)) = resources.as_ref().zip(catalogues.first()) {
            let figures = Figures { cluster, resources, partitions };
            figures.judge(&mut sheet, ties);
            echoes::judge(&figures, &mut sheet);
        }
        // Disks have partitions too, and printers have queues.
        let is_about_jobs =
            ["job", "Job"].iter().any(|word| page.source.text.contains(word)) || !sheet.claims.is_empty();
        let guess = if is_about_jobs || page.listings.is_empty() { Certainty::Likely } else { Certainty::Unsure(None) };
        for catalogue in &catalogues {
            let is_queue = |name: &str| resources.as_ref().is_some_and(|resources| resources.has_queue(name));
            let is_there = |name: &str| {
                is_queue(name) && !catalogue.names.gone.contains_key(name)
                    || catalogue.noun == Noun::Gpu && is_offered(name)
            };
            catalogue.judge(&mut sheet, ties, guess, &|name| Ok(is_there(name)));
        }
        sheets.push(sheet);
    }
    drop(catalogues);
    Judged { sheets, resources, names, site_options }
}

/// Only the kinds that the scheduler has told of. Partitions are always among them.
fn names_in(resources: &Resources) -> Vec<(Noun, BTreeSet<String>)> {
    let mut names =
        vec![(Noun::Partition, resources.partitions.iter().map(|partition| partition.name.clone()).collect())];
    names.extend(resources.qos.as_ref().map(|qos| (Noun::Qos, qos.keys().cloned().collect())));
    if !resources.nodes.is_empty() {
        let gpus = resources.nodes.iter().flat_map(|nodes| nodes.gpus.keys()).filter(|name| !name.is_empty());
        names.push((Noun::Feature, resources.nodes.iter().flat_map(|nodes| nodes.features.clone()).collect()));
        names.push((Noun::Gpu, gpus.cloned().collect()));
    }
    names
}
