//! The packages of several clusters as one listing.
//!
//! A cluster whose catalogue is not at hand is *absent*. The page is then all that is known of it, so whatever the page
//! gives to that cluster stays.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::choice::Choice;
use super::field::Field;
use super::listing::{Listing, Subject};
use super::marked::{self, Marked};
use super::pairing::name_column;
use super::value::Value;
use crate::names::natural_order;
use crate::page::{Below, Piece};
use crate::software::{Catalogue, Package};

const FIELDS: [Field; 7] = [
    Field::Versions,
    Field::DefaultVersion,
    Field::Description,
    Field::HomePage,
    Field::LoadFirst,
    Field::Clusters,
    Field::Guides,
];

pub struct Software<'a> {
    /// By the name of the cluster.
    pub catalogues: BTreeMap<&'a str, &'a Catalogue>,
    pub absent: BTreeSet<&'a str>,
    /// For the name of a package, the links to the pages that load it.
    pub guides: &'a dyn Fn(&str) -> Vec<Piece>,
}

/// What a row of the page says.
type Shown = BTreeMap<Field, String>;

impl Software<'_> {
    pub fn listing(&self, below: &Below, choice: &Choice) -> Listing {
        let shown = if self.absent.is_empty() { HashMap::new() } else { shown_rows(below, choice) };
        let known = self.catalogues.values().flat_map(|catalogue| catalogue.keys());
        let mut names = Vec::from_iter(BTreeSet::from_iter(known.chain(shown.keys())));
        names.sort_by_cached_key(|name| natural_order(name));
        let subjects = names.into_iter().filter_map(|name| self.subject(name, shown.get(name)));
        let has_several = self.catalogues.len() + self.absent.len() > 1;
        let fields = FIELDS.into_iter().filter(|field| has_several || *field != Field::Clusters);
        let columns = [(Field::Name, "Package")].into_iter().chain(fields.map(|field| (field, field.heading())));
        Listing { divisions: vec![subjects.collect()], columns: columns.collect(), ..Listing::default() }
    }

    /// `None` if no cluster has it.
    fn subject(&self, name: &str, shown: Option<&Shown>) -> Option<Subject> {
        let cell = |field| shown.and_then(|shown| shown.get(&field)).map(String::as_str);
        let having = self.catalogues.iter().filter_map(|(cluster, catalogue)| Some((*cluster, catalogue.get(name)?)));
        let having = BTreeMap::from_iter(having);
        // With no column of clusters, any absent one may have what the row says.
        let named = cell(Field::Clusters).filter(|names| !names.is_empty()).map(marked::names);
        let is_named = |cluster: &&str| shown.is_some() && named.as_ref().is_none_or(|named| named.contains(cluster));
        let others = BTreeSet::from_iter(self.absent.iter().copied().filter(is_named));
        let clusters = BTreeSet::from_iter(having.keys().chain(&others).copied());
        let leader = *clusters.first()?;
        let marked = |field, of_package: fn(&Package) -> Vec<&str>| {
            let mut items = Marked::read(cell(field).unwrap_or_default(), &others);
            for (cluster, package) in &having {
                of_package(package).into_iter().for_each(|item| items.add(item, cluster));
            }
            items.pieces(Some(&clusters).filter(|_| named.is_some() || others.is_empty()))
        };
        let first = |text: fn(&Package) -> &str| having.values().map(|it| text(it)).find(|text| !text.is_empty());
        let mut values = BTreeMap::from([
            (Field::Versions, marked(Field::Versions, |it| Vec::from_iter(it.versions.iter().map(|it| &*it.name)))),
            (Field::DefaultVersion, marked(Field::DefaultVersion, |package| vec![&package.default])),
            (Field::Description, Vec::from_iter(first(|it| &it.description).map(|text| Piece::Text(text.into())))),
            (Field::HomePage, Vec::from_iter(first(|it| &it.home_page).map(link))),
            (Field::LoadFirst, load_first(&having)),
            (Field::Clusters, vec![Piece::Text(Vec::from_iter(clusters.iter().copied()).join(", "))]),
            (Field::Guides, (self.guides)(name)),
        ]);
        // These are the first cluster's to write, or two clusters would undo each other's words every night.
        for field in [Field::Description, Field::HomePage, Field::LoadFirst] {
            let is_theirs = named.is_some() && others.contains(leader) || values[&field].is_empty();
            if is_theirs && !others.is_empty() && cell(field).is_some_and(|text| !text.is_empty()) {
                values.remove(&field);
            }
        }
        let values = values.into_iter().map(|(field, pieces)| (field, Value::Text(pieces)));
        Some(Subject { name: name.to_owned(), values: values.collect(), ..Subject::default() })
    }
}

/// By the name of the package.
fn shown_rows(below: &Below, choice: &Choice) -> HashMap<String, Shown> {
    let rows = below.table.iter().flat_map(|table| &table.rows);
    let mut rows = rows.map(|row| Vec::from_iter(row.iter().map(|cell| cell.plain())));
    let headings = rows.next().unwrap_or_default();
    let field = |heading: &String| choice.column(heading).unwrap_or_else(|| Field::of_software(heading));
    let (names, fields) = (name_column(&headings, choice), Vec::from_iter(headings.iter().map(field)));
    let shown = |row: Vec<String>| {
        let name = row.get(names?)?.clone();
        Some((name, fields.iter().zip(row).filter_map(|(field, text)| Some(((*field)?, text))).collect()))
    };
    rows.filter_map(shown).collect()
}

fn link(url: &str) -> Piece {
    let host = url.split('/').nth(2).unwrap_or(url);
    Piece::Link { text: host.trim_start_matches("www.").to_owned(), url: url.to_owned() }
}

/// The best way to each version. If they differ, each says which versions and clusters it is for.
fn load_first(having: &BTreeMap<&str, &Package>) -> Vec<Piece> {
    let mut versions = BTreeMap::<_, BTreeMap<_, Vec<&str>>>::new();
    for (cluster, package) in having {
        for version in &package.versions {
            let ways = versions.entry((natural_order(&version.name), &version.name)).or_default();
            ways.entry(version.after.first()).or_default().push(cluster);
        }
    }
    let mut ways: Vec<(&Vec<String>, Vec<String>)> = Vec::new();
    for ((_, version), own) in &versions {
        for (way, clusters) in own.iter().filter_map(|(way, clusters)| Some(((*way)?, clusters))) {
            let label = if own.len() > 1 { format!("{version} ({})", clusters.join(", ")) } else { (*version).clone() };
            match ways.iter_mut().find(|(known, _)| *known == way) {
                Some((_, labels)) => labels.push(label),
                None => ways.push((way, vec![label])),
            }
        }
    }
    let pieces = ways.into_iter().flat_map(|(way, labels)| {
        let is_for_all = labels.iter().eq(versions.keys().map(|(_, version)| *version));
        let which = (!is_for_all).then(|| Piece::Text(format!(" for {}", labels.join(", "))));
        [Piece::Text("; ".to_owned()), Piece::Code(way.join(" "))].into_iter().chain(which)
    });
    pieces.skip(1).collect()
}
