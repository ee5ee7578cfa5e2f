//! Which blocks are meant for another cluster than the one that is asked.

use std::collections::HashSet;

use super::login::Login;
use crate::audit::page::{Form, Listing, Page};
use crate::config::{Config, LOCAL};
use crate::scheduler::LoginNode;

pub struct Elsewhere {
    cluster: String,
    /// In lower case, as are the others.
    own_names: Vec<String>,
    other_names: HashSet<String>,
}

fn mentions(title: &str, name: &str) -> bool {
    let words = |text: &str| format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    words(title).contains(&words(name))
}

impl Elsewhere {
    /// Other clusters are those in `runbook.toml`, and those whose tabs stand beside one with just this cluster's name.
    pub fn learn(config: &Config, login: &Login, pages: &[Page]) -> Self {
        let sets = || pages.iter().flat_map(|page| &page.tab_sets);
        let own_names = if sets().next().is_some() { login.names() } else { Vec::new() };
        let beside_ours = sets().filter(|titles| titles.iter().any(|title| own_names.contains(&title.to_lowercase())));
        let titles = beside_ours.flatten().map(String::as_str);
        let other_names = titles
            .chain(config.cluster_names().into_iter().filter(|name| *name != LOCAL))
            .map(str::to_lowercase)
            .collect();
        Self { cluster: login.cluster.name.clone(), own_names, other_names }
    }

    pub fn holds(&self, page: &Page, listing: &Listing) -> bool {
        let is_ours = |title: &String| self.own_names.iter().any(|name| mentions(title, name));
        let in_other_tab = listing.tabs.iter().any(|tab| {
            let (set, title) = (&page.tab_sets[tab.set], &page.tab_sets[tab.set][tab.index]);
            !is_ours(title) && (set.iter().any(is_ours) || self.other_names.iter().any(|name| mentions(title, name)))
        });
        // It is not known which tab holds a sentence.
        let may_be_in_one = listing.form == Form::Inline && page.listings.iter().any(|fenced| self.holds(page, fenced));
        match page.step_of(listing).filter(|step| !step.options.clusters.is_empty()) {
            Some(step) => !step.exists_on(&self.cluster),
            None => in_other_tab || may_be_in_one,
        }
    }
}
