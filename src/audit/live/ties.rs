//! Which parts of a page speak of the cluster that is asked, and as it is today.

use std::collections::HashSet;
use std::sync::LazyLock;

use globset::GlobSet;
use regex::Regex;

use super::login::Login;
use super::reason::Reason;
use crate::audit::page::{Form, Listing, Page, Section};
use crate::config::{Config, LOCAL, page_patterns, stated};
use crate::diagnostic::Result;
use crate::guide::Status;
use crate::scheduler::LoginNode;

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
                 not (yet )?(available|installed|exist)|\
                 (been|was|were|will be) (removed|replaced|moved|merged|deleted|shut|closed|dropped)";
    Regex::new(&format!(r"(?i)(?-u:\b)({})(?-u:\b)", words.replace(' ', r"\s+"))).unwrap()
});

pub struct Ties {
    cluster: String,
    /// These are words in lower case, with one space between two.
    own_names: HashSet<String>,
    /// It finds the name of this cluster, or of another in the settings.
    any_name: Option<Regex>,
    /// The titles of the tabs that stand beside one with just this cluster's name.
    other_tabs: HashSet<String>,
    /// The `pages` of this cluster, and those of all other machines.
    own_pages: GlobSet,
    other_pages: GlobSet,
}

/// One page's ties.
pub struct PageTies<'a> {
    ties: &'a Ties,
    page: &'a Page,
    /// For each of its sections, whether it is about this cluster, and whether it tells of the past.
    sections: Vec<(bool, bool)>,
}

fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}

impl Ties {
    pub fn learn(config: &Config, login: &Login, pages: &[Page]) -> Result<Self> {
        let own_names: HashSet<String> = login.names().iter().map(|name| words(name)).collect();
        let sets = pages.iter().flat_map(|page| &page.tab_sets);
        let beside_ours = sets.filter(|titles| titles.iter().any(|title| own_names.contains(&words(title))));
        let other_tabs = beside_ours.flatten().map(|title| words(title)).collect();
        let configured = config.cluster_names().into_iter().filter(|name| *name != LOCAL).map(words);
        let mut names = Vec::from_iter(configured.chain(own_names.iter().cloned()).filter(|name| !name.is_empty()));
        // `ruby-gpu` must be found before `ruby`.
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let pattern = format!(r"(?i)(?:\b|_)({})(?:\b|_)", names.join("|").replace(' ', r"[\W_]"));
        let (mut own, mut others) = (Vec::new(), Vec::from_iter(&config.settings.audit.elsewhere));
        for (name, cluster) in &config.settings.cluster {
            let is_own = *name == login.cluster.name || own_names.contains(&words(name));
            if is_own { &mut own } else { &mut others }.extend(&cluster.pages);
        }
        Ok(Self {
            cluster: login.cluster.name.clone(),
            any_name: Regex::new(&pattern).ok().filter(|_| !names.is_empty()),
            own_names,
            other_tabs,
            own_pages: page_patterns(config, own)?,
            other_pages: page_patterns(config, others)?,
        })
    }

    /// `None` if the text names no cluster. Otherwise, whether this one is among them.
    pub fn names_this(&self, text: &str) -> Option<bool> {
        let named = self.any_name.as_ref()?.captures_iter(text);
        named.map(|found| self.own_names.contains(&words(&found[1]))).max()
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
                is_stated != Some(false) && is_here != Some(false),
                CHRONICLE.is_match(path) || titles().any(|title| CHRONICLE.is_match(title)),
            )
        };
        PageTies { ties: self, page, sections: page.sections.iter().map(section).collect() }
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

    /// Why the claims in a block or in inline code are not judged. A step's directive says where it belongs.
    pub fn excuse(&self, listing: &Listing) -> Option<Reason> {
        let start = listing.fence.open.start;
        match self.page.step_of(listing) {
            Some(step) if !step.exists_on(&self.ties.cluster) => Some(Reason::OtherCluster),
            Some(step) if step.options.clusters.is_empty() && !self.sections[listing.section].0 => {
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
        if !self.sections[section].0 || self.cluster_in(sentence) == Some(false) {
            return Some(Reason::OtherCluster);
        }
        self.is_history(section, if is_prose { sentence } else { "" }).then_some(Reason::History)
    }

    pub fn is_history(&self, section: usize, sentence: &str) -> bool {
        self.sections[section].1 || PAST.is_match(sentence)
    }
}
