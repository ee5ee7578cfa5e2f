//! How much an audit could judge, and why not the rest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Page;
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::scheduler::Doubt;
use crate::scheduler::request::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Placeholder,
    OtherCluster,
    OtherScheduler,
    MeantToFail,
    UnseenSetup,
    Account,
    JobStep,
    NoModuleSystem,
    NoScheduler,
    Unavailable,
}

impl Reason {
    fn phrase(self) -> &'static str {
        match self {
            Self::Placeholder => "with a placeholder or variable",
            Self::OtherCluster => "for another cluster",
            Self::OtherScheduler => "for another scheduler",
            Self::MeantToFail => "that may fail on purpose",
            Self::UnseenSetup => "after set-up that cannot be replayed",
            Self::Account => "refused for this account or at this time",
            Self::JobStep => "within a job",
            Self::NoModuleSystem => "for want of a module system",
            Self::NoScheduler => "for want of a scheduler",
            Self::Unavailable => "while the cluster was unavailable",
        }
    }
}

impl From<Doubt> for Reason {
    fn from(doubt: Doubt) -> Self {
        match doubt {
            Doubt::Placeholder => Self::Placeholder,
            Doubt::OtherCluster => Self::OtherCluster,
            Doubt::OtherScheduler => Self::OtherScheduler,
            Doubt::Incomplete => Self::UnseenSetup,
            Doubt::Account => Self::Account,
            Doubt::JobStep => Self::JobStep,
            Doubt::Unavailable => Self::Unavailable,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Unjudged {
    path: String,
    line: usize,
    reason: Reason,
}

/// Of modules, module directories, batch scripts and scheduler commands.
#[derive(Debug, Default)]
pub struct Tally {
    pub judged: usize,
    pub unjudged: Vec<Unjudged>,
    /// What the login node or the scheduler said when it failed.
    pub outage: Option<String>,
    /// The options on the pages that the cluster has, and that the scheduler itself lacks.
    pub site_options: BTreeSet<String>,
}

impl Tally {
    /// There was something to ask, and this machine is no cluster.
    pub fn found_nothing_to_ask(&self) -> bool {
        let is_missing = |entry: &Unjudged| matches!(entry.reason, Reason::NoModuleSystem | Reason::NoScheduler);
        self.judged == 0 && self.unjudged.iter().any(is_missing)
    }

    /// The settings that tell `check` what this audit has learnt, if they do not say so yet.
    pub fn advice(&self, config: &Config, cluster: &str) -> String {
        let declared = &config.settings.audit.options;
        if self.site_options.iter().all(|option| declared.contains(option)) {
            return String::new();
        }
        let all: BTreeSet<&str> = self.site_options.iter().chain(declared).map(String::as_str).collect();
        let list = toml::Value::from(Vec::from_iter(all));
        format!(
            "{cluster} adds options to its scheduler. With this in runbook.toml, `check` knows them too:\n\n\
             [audit]\noptions = {list}\n\n"
        )
    }

    pub fn summary(&self) -> String {
        let mut counts = BTreeMap::<Reason, usize>::new();
        self.unjudged.iter().for_each(|entry| *counts.entry(entry.reason).or_default() += 1);
        let reasons: Vec<String> =
            counts.iter().map(|(reason, count)| format!("{count} {}", reason.phrase())).collect();
        let judged = format!("Judged {} of {} modules and jobs", self.judged, self.judged + self.unjudged.len());
        if reasons.is_empty() { judged } else { format!("{judged}; not {}", reasons.join(", ")) }
    }
}

/// Where the results for one page go.
pub struct Sheet<'a> {
    pub page: &'a Page,
    pub found: Vec<Finding>,
    pub tally: &'a mut Tally,
}

impl Sheet<'_> {
    pub fn report(&mut self, code: Code, word: &Word, diagnostic: Diagnostic) {
        self.found.push(self.page.finding(code, &word.span, diagnostic));
    }

    /// Counts what starts at `word` as judged, unless there is a `doubt`.
    pub fn count(&mut self, word: &Word, doubt: Option<Reason>) {
        match doubt {
            None => self.tally.judged += 1,
            Some(reason) => {
                let place = self.page.source.place(word.span.clone());
                self.tally.unjudged.push(Unjudged { path: place.path, line: place.line, reason });
            }
        }
    }
}
