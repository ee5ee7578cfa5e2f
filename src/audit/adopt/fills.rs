//! The values that the settings give to placeholders. A block is judged with them, since it runs with them.

use std::collections::BTreeMap;

use super::home;
use crate::audit::page::Listing;
use crate::config::{Cluster, Config, Fill};
use crate::example::Example;
use crate::page::Source;
use crate::placeholder::{filled, places};

pub struct Fills {
    values: BTreeMap<String, String>,
    /// The directory of the cluster's homes, if it has been asked.
    homes: Option<String>,
}

impl Fills {
    /// An empty value is one that the draft has proposed, and that nobody has given yet.
    pub fn on(config: &Config, cluster: &Cluster, homes: Option<String>) -> Self {
        let own = config.settings.cluster.get(&cluster.name).map(|own| &own.fill);
        let value = |(text, fill): (&String, &Fill)| match fill {
            Fill::Text(value) => (text.clone(), value.clone()),
            Fill::Variable { env } => (text.clone(), std::env::var(env).unwrap_or_default()),
        };
        let mut all = BTreeMap::from_iter(config.settings.fill.iter().chain(own.into_iter().flatten()).map(value));
        all.retain(|text, value| !text.is_empty() && !value.is_empty() && !value.contains('\n'));
        Self { values: all, homes }
    }

    pub fn has_value(&self, value: &str) -> bool {
        self.values.values().any(|own| own == value)
    }

    pub fn used_in(&self, text: &str) -> impl Iterator<Item = &String> {
        self.values.keys().filter(|name| places(text, name).next().is_some())
    }

    /// The fills that a new step for this block needs of its own.
    pub fn of_the_home(&self, listing: &Listing) -> Vec<(String, String)> {
        let spelt = self.homes.iter().flat_map(|parent| home::spellings(listing, parent));
        spelt.filter(|text| !self.values.contains_key(text)).map(|text| (text, "$HOME".to_owned())).collect()
    }

    /// A fill neither makes a block one of commands, nor keeps it from being one.
    pub fn apply(&self, source: &Source, listing: &mut Listing, own: &[(String, String)]) {
        let text = listing.fence.text();
        if own.is_empty() && self.used_in(&text).next().is_none() {
            return;
        }
        let (mut fence, text) = (
            listing.fence.clone(),
            filled(&text, self.values.iter().chain(own.iter().map(|(text, value)| (text, value)))),
        );
        fence.lines.iter_mut().zip(text.split('\n')).for_each(|(line, text)| line.text = text.to_owned());
        let example = Example::read(source, &fence);
        if example.is_shell() == listing.example.is_shell() {
            (listing.fence, listing.example) = (fence, example);
        }
    }
}
