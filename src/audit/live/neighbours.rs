//! The centre's other clusters, as their own audits saw them.

use super::inventory::{Inventory, Noun};
use crate::config::{Config, LOCAL};
use crate::record::Audits;

#[derive(Default)]
pub struct Neighbours {
    inventories: Vec<Inventory>,
    /// Every other cluster in the settings has an inventory.
    are_all_known: bool,
}

impl Neighbours {
    /// An inventory that cannot be read is reported by its own cluster's audit.
    pub fn of(config: &Config, cluster: &str) -> Self {
        let others = config.settings.cluster.keys().filter(|name| *name != cluster && *name != LOCAL);
        let read = |name: &String| Audits::new(&config.root).read(name, Inventory::FILE_NAME).ok().flatten();
        let inventories = Vec::from_iter(others.clone().filter_map(read));
        Self { are_all_known: inventories.len() == others.count(), inventories }
    }

    /// Whether another cluster has this name. `None` if that is not known.
    pub fn have(&self, noun: Noun, name: &str) -> Option<bool> {
        let is_there = self.inventories.iter().any(|other| other.names.get(&noun).is_some_and(|names| names.has(name)));
        (is_there || self.are_all_known).then_some(is_there)
    }
}
