//! The claims of one page, and what became of each. How sure a finding is, is decided here.

use std::collections::BTreeSet;

use super::claim::{Certainty, Claim, Outcome};
use super::fit;
use super::reason::Reason;
use super::ties::PageTies;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Page;
use crate::diagnostic::{Diagnostic, Severity};
use crate::page::MOST_WARNINGS;

pub struct Sheet<'a> {
    pub page: &'a Page,
    pub ties: &'a PageTies<'a>,
    pub found: Vec<Finding>,
    pub claims: Vec<(Claim, Outcome)>,
    /// The keys of the page's claims that held at an earlier audit.
    before: Option<&'a BTreeSet<String>>,
    /// The keys that are false, and never held.
    never_held: BTreeSet<String>,
    /// The findings of each claim that is in doubt, in their order.
    withheld: Vec<Vec<Finding>>,
    /// The cluster refused something that is not reported, since the page may be about another machine.
    pub hides_a_refusal: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(ties: &'a PageTies<'a>, before: Option<&'a BTreeSet<String>>) -> Self {
        let (found, claims, never_held, withheld) = Default::default();
        Self { page: ties.page, ties, found, claims, before, never_held, withheld, hides_a_refusal: false }
    }

    pub fn once_held(&self, claim: &Claim) -> bool {
        self.before.is_some_and(|before| before.contains(&claim.key()))
    }

    pub fn holds(&mut self, claim: Claim) {
        self.claims.push((claim, Outcome::Holds));
    }

    pub fn pass_over(&mut self, claim: Claim, reason: Reason) {
        self.claims.push((claim, Outcome::Unjudged(reason)));
    }

    /// The cluster does not have what the claim names.
    pub fn refute(&mut self, claim: Claim, certainty: Certainty, code: Code, explain: impl FnOnce() -> Diagnostic) {
        let (page, span) = (self.page, claim.span.clone());
        self.refute_with(claim, certainty, || vec![page.finding(code, &span, explain())]);
    }

    pub fn refute_with(&mut self, claim: Claim, certainty: Certainty, findings: impl FnOnce() -> Vec<Finding>) {
        let once_held = self.once_held(&claim);
        if !once_held {
            self.never_held.insert(claim.key());
        }
        let severity = match if let Certainty::Unsure(_) = certainty {
            certainty
        } else {
            certainty.max(self.ties.certainty_of(&claim))
        } {
            _ if once_held => Some(Severity::Error),
            Certainty::Sure => None,
            Certainty::Likely => Some(Severity::Warning),
            Certainty::Unsure(reason) => {
                self.hides_a_refusal |= certainty == Certainty::Sure && reason == Some(Reason::Untied);
                return reason.into_iter().for_each(|reason| self.pass_over(claim.clone(), reason));
            }
        };
        // Finding a place takes a pass over the page, and nobody reads so many.
        let mut found =
            if self.found.len() + self.withheld.len() < 10 * MOST_WARNINGS { findings() } else { Vec::new() };
        for finding in &mut found {
            finding.diagnostic.severity = severity.unwrap_or(finding.diagnostic.severity);
        }
        if !once_held && self.ties.is_in_doubt_at(claim.span.start) {
            self.withheld.push(found);
            return self.claims.push((claim, Outcome::InDoubt));
        }
        self.report(found);
        self.claims.push((claim, Outcome::False(once_held)));
    }

    /// What the cluster refused is reported if the rest of the page fits this cluster. A guess there would be a guess
    /// twice over.
    pub fn settle_doubts(&mut self) {
        let (fits, mut withheld) = (fit::fits(&self.claims), std::mem::take(&mut self.withheld).into_iter());
        for index in 0..self.claims.len() {
            if self.claims[index].1 == Outcome::InDoubt {
                let mut found = withheld.next().unwrap_or_default();
                found.retain(|finding| finding.diagnostic.severity == Severity::Error);
                self.hides_a_refusal |= !fits && !found.is_empty();
                found.retain(|_| fits);
                self.claims[index].1 =
                    if found.is_empty() { Outcome::Unjudged(Reason::Untied) } else { Outcome::False(false) };
                self.report(found);
            }
        }
    }

    fn report(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            let is_same = |other: &Finding| {
                (other.line(), other.path(), &other.diagnostic.message)
                    == (finding.line(), finding.path(), &finding.diagnostic.message)
            };
            match self.found.iter_mut().find(|other| is_same(other)) {
                Some(other) if finding.diagnostic.severity == Severity::Error => {
                    other.diagnostic.severity = Severity::Error
                }
                Some(_) => {}
                None => self.found.push(finding),
            }
        }
    }

    pub fn join(&mut self, other: Self) {
        self.found.extend(other.found);
        self.claims.extend(other.claims);
        self.never_held.extend(other.never_held);
        self.withheld.extend(other.withheld);
        self.hides_a_refusal |= other.hides_a_refusal;
    }

    /// What the next audit knows to have held. A claim is forgotten when the page no longer makes it.
    pub fn remembered(&self) -> BTreeSet<String> {
        let kept = self.claims.iter().filter(|(claim, outcome)| *outcome == Outcome::Holds || self.once_held(claim));
        kept.map(|(claim, _)| claim.key()).filter(|key| !self.never_held.contains(key)).collect()
    }
}
