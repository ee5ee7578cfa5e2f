//! Which parts of a page speak of the cluster that is asked, and as it is today.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use globset::GlobSet;
use regex::Regex;

use super::claim::{Certainty, Claim};
use super::inventory::{Neighbours, Noun};
use super::reason::Reason;
use super::{fit, mentions};
use crate::audit::page::{Form, Listing, Page, Section};
use crate::audit::sentences::Sentence;
use crate::config::{Config, LOCAL, page_patterns, stated};
use crate::diagnostic::Result;
use crate::guide::Status;
use crate::record::ClaimKind;

/// The names of pages and sections that tell how things were.
static CHRONICLE: LazyLock<Regex> = LazyLock::new(|| {
    let names = "change.?logs?|release.notes|what.?s.?new|wn|news|newsletters?|blog|announcements?|archived|\
                 deprecated|retired|decommissioned|obsolete|resolved.issues";
    Regex::new(&format!(r"(?i)(^|[^a-z])({names})($|[^a-z])")).unwrap()
});

/// A sentence may well name what is gone, to say so.
static PAST: LazyLock<Regex> = LazyLock::new(|| {
    let words = "no longer|no more|anymore|any more|retired|deprecated|discontinued|decommissioned|obsolete|legacy|\
                 previously|former(ly)?|renamed|superseded|migrat[a-z]+|replaces|the old|there is no|\
                 no (`+[^`]+`+,? ((and|or) )?)+(partition|queue|module)s?|\
                 not (yet )?(available|installed|exist)|\
                 (been|was|were|will be) (removed|replaced|moved|merged|deleted|shut|closed|dropped)";
    Regex::new(&format!(r"(?i)(?-u:\b)({})(?-u:\b)", words.replace(' ', r"\s+"))).unwrap()
});

static OTHER_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let places = r"workstations?|laptops?|desktops?|(own|local|personal)\s+(computer|machine)s?|other\s+(sites|clusters|systems|cent(re|er)s)";
    Regex::new(&format!(r"(?i)(?-u:\b)(on|in|at)\s+(\w+\s+){{0,2}}({places})(?-u:\b)")).unwrap()
});

/// A path or a heading with one of these is seldom about the cluster as it is today.
static OTHER_TOPIC: LazyLock<Regex> = LazyLock::new(|| {
    let words = "cloud|virtual.machines?|vms?|kubernetes|laptops?|workstations?|(own|local|personal).(computer|machine|pc)s?|\
                 migrat(e|ing|ion)|transition(ing)?|legacy|old";
    Regex::new(&format!(r"(?i)(^|[^a-z])({words})($|[^a-z])")).unwrap()
});

/// As a page says at its top.
static OF_ANOTHER_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let machine = r"(old|initial|previous|former|legacy|retired|pilot)\W[^.]{0,30}(system|cluster|machine)";
    let page = r"(page|section|guide|document\w*|tutorial)\W[^.]{0,30}(outdated|out.of.date|obsolete|deprecated|archived|no\s+longer)";
    Regex::new(&format!(r"(?i)(?-u:\b)(the\s+{machine}|this\s+{page})")).unwrap()
});

/// As in a list of what was installed when.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?\s+20[0-9]{2}(?-u:\b)").unwrap()
});

static ON: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)(?-u:\b)(?:on|to)\s+((?:the\s+)?\S+)").unwrap());

static EXAMPLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)for\s+(example|instance)|e\.g\.|such\s+as").unwrap());

pub struct Ties {
    cluster: String,
    has_others: bool,
    /// Another cluster has pages of its own, and not all others have been audited.
    has_unknown_machines: bool,
    /// These are words in lower case, with one space between two.
    own_names: HashSet<String>,
    /// It finds the name of this cluster, or of another in the settings.
    any_name: Option<Regex>,
    /// The titles of the tabs that stand beside one with just this cluster's name.
    other_tabs: HashSet<String>,
    /// The `pages` of this cluster, and those of all other machines.
    own_pages: GlobSet,
    other_pages: GlobSet,
    neighbours: Neighbours,
    shared_folders: BTreeSet<String>,
}

/// One page's ties.
pub struct PageTies<'a> {
    ties: &'a Ties,
    pub page: &'a Page,
    /// For each of its sections: whether it is about this cluster, if anything says so, and whether it tells of the past.
    sections: Vec<(Option<bool>, bool)>,
    /// The offset of each sentence that names a cluster, and whether it names this one, and another.
    namings: Vec<(usize, [bool; 2])>,
    /// The partitions that it offers as examples.
    examples: HashSet<&'a str>,
    /// Its front matter or the settings say which clusters it is about.
    is_stated: bool,
}

fn example_partitions<'p>(page: &'p Page, sentence: &Sentence) -> Vec<&'p str> {
    let Some(sign) = EXAMPLE.find(&page.source.text[sentence.span.clone()]) else { return Vec::new() };
    let words = mentions::in_sentence(page, &(sentence.span.start + sign.end()..sentence.span.end));
    words.into_iter().filter(|word| word.noun == Some(Noun::Partition)).map(|word| word.name).collect()
}

fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}

impl Ties {
    /// `own_names` are those by which `cluster` knows itself.
    pub fn learn(config: &Config, cluster: &str, own_names: &[String], pages: &[Page]) -> Result<Self> {
        let own_names: HashSet<String> = own_names.iter().map(|name| words(name)).collect();
        let sets = pages.iter().flat_map(|page| &page.tab_sets);
        let beside_ours = sets.filter(|titles| titles.iter().any(|title| own_names.contains(&words(title))));
        let other_tabs = beside_ours.flatten().map(|title| words(title)).collect();
        let configured = config.cluster_names().into_iter().filter(|name| *name != LOCAL).map(words);
        let mut names = Vec::from_iter(configured.chain(own_names.iter().cloned()).filter(|name| !name.is_empty()));
        // `ruby-gpu` must be found before `ruby`.
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let pattern = format!("(?i){}", names.join("|").replace(' ', "[-_. ]"));
        let (mut own, mut others) = (Vec::new(), Vec::from_iter(&config.settings.audit.elsewhere));
        for (name, settings) in &config.settings.cluster {
            let is_own = name == cluster || own_names.contains(&words(name));
            if is_own { &mut own } else { &mut others }.extend(&settings.pages);
        }
        let mut ties = Self {
            cluster: cluster.to_owned(),
            has_unknown_machines: false,
            has_others: names.iter().any(|name| !own_names.contains(name)),
            any_name: Regex::new(&pattern).ok().filter(|_| !names.is_empty()),
            shared_folders: fit::shared_folders(&config.root, pages, |name| own_names.contains(&words(name))),
            own_names,
            other_tabs,
            neighbours: Neighbours::of(config, cluster),
            own_pages: page_patterns(config, own)?,
            other_pages: page_patterns(config, others)?,
        };
        let is_anothers =
            |path: &String| ties.names_another(path) || ties.has_others && ties.other_pages.is_match(path);
        ties.has_unknown_machines = !ties.neighbours.are_all_known() && config.pages()?.iter().any(is_anothers);
        Ok(ties)
    }

    /// `None` if the text names no cluster. Otherwise, whether this one is among them.
    pub fn names_this(&self, text: &str) -> Option<bool> {
        let [this, other] = self.named_in(text);
        (this || other).then_some(this)
    }

    pub fn names_another(&self, text: &str) -> bool {
        self.named_in(text)[1]
    }

    /// Whether the text names this cluster, and whether it names another.
    fn named_in(&self, text: &str) -> [bool; 2] {
        let mut named = [false; 2];
        for found in self.any_name.iter().flat_map(|name| name.find_iter(text)) {
            let is_in_word = text[..found.start()].ends_with(char::is_alphanumeric)
                || text[found.end()..].starts_with(char::is_alphanumeric);
            named[usize::from(!self.own_names.contains(&words(found.as_str())))] |= !is_in_word;
        }
        named
    }

    /// The front matter comes before the settings. Where both are silent, the page's path may name a cluster.
    pub fn of<'a>(&'a self, page: &'a Page) -> PageTies<'a> {
        let (path, listed) = (&page.source.path, stated(&page.source, &["clusters", "cluster"]));
        let is_this = |name: &String| *name == self.cluster || self.own_names.contains(&words(name));
        let is_stated = match () {
            () if !listed.is_empty() => Some(listed.iter().any(is_this)),
            () if self.own_pages.is_match(path) => Some(true),
            () => self.other_pages.is_match(path).then_some(false),
        };
        let of_path = is_stated.or_else(|| path.rsplit('/').find_map(|part| self.names_this(part)));
        let section = |section: &Section| {
            let titles = || section.headings.iter().rev().filter_map(|line| page.prose.get(*line));
            let titles = || titles().map(|span| &page.source.text[span.clone()]);
            let of_tab = section.tabs.iter().filter_map(|tab| self.of_tab(&page.tab_sets[tab.set], tab.index)).min();
            let is_here = of_tab.or_else(|| titles().find_map(|title| self.names_this(title))).or(of_path);
            (
                is_stated.filter(|is_here| !is_here).or(is_here),
                CHRONICLE.is_match(path) || titles().any(|title| CHRONICLE.is_match(title)),
            )
        };
        // What a tab names ends with the tab.
        let is_in_no_tab = |own: &&Sentence| page.sections[page.sentence_at(own.span.start).0].tabs.is_empty();
        let namings = page
            .sentences()
            .iter()
            .filter(is_in_no_tab)
            .map(|own| (own.span.start, self.named_in(&page.source.text[own.span.clone()])));
        let namings = namings.filter(|(_, named)| named.contains(&true)).collect();
        let examples = page.sentences().iter().flat_map(|sentence| example_partitions(page, sentence)).collect();
        let sections = page.sections.iter().map(section).collect();
        PageTies { ties: self, page, sections, namings, examples, is_stated: is_stated.is_some() }
    }

    fn of_tab(&self, set: &[String], index: usize) -> Option<bool> {
        let is_other = || {
            let title = format!(" {} ", words(&set[index]));
            set.iter().any(|title| self.names_this(title) == Some(true))
                || self.other_tabs.iter().any(|name| title.contains(&format!(" {name} ")))
        };
        self.names_this(&set[index]).or_else(|| is_other().then_some(false))
    }
}

impl PageTies<'_> {
    pub fn cluster_in(&self, text: &str) -> Option<bool> {
        self.ties.names_this(text)
    }

    /// Whether the page, a heading or a tab says that this place is about this cluster.
    pub fn is_tied_at(&self, offset: usize) -> bool {
        self.sections[self.page.sentence_at(offset).0].0 == Some(true)
    }

    /// Whether the site is about several machines, and nothing says that this place is about this one.
    pub fn is_in_doubt_at(&self, offset: usize) -> bool {
        let (Self { ties, page, .. }, block) = (self, self.page.block_at(offset));
        let (section, sentence) =
            block.map_or_else(|| page.sentence_at(offset), |block| (block.section, page.lead_of(block)));
        let is_tied = self.sections[section].0.is_some()
            || ON.captures_iter(sentence).any(|groups| ties.named_in(&groups[1])[0])
            || block.is_some_and(|block| page.step_of(block).is_some());
        let names_only_this = !self.namings.is_empty() && self.namings.iter().all(|(_, [_, other])| !other);
        let is_beside = fit::folders_of(&page.source.path).any(|folder| ties.shared_folders.contains(folder));
        !is_tied && (is_beside || ties.has_unknown_machines && !names_only_this)
    }

    /// Whether the page's path, its opening or a heading above a section speaks of another place or time.
    pub fn has_other_topic(&self, section: usize) -> bool {
        let (page, text) = (self.page, &self.page.source.text);
        let opening = |count| {
            let spans = page.sentences().iter().take(count).map(|sentence| sentence.span.clone());
            spans.take_while(|span| page.sentence_at(span.start).0 <= 1).map(|span| &text[span])
        };
        !self.is_stated
            && (self.titles(section).chain([&*page.source.path]).any(|title| OTHER_TOPIC.is_match(title))
                || opening(5).any(|sentence| OF_ANOTHER_TIME.is_match(sentence))
                || opening(2).any(|sentence| OTHER_PLACE.is_match(sentence) && !self.ties.named_in(sentence)[0]))
    }

    fn titles(&self, section: usize) -> impl Iterator<Item = &str> {
        let spans = self.page.sections[section].headings.iter().filter_map(|line| self.page.prose.get(*line));
        spans.map(|span| &self.page.source.text[span.clone()])
    }

    /// How sure it is that a claim which was not excused is about this cluster. At a centre with several clusters, a
    /// page may be about any of them.
    pub fn certainty_of(&self, claim: &Claim) -> Certainty {
        let (at, elsewhere) = (claim.span.start, Certainty::Unsure(Some(Reason::OtherCluster)));
        let block = self.page.block_at(at);
        let (section, sentence) = block.map_or_else(|| self.page.sentence_at(at), |block| (block.section, ""));
        let is_elsewhere = claim.name.as_ref().and_then(|(noun, name)| self.ties.neighbours.have(*noun, name));
        let is_elsewhere =
            is_elsewhere.or(self.ties.neighbours.have_held(&self.page.source.path, &claim.key()).then_some(true));
        let latest = self.namings[..self.namings.partition_point(|(start, _)| *start <= at)].last();
        let partition = claim.name.as_ref().filter(|(noun, _)| *noun == Noun::Partition).map(|(_, name)| name.as_str());
        let is_example = partition.is_some_and(|name| self.examples.contains(name));
        match latest.or(self.namings.first()).map(|(_, named)| named) {
            _ if block.is_some_and(|block| self.page.step_of(block).is_some()) => Certainty::Sure,
            _ if OTHER_PLACE.is_match(sentence) && !self.ties.named_in(sentence)[0] => elsewhere,
            _ if self.has_other_topic(section) => Certainty::Unsure(Some(Reason::Untied)),
            _ if claim.kind == ClaimKind::Module && DATE.is_match(sentence) => Certainty::Unsure(Some(Reason::History)),
            _ if is_elsewhere == Some(false) && is_example => Certainty::Likely,
            _ if is_elsewhere == Some(false) => Certainty::Sure,
            _ if self.ties.named_in(sentence)[1] => elsewhere,
            // A section for several clusters may go on about one of them.
            Some([false, true]) if self.titles(section).any(|title| self.ties.names_another(title)) => elsewhere,
            _ if self.sections[section].0.is_some() => Certainty::Sure,
            _ if is_elsewhere == Some(true) => elsewhere,
            Some([_, true]) => elsewhere,
            // A page for all clusters takes its examples from any of them.
            _ if partition.is_some() && self.ties.has_others && !self.examples.is_empty() => elsewhere,
            _ => Certainty::Sure,
        }
    }

    /// Why the claims in a block or in inline code are not judged. A step's directive says where it belongs.
    pub fn excuse(&self, listing: &Listing) -> Option<Reason> {
        let start = listing.fence.open.start;
        match self.page.step_of(listing) {
            Some(step) if !step.exists_on(&self.ties.cluster) => Some(Reason::OtherCluster),
            Some(step) if step.options.clusters.is_empty() && self.sections[listing.section].0 == Some(false) => {
                Some(Reason::OtherCluster)
            }
            Some(step) => (step.options.exit != Status::Exactly(0)).then_some(Reason::MeantToFail),
            None if listing.form == Form::Inline => self.excuse_at(start),
            None if self.page.is_skipped(listing) => Some(Reason::Skipped),
            None => self.excuse_in(listing.section, self.page.lead_of(listing), false),
        }
    }

    /// The same for a place in the prose.
    pub fn excuse_at(&self, offset: usize) -> Option<Reason> {
        let (section, sentence) = self.page.sentence_at(offset);
        self.excuse_in(section, sentence, true)
    }

    fn excuse_in(&self, section: usize, sentence: &str, is_prose: bool) -> Option<Reason> {
        if self.sections[section].0 == Some(false) || self.cluster_in(sentence) == Some(false) {
            return Some(Reason::OtherCluster);
        }
        self.is_history(section, if is_prose { sentence } else { "" }).then_some(Reason::History)
    }

    pub fn is_history(&self, section: usize, sentence: &str) -> bool {
        // A row's notes say much, and seldom that the row itself has gone.
        let says_so = |found: regex::Match| {
            !sentence.starts_with('|')
                || ["retired", "decommissioned", "no longer", "removed"]
                    .iter()
                    .any(|word| found.as_str().to_lowercase().contains(word))
        };
        self.sections[section].1 || PAST.find_iter(sentence).any(says_so)
    }
}
