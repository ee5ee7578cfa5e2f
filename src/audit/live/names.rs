//! The claim that a module, a partition or the like which a sentence or a table names is there. And the names that
//! have gone, wherever they stand.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::inventory::{Names, Noun};
use super::mentions::{self, Mention, is_distinctive};
use super::modules::unknown_module;
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use crate::audit::code::Code;
use crate::audit::page::{Form, Page};
use crate::diagnostic::{Diagnostic, nearest};
use crate::example::module_command::{name_and_version, swapped_out, unversioned};
use crate::page::{Cell, Table};
use crate::placeholder::{is_in_capitals, looks_made_up};
use crate::record::ClaimKind;

/// The names of one kind that a cluster has and had.
pub struct Catalogue<'a> {
    pub noun: Noun,
    cluster: &'a str,
    pub names: &'a Names,
    /// Those that a message may offer.
    offered: Vec<String>,
    /// The names that have gone, by their spelling in lower case.
    gone: HashMap<String, &'a str>,
}

/// Says whether a name that the catalogue lacks is there all the same.
pub type Confirm<'c> = &'c dyn Fn(&str) -> Result<bool, Reason>;

impl<'a> Catalogue<'a> {
    pub fn new(noun: Noun, cluster: &'a str, names: &'a Names, offered: Vec<String>) -> Self {
        let gone = names.gone.keys().map(|name| (name.to_lowercase(), name.as_str())).collect();
        Self { noun, cluster, names, offered, gone }
    }

    pub fn code(&self) -> Code {
        match self.noun {
            Noun::Module => Code::UnknownModule,
            Noun::Partition => Code::UnknownPartition,
            Noun::Qos => Code::UnknownQos,
            Noun::Feature => Code::UnknownConstraint,
            Noun::Gpu => Code::UnavailableGpus,
        }
    }

    /// What a block's finding for the same name says, so that both have one cause.
    pub fn missing(&self, name: &str) -> Diagnostic {
        let noun = match self.noun {
            Noun::Module => return unknown_module(self.cluster, name, &self.offered),
            Noun::Partition => "partition",
            Noun::Qos => "QOS",
            Noun::Feature => "feature",
            Noun::Gpu => "GPU type",
        };
        let error = Diagnostic::error(format!("{noun} `{name}` does not exist on {}", self.cluster));
        error.suggest(name, self.offered.iter().map(String::as_str))
    }

    /// It leaves alone what an earlier claim on the sheet covers. `guess` is the most that a name which is simply
    /// unknown can get.
    pub fn judge(&self, sheet: &mut Sheet, ties: &PageTies, guess: Certainty, confirm: Confirm) {
        let page = sheet.page;
        let mut taken: HashSet<usize> = sheet.claims.iter().map(|(claim, _)| claim.span.start).collect();
        let (mut told, mut in_blocks) = (HashSet::new(), HashSet::new());
        let in_prose = page.sentences().iter().flat_map(|sentence| mentions::in_sentence(page, &sentence.span));
        for (word, excuse) in self.in_tables(page, ties).into_iter().chain(in_prose.map(|word| (word, None))) {
            let Some((name, certainty)) = self.reading(&word, guess) else { continue };
            // A plain word is told of once for a page.
            let is_plain = word.noun.is_none() && !word.is_code && !name.contains('/');
            if !taken.insert(word.span.start) || is_plain && told.contains(name) {
                continue;
            }
            let excuse = excuse.or_else(|| ties.excuse_at(word.span.start));
            told.extend(excuse.is_none().then_some(name));
            self.decide(sheet, Claim::of_name(self.noun, &word.span, name), name, certainty, excuse, confirm);
        }
        if self.noun == Noun::Module {
            self.judge_families(sheet, ties, confirm);
        }
        let blocks = page.listings.iter().chain(&page.snippets).filter(|listing| listing.form != Form::Inline);
        for listing in blocks.filter(|listing| !self.gone.is_empty() && ties.excuse(listing).is_none()) {
            for line in &listing.fence.lines {
                let is_told = sheet
                    .claims
                    .iter()
                    .any(|(claim, _)| line.span.contains(&claim.span.start) && claim.kind != ClaimKind::Program);
                let words = mentions::words(page, &line.span);
                let is_option = |word: &Mention| {
                    ["-p ", "--partition=", "-q ", "--qos="]
                        .iter()
                        .any(|name| page.source.text[..word.span.start].ends_with(name))
                };
                let named = words
                    .iter()
                    .filter(|word| is_distinctive(word.name) || self.noun != Noun::Module && is_option(word));
                for word in named.filter(|word| !is_told && self.names.gone.contains_key(word.name)) {
                    if in_blocks.insert(word.name) || is_option(word) {
                        self.decide(
                            sheet,
                            Claim::of_name(self.noun, &word.span, word.name),
                            word.name,
                            Certainty::Likely,
                            None,
                            confirm,
                        );
                    }
                }
            }
        }
    }

    /// `module load gcc/<version>` and `module spider gcc` say only that there is some `gcc`. The old half of a swap is
    /// never loaded here, so it too is only looked for.
    fn judge_families(&self, sheet: &mut Sheet, ties: &PageTies, confirm: Confirm) {
        for listing in sheet.page.all_code() {
            let calls = || listing.example.calls.iter().filter(|call| !call.may_fail);
            let families =
                calls().flat_map(unversioned).map(|word| (word, word.text.split('/').next().unwrap_or_default()));
            for (word, name) in families.chain(calls().filter_map(swapped_out).map(|word| (word, word.text.as_str()))) {
                let is_gone = self.names.gone.contains_key(name);
                let certainty = if is_gone { Certainty::Sure } else { Certainty::Unsure(None) };
                let claim = Claim::of_name(Noun::Module, &word.span, name);
                self.decide(sheet, claim, name, certainty, ties.excuse(listing), confirm);
            }
        }
    }

    /// The name that a word stands for, and how sure that is. `None` if it is nothing of this kind.
    fn reading<'w>(&'w self, word: &Mention<'w>, guess: Certainty) -> Option<(&'w str, Certainty)> {
        let (name, is_module) = (word.name, self.noun == Noun::Module);
        if !name.starts_with(char::is_alphanumeric) || word.noun.is_some_and(|noun| noun != self.noun) {
            return None;
        }
        let has_version =
            is_module && name_and_version(name).1.is_some_and(|end| end.contains(|c: char| c.is_ascii_digit()));
        if word.noun.is_some() || has_version {
            let is_misspelt = || nearest(name, self.offered.iter().map(String::as_str)).is_some();
            let is_name = || word.is_code && !is_in_capitals(name) && (!word.is_adjective || is_misspelt());
            let is_likely = has_version || matches!(self.noun, Noun::Partition | Noun::Qos) && is_name();
            return Some(match () {
                () if self.names.gone.contains_key(name) => (name, Certainty::Sure),
                () if word.noun.is_some() && is_likely && !looks_made_up(name) => (name, guess),
                () if self.names.has(name) || has_version => (name, Certainty::Unsure(None)),
                () => self.gone_as(word).map_or((name, Certainty::Unsure(None)), |gone| (gone, Certainty::Likely)),
            });
        }
        // `short` and `debug` are English too.
        let is_name = word.is_code || is_distinctive(name) || name.contains('-') || is_module && name.len() > 2;
        self.gone_as(word).filter(|_| is_name).map(|gone| (gone, Certainty::Likely))
    }

    /// Prose writes `gromacs/2023` as "GROMACS 2023".
    fn gone_as(&self, word: &Mention) -> Option<&'a str> {
        if self.gone.is_empty() {
            return None;
        }
        let name = word.name.to_lowercase();
        let with_version = word.version.and_then(|version| self.gone.get(&format!("{name}/{version}")));
        with_version.or(self.gone.get(&name)).copied()
    }

    fn decide(
        &self,
        sheet: &mut Sheet,
        claim: Claim,
        name: &str,
        certainty: Certainty,
        excuse: Option<Reason>,
        confirm: Confirm,
    ) {
        let is_there = self.names.has(name) || self.noun == Noun::Qos && self.names.has(&name.to_lowercase());
        let is_claim = is_there || certainty != Certainty::Unsure(None) || sheet.once_held(&claim);
        match excuse.map_or_else(|| if is_there || !is_claim { Ok(is_there) } else { confirm(name) }, Err) {
            _ if !is_claim => {}
            Ok(true) => sheet.holds(claim),
            Ok(false) => {
                sheet.refute(claim, certainty, self.code(), || self.missing(name));
            }
            Err(reason) => sheet.pass_over(claim, reason),
        }
    }

    /// The names in the columns that are headed by this noun. Those of partitions are read with their figures.
    fn in_tables<'p>(&self, page: &'p Page, ties: &PageTies) -> Vec<(Mention<'p>, Option<Reason>)> {
        static MODULES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)(^|[ _])module(file)?s?($|[ _]name| to load| \(|\()").unwrap());
        static QOS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)^qos( name)?$").unwrap());
        let heading: &Regex = match self.noun {
            Noun::Module => &MODULES,
            Noun::Qos => &QOS,
            _ => return Vec::new(),
        };
        let mut found = Vec::new();
        for table in &page.tables {
            let Some((head, rows)) = table.rows.split_first() else { continue };
            for column in (0..head.len()).filter(|column| heading.is_match(&head[*column].plain())) {
                for row in rows.iter().filter(|row| row.len() == head.len()) {
                    let excuse = (!is_for_this_cluster(ties, table, row, column)).then_some(Reason::OtherCluster);
                    let words = mentions::words(page, &row[column].span);
                    let is_alone = words.len() == 1;
                    let names = words.into_iter().filter(|word| is_alone || word.is_code || word.name.contains('/'));
                    found.extend(names.map(|word| (Mention { noun: Some(self.noun), ..word }, excuse)));
                }
            }
        }
        found
    }
}

/// A table may have a column for each cluster, with a mark in the rows that apply there.
fn is_for_this_cluster(ties: &PageTies, table: &Table, row: &[Cell], column: usize) -> bool {
    let named: Vec<Option<bool>> = table.rows[0].iter().map(|cell| ties.cluster_in(&cell.plain())).collect();
    let is_marked =
        |cell: &Cell| !["", "-", "–", "no", "n/a", "✗", "❌"].contains(&cell.plain().to_lowercase().as_str());
    named[column].unwrap_or_else(|| {
        named.iter().all(Option::is_none)
            || named.iter().zip(row).any(|(name, cell)| *name == Some(true) && is_marked(cell))
    })
}
