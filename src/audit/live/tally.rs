//! How much an audit could judge, and why not the rest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::claim::Outcome;
use super::reason::Reason;
use super::sheet::Sheet;
use crate::config::Config;
use crate::diagnostic::Severity;
use crate::record::{ClaimKind, PageClaims};
use crate::report::count;

#[derive(Debug, Serialize)]
pub struct Unjudged {
    path: String,
    line: usize,
    reason: Reason,
    kind: ClaimKind,
}

#[derive(Debug, Serialize)]
pub struct Review {
    path: String,
    reason: String,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub judged: usize,
    pub judged_by_kind: BTreeMap<ClaimKind, usize>,
    pub unjudged: Vec<Unjudged>,
    /// What the login node or the scheduler said when it failed.
    pub outage: Option<String>,
    /// The options on the pages that the cluster has, and that the scheduler itself lacks.
    pub site_options: BTreeSet<String>,
    /// The pages that seem to be about another machine.
    pub elsewhere: Vec<String>,
    pub review: Vec<Review>,
    /// Each page with errors, and how many it has.
    pub out_of_date: BTreeMap<String, usize>,
}

impl Tally {
    /// Returns whether the cluster has been asked all that it could be asked about this page.
    pub fn add(&mut self, sheet: &Sheet, links: usize) -> bool {
        let (mut unjudged, mut is_complete) = (Vec::new(), true);
        for (claim, outcome) in &sheet.claims {
            match *outcome {
                Outcome::Unjudged(reason) => {
                    is_complete &= reason == Reason::ReadersOwn;
                    unjudged.push((claim.span.clone(), reason, claim.kind));
                }
                _ => self.count(claim.kind, 1),
            }
        }
        self.count(ClaimKind::Link, links);
        unjudged.sort_by_key(|(span, ..)| span.start);
        self.unjudged.extend(unjudged.into_iter().map(|(span, reason, kind)| {
            let place = sheet.page.source.place(span);
            Unjudged { path: place.path, line: place.line, reason, kind }
        }));
        is_complete
    }

    fn count(&mut self, kind: ClaimKind, number: usize) {
        self.judged += number;
        if number > 0 {
            *self.judged_by_kind.entry(kind).or_default() += number;
        }
    }

    pub fn add_results(&mut self, sheet: &Sheet, claims: &PageClaims) {
        let path = &sheet.page.source.path;
        self.review.extend(claims.review.clone().map(|reason| Review { path: path.clone(), reason }));
        let errors = claims.faults.iter().filter(|fault| fault.severity == Severity::Error).count();
        self.out_of_date.extend((errors > 0).then(|| (path.clone(), errors)));
        // Every machine has `ls`, so programs say nothing here.
        let subjects = |wanted: Outcome| {
            let own =
                sheet.claims.iter().filter(|(claim, outcome)| *outcome == wanted && claim.kind != ClaimKind::Program);
            BTreeSet::from_iter(own.map(|(claim, _)| &claim.subject)).len()
        };
        let untied = subjects(Outcome::Unjudged(Reason::Untied));
        let causes = BTreeSet::from_iter(claims.faults.iter().map(|fault| &fault.message)).len() + untied;
        if causes > 1
            && !sheet.ties.is_tied_at(0)
            && subjects(Outcome::False(true)) == 0
            && subjects(Outcome::False(false)) + untied > subjects(Outcome::Holds)
        {
            self.elsewhere.push(path.clone());
        }
    }

    /// There was something to ask, and this machine is no cluster.
    pub fn found_nothing_to_ask(&self) -> bool {
        let is_missing = |entry: &Unjudged| matches!(entry.reason, Reason::NoModuleSystem | Reason::NoScheduler);
        [ClaimKind::Module, ClaimKind::Job].iter().all(|kind| !self.judged_by_kind.contains_key(kind))
            && self.unjudged.iter().any(is_missing)
    }

    /// The settings that this audit proposes.
    pub fn advice(&self, config: &Config, cluster: &str) -> String {
        let (settings, mut advice) = (&config.settings.audit, String::new());
        let setting = |name: &str, found: BTreeSet<&String>, stated: &[String]| {
            let all = BTreeSet::from_iter(found.into_iter().chain(stated).map(String::as_str));
            format!("\n\n[audit]\n{name} = {}\n\n", toml::Value::from(Vec::from_iter(all)))
        };
        if !self.site_options.iter().all(|option| settings.options.contains(option)) {
            advice +=
                &format!("{cluster} adds options to its scheduler. With this in runbook.toml, `check` knows them too:");
            advice += &setting("options", self.site_options.iter().collect(), &settings.options);
        }
        if !self.elsewhere.is_empty() {
            advice += &format!(
                "{cluster} lacks most of what these pages name. If they are about other machines, say so in runbook.toml:"
            );
            advice += &setting("elsewhere", self.elsewhere.iter().collect(), &settings.elsewhere);
        }
        let untied = self.unjudged.iter().filter(|entry| entry.reason == Reason::Untied);
        let untied = BTreeSet::from_iter(untied.map(|entry| entry.path.as_str()));
        if !untied.is_empty() {
            advice += &format!(
                "These pages name things that {cluster} lacks, but may be about other machines. Add those that are about \
                 {cluster} to its `pages` in runbook.toml, and their faults are reported:\n\n[cluster.{cluster}]\npages = {}\n\n",
                toml::Value::from(Vec::from_iter(untied))
            );
        }
        advice
    }

    pub fn summary(&self) -> String {
        let mut text = String::new();
        if !self.out_of_date.is_empty() {
            text += "Out of date:\n";
            text.extend(
                self.out_of_date.iter().map(|(path, errors)| format!("  {path}: {}\n", count(*errors, "error"))),
            );
        }
        if !self.review.is_empty() {
            text += &format!(
                "Due for a review: {}. `runbook status --review` lists them\n",
                count(self.review.len(), "page")
            );
        }
        let mut counts = BTreeMap::<Reason, usize>::new();
        self.unjudged.iter().for_each(|entry| *counts.entry(entry.reason).or_default() += 1);
        let reasons: Vec<String> =
            counts.iter().map(|(reason, count)| format!("{count} {}", reason.phrase())).collect();
        text += &format!("Judged {} of {}", self.judged, count(self.judged + self.unjudged.len(), "claim"));
        if reasons.is_empty() { text } else { format!("{text}; not {}", reasons.join(", ")) }
    }
}
