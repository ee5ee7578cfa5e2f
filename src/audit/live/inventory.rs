//! What a cluster has, as its latest audit saw it. Tonight's against last night's gives the names that have gone.
//!
//! It is stored beside the audit's results. Fields may be added.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::config::{Config, LOCAL};
use crate::record::Audits;
use crate::scheduler::Resources;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inventory {
    pub format: u32,
    pub names: BTreeMap<Noun, Names>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    /// The mount points that hold its modules, and the paths that pages name.
    pub mounts: BTreeSet<String>,
    /// For each page, its claims that have held here. One that then fails is no guess.
    pub held: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Noun {
    Module,
    Partition,
    Qos,
    Feature,
    Gpu,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Names {
    pub now: BTreeSet<String>,
    /// Each with the day on which it was first missed. A module that has lost all its versions is here by its name too.
    pub gone: BTreeMap<String, Date>,
}

impl Inventory {
    pub const FILE_NAME: &str = "inventory.json";

    /// A page that is new may be one that has been renamed, so it knows what held on the pages that have gone.
    pub fn follow_renames(&mut self, pages: &[String], exists: impl Fn(&str) -> bool) {
        let left = self.held.iter().filter(|(path, _)| !exists(path)).flat_map(|(_, keys)| keys.iter().cloned());
        let left = BTreeSet::from_iter(left);
        for path in pages.iter().filter(|_| !left.is_empty()) {
            self.held.entry(path.clone()).or_insert_with(|| left.clone());
        }
    }

    /// The names of one kind, if the cluster has these `now`.
    pub fn updated(&self, noun: Noun, now: BTreeSet<String>) -> Names {
        let before = self.names.get(&noun).cloned().unwrap_or_default();
        let (mut names, today) =
            (Names { now, gone: BTreeMap::new() }, jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date());
        let families = before.now.iter().filter_map(|name| Some(name.rsplit_once('/')?.0));
        let missed = before.now.iter().map(String::as_str).chain(families).map(|name| (name.to_owned(), today));
        names.gone = missed.chain(before.gone).filter(|(name, _)| !names.has(name)).collect();
        names
    }
}

impl Names {
    /// `gcc` and `gcc/12` are both there if `gcc/12.2` is.
    pub fn has(&self, name: &str) -> bool {
        let longer = self.now.range::<str, _>((std::ops::Bound::Included(name), std::ops::Bound::Unbounded));
        longer.take_while(|known| known.starts_with(name)).any(|known| picks(name, known))
    }
}

/// Whether loading `module` could pick the module `known`.
pub fn picks(module: &str, known: &str) -> bool {
    let ends: &[char] = if module.contains('/') { &['/', '.', '-'] } else { &['/'] };
    known.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with(ends))
}

/// The centre's other clusters, as their own audits saw them.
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

    pub fn are_all_known(&self) -> bool {
        self.are_all_known
    }

    /// Whether a page's claim has held on another cluster.
    pub fn have_held(&self, page: &str, key: &str) -> bool {
        self.inventories.iter().any(|other| other.held.get(page).is_some_and(|keys| keys.contains(key)))
    }

    /// Whether another cluster has this name. `None` if that is not known.
    pub fn have(&self, noun: Noun, name: &str) -> Option<bool> {
        let is_there = self.inventories.iter().any(|other| other.names.get(&noun).is_some_and(|names| names.has(name)));
        (is_there || self.are_all_known).then_some(is_there)
    }
}
