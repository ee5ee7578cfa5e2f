//! The names that another run would have others for. The page may show any host, but two lines with one host must have
//! one host on the page too, and two with different hosts must have different ones. The same holds for job ids.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::matching::each_has_its_own;
use crate::scheduler::{JobId, expand_hosts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Host,
    Job,
    /// Any word may stand for such a name, each time another.
    Free,
}

#[derive(Clone, Debug, Default)]
pub struct Names(BTreeMap<String, Kind>);

impl Names {
    /// A name that is known already gets the new kind.
    pub fn add(&mut self, kind: Kind, name: &str) {
        if !name.is_empty() {
            self.0.insert(name.to_owned(), kind);
        }
    }

    /// `nodes` is a host list, and its hosts are of the given `kind`.
    pub fn add_job(&mut self, id: &str, nodes: &str, kind: Kind) {
        self.add(Kind::Job, id);
        JobId::new(id).inspect(|id| self.add(Kind::Job, id.number()));
        self.add(kind, nodes);
        expand_hosts(nodes).unwrap_or_default().iter().for_each(|host| self.add(kind, host));
    }

    pub fn in_line<'a>(&'a self, line: &'a str) -> impl Iterator<Item = (Range<usize>, Kind)> + 'a {
        self.0.iter().flat_map(move |(name, kind)| whole_words(line, name).map(move |span| (span, *kind)))
    }
}

/// Finds `word` where it stands as a whole word. A job id also counts after a letter, as in `job.o530035`. A short id
/// counts only if it is alone on its line or follows "job".
fn whole_words<'a>(line: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_number = word.starts_with(|c: char| c.is_ascii_digit());
    let joins = move |c: char| if is_number { c.is_ascii_digit() } else { c.is_alphanumeric() };
    line.match_indices(word).map(|(start, found)| start..start + found.len()).filter(move |span| {
        let (before, after) = (&line[..span.start], &line[span.end..]);
        let is_clear = !is_number
            || word.len() >= 4
            || line.trim() == word
            || before.to_lowercase().trim_end_matches([' ', '=', 'i', 'd']).ends_with("job");
        !before.ends_with(joins) && !after.starts_with(joins) && is_clear
    })
}

/// Where a name stands: the rest of its line, and which of the line's names it is. Lines that differ only in their
/// names are one place, because the tasks of a job print in any order.
type Place = (String, usize);

/// How often each name stands in each place, on the page or in the live output.
#[derive(Default)]
pub struct Uses(BTreeMap<(Kind, String), HashMap<Place, usize>>);

impl Uses {
    /// Notes the `names` of one line. `rest` is the text of the live line without its changing values.
    pub fn note(&mut self, rest: &str, names: impl IntoIterator<Item = (Kind, String)>) {
        for (index, (kind, name)) in names.into_iter().enumerate() {
            // `node1.example.org` is `node1`, and `7.server` is `7`.
            let is_domain = |(_, domain): &(&str, &str)| domain.contains(char::is_alphabetic);
            let short = name.split_once('.').filter(is_domain).map_or(name.as_str(), |(short, _)| short);
            *self.0.entry((kind, short.to_owned())).or_default().entry((rest.to_owned(), index)).or_default() += 1;
        }
    }

    /// Whether each name on the page has a `live` name of its own, which stands in all its places.
    pub fn fit(&self, live: &Self) -> bool {
        let [page, live] = [self, live].map(|uses| Vec::from_iter(&uses.0));
        each_has_its_own(&page, live.len(), &|((kind, _), places), other| {
            let ((live_kind, _), live_places) = live[other];
            kind == live_kind && places.iter().all(|(place, count)| live_places.get(place) >= Some(count))
        })
        .is_some()
    }
}
