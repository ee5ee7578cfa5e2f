//! A list of versions in which one that only some clusters have is marked with their names: `9 (owens), 12`.

use std::collections::{BTreeMap, BTreeSet};

use crate::names::natural_order;
use crate::page::Piece;

/// The clusters of each version, in natural order.
pub struct Marked<'a>(BTreeMap<(Vec<u8>, &'a str), BTreeSet<&'a str>>);

/// The names in a list such as `owens, ruby`.
pub fn names(list: &str) -> BTreeSet<&str> {
    list.split([',', ' ']).filter(|name| !name.is_empty()).collect()
}

impl<'a> Marked<'a> {
    /// What `cell` says of these `clusters`. A version with no mark is on all of them.
    pub fn read(cell: &'a str, clusters: &BTreeSet<&'a str>) -> Self {
        let mut marked = Self(BTreeMap::new());
        for part in cell.split(')') {
            let (versions, mark) = part.split_once('(').map_or((part, None), |(list, mark)| (list, Some(names(mark))));
            let mut versions = versions.split([',', ' ']).filter(|version| !version.is_empty()).peekable();
            while let Some(version) = versions.next() {
                let mark = mark.as_ref().filter(|_| versions.peek().is_none());
                let having = clusters.iter().filter(|cluster| mark.is_none_or(|mark| mark.contains(*cluster)));
                having.for_each(|cluster| marked.add(version, cluster));
            }
        }
        marked
    }

    pub fn add(&mut self, version: &'a str, cluster: &'a str) {
        if !version.is_empty() {
            self.0.entry((natural_order(version), version)).or_default().insert(cluster);
        }
    }

    /// Nothing is marked unless `all` the clusters of the row are known.
    pub fn pieces(&self, all: Option<&BTreeSet<&str>>) -> Vec<Piece> {
        let pieces = self.0.iter().flat_map(|((_, version), clusters)| {
            let mark = || Piece::Text(format!(" ({})", Vec::from_iter(clusters.iter().copied()).join(", ")));
            let mark = all.is_some_and(|all| all != clusters).then(mark);
            [Piece::Text(", ".to_owned()), Piece::Code((*version).to_owned())].into_iter().chain(mark)
        });
        pieces.skip(1).collect()
    }
}
