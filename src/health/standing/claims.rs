//! What an audit proves about a page as it reads today.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Severity, line_ends};
use crate::page::Source;
use crate::record::{Audit, AuditOutage, Audits, ClaimKind, FalseClaim, PageClaims, is_fresh};

/// The text of a false claim that is this long may have been cut, at the end of a character.
const SHORTEST_CUT_TEXT: usize = 397;

/// The audits that count, by the name of their cluster.
#[derive(Default)]
pub struct Audited(Vec<Audit>);

impl Audited {
    /// Also returns a warning for each audit that cannot be used.
    pub fn read(config: &Config) -> (Self, Vec<Diagnostic>) {
        let (mut audits, warnings) = Audits::new(&config.root).all();
        // Someone's own machine has few of the cluster's modules, so its audit would fault the pages that others pass.
        if audits.iter().any(|audit| !config.is_trial(&audit.cluster)) {
            audits.retain(|audit| !config.is_trial(&audit.cluster));
        }
        (Self(audits), warnings)
    }

    pub fn all(&self) -> &[Audit] {
        &self.0
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.iter().any(|audit| audit.pages.contains_key(path))
    }
}

/// Where a page's claims stand on one cluster.
#[derive(Clone, Debug)]
pub struct Claims<'a> {
    pub cluster: &'a str,
    pub stored: &'a PageClaims,
    /// When they were judged.
    pub time: Timestamp,
    pub is_edited: bool,
    /// They were judged before `max_age`, or the page has been edited since.
    pub is_stale: bool,
    /// The cluster has not answered since then.
    pub outage: Option<&'a AuditOutage>,
    /// The errors and warnings whose text is still on the page, each with the line that it has now.
    pub faults: Vec<FalseClaim>,
}

impl<'a> Claims<'a> {
    /// A result from before `oldest` is stale, except that a false claim stands for as long as its line does.
    pub(super) fn of(audit: &'a Audit, source: &Source, digest: &str, oldest: Option<Timestamp>) -> Option<Self> {
        let stored = audit.pages.get(&source.path)?;
        let (time, faults) = (audit.time_of(stored), still_standing(&stored.faults, source));
        // An edit of plain prose keeps the digest, but what stands in place of a false claim has not been judged.
        let is_edited = stored.digest != digest || errors_in(&faults).count() < errors_in(&stored.faults).count();
        Some(Self {
            cluster: &audit.cluster,
            stored,
            time,
            is_edited,
            is_stale: is_edited || !is_fresh(time, oldest),
            outage: audit.outage.as_ref().filter(|outage| time <= outage.latest),
            faults,
        })
    }

    pub fn errors(&self) -> impl Iterator<Item = &FalseClaim> {
        errors_in(&self.faults)
    }

    /// How many claims of each kind hold. Stale results prove none.
    pub fn held(&self) -> BTreeMap<ClaimKind, usize> {
        if self.is_stale { BTreeMap::new() } else { self.stored.held.clone() }
    }

    /// Whether the audit judged anything that readers would have been told of.
    pub fn has_judged(&self) -> bool {
        self.stored.held.values().any(|count| *count > 0) || errors_in(&self.stored.faults).next().is_some()
    }

    /// Such as `3 modules, 2 job requests`.
    pub fn what_holds(&self) -> Option<String> {
        let held = self.stored.held.iter().filter(|(_, count)| **count > 0 && !self.is_stale);
        let counted =
            held.map(|(kind, count)| format!("{count} {}{}", kind.noun(), if *count == 1 { "" } else { "s" }));
        Some(counted.collect::<Vec<_>>().join(", ")).filter(|words| !words.is_empty())
    }
}

fn errors_in(faults: &[FalseClaim]) -> impl Iterator<Item = &FalseClaim> {
    faults.iter().filter(|fault| fault.severity == Severity::Error)
}

/// The numbers of the lines that have the text of `fault`, in the file that holds it.
fn lines_of(fault: &FalseClaim, source: &Source) -> Vec<usize> {
    let file = source.files().find(|file| fault.file.as_ref().is_none_or(|path| *path == file.path));
    let (text, is_cut) = (file.map_or("", Source::own_text), fault.text.len() >= SHORTEST_CUT_TEXT);
    let is_space = |c: char| c.is_whitespace() && !"\r\n".contains(c);
    let is_edge = |next: Option<char>| next.is_none_or(|c| "\r\n".contains(c));
    let is_a_line = |start: &usize| {
        is_edge(text[..*start].chars().rfind(|c| !is_space(*c)))
            && (is_cut || is_edge(text[start + fault.text.len()..].chars().find(|c| !is_space(*c))))
    };
    let starts = text.match_indices(&fault.text).map(|(start, _)| start).filter(is_a_line);
    starts.map(|start| 1 + line_ends(&text[..start])).collect()
}

/// Several lines may have one text. Each fault then takes the nearest that its like have left.
fn still_standing(stored: &[FalseClaim], source: &Source) -> Vec<FalseClaim> {
    let mut standing: Vec<FalseClaim> = Vec::new();
    for fault in stored {
        let is_like = |other: &&FalseClaim| other.message == fault.message && other.file == fault.file;
        let is_free = |line: &usize| standing.iter().filter(is_like).all(|other| other.line != *line);
        let line = lines_of(fault, source).into_iter().filter(is_free).min_by_key(|line| line.abs_diff(fault.line));
        standing.extend(line.map(|line| FalseClaim { line, ..fault.clone() }));
    }
    standing
}
