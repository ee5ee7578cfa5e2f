//! Stores what an audit found, and what the cluster has.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::inventory::Inventory;
use crate::audit::code::Code;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::record::{AUDIT_FORMAT, Audit, AuditOutage, Audits, ClaimChange, FalseClaim, PageClaims, Store};

/// Enough for the feed, even after a night in which a whole software stack went.
const CHANGES_KEPT: usize = 1000;

/// One audit, before it is joined with the earlier ones.
pub struct Results {
    pub cluster: String,
    pub time: Timestamp,
    pub outage: Option<String>,
    /// Each page that was read. `since` is the time of this audit.
    pub pages: BTreeMap<String, PageClaims>,
    /// For each page, the lines that the cluster could not judge just now. An error on one of them stands.
    pub undecided: BTreeMap<String, BTreeSet<String>>,
    pub is_whole_site: bool,
    /// Whether links were asked for. If not, what is known of them stays.
    pub has_links: bool,
    /// `held` has only the pages that were read.
    pub inventory: Inventory,
}

/// A damaged file counts as none, with a warning.
pub fn read<T: serde::de::DeserializeOwned>(config: &Config, cluster: &str, name: &str) -> Result<Option<T>> {
    match Audits::new(&config.root).read(cluster, name) {
        Err(warning) if warning.severity == Severity::Warning => {
            Diagnostic { help: Some("this audit writes it anew".to_owned()), ..warning }.print();
            Ok(None)
        }
        read => read,
    }
}

impl Results {
    pub fn keep(mut self, config: &Config) -> Result<()> {
        let (_lock, audits) = (Store::new(&config.root).lock()?, Audits::new(&config.root));
        let before: Audit = read(config, &self.cluster, Audits::CLAIMS)?.unwrap_or_default();
        if let Some(reason) = self.outage {
            let (since, runs) = before.outage.as_ref().map_or((self.time, 1), |outage| (outage.since, outage.runs + 1));
            let outage = Some(AuditOutage { since, latest: self.time, runs, reason });
            let audit = Audit { format: AUDIT_FORMAT, cluster: self.cluster.clone(), outage, ..before };
            return audits.write(&self.cluster, Audits::CLAIMS, &audit);
        }
        let earlier = audits.read::<Inventory>(&self.cluster, Inventory::FILE_NAME).ok().flatten().unwrap_or_default();
        let stays = |path: &String| !self.is_whole_site && !self.pages.contains_key(path);
        self.inventory.held.extend(earlier.held.into_iter().filter(|(path, _)| stays(path)));
        self.inventory.held.retain(|_, keys| !keys.is_empty());
        audits.write(&self.cluster, Inventory::FILE_NAME, &self.inventory)?;
        let cluster = self.cluster.clone();
        audits.write(&cluster, Audits::CLAIMS, &self.after(before))
    }

    fn after(mut self, mut before: Audit) -> Audit {
        let is_first = before.pages.is_empty();
        let time = if self.is_whole_site || is_first { self.time } else { before.time };
        let mut changes = std::mem::take(&mut before.changes);
        for (path, page) in &mut self.pages {
            let old = before.pages.remove(path).unwrap_or_default();
            if !self.has_links {
                let is_of_link = |code: &str| [Code::DeadLink, Code::MovedLink].iter().any(|own| own.name() == code);
                page.faults.extend(old.faults.iter().filter(|fault| is_of_link(&fault.code)).cloned());
            }
            let stands = |fault: &&FalseClaim| {
                fault.severity == Severity::Error
                    && self.undecided.get(path).is_some_and(|lines| lines.contains(&fault.text))
                    && page.faults.iter().all(|new| new.text != fault.text)
            };
            let standing = Vec::from_iter(old.faults.iter().filter(stands).cloned());
            page.faults.extend(standing);
            for fault in &mut page.faults {
                let same = old.faults.iter().find(|old| old.message == fault.message && old.severity == fault.severity);
                fault.since = same.map_or(fault.since, |old| old.since);
            }
            let (then, now) = (errors(&old), errors(page));
            let change = |message: &&str, mended| ClaimChange {
                time: self.time,
                page: path.clone(),
                message: (*message).to_owned(),
                mended,
            };
            changes.extend(now.difference(&then).map(|message| change(message, false)));
            changes.extend(then.difference(&now).map(|message| change(message, true)));
            page.time = (time != self.time).then_some(self.time);
        }
        changes.drain(..changes.len().saturating_sub(CHANGES_KEPT));
        self.pages.retain(|_, page| {
            !page.held.is_empty() || page.checked_blocks > 0 || !page.faults.is_empty() || page.review.is_some()
        });
        self.pages.extend(before.pages.into_iter().filter(|_| !self.is_whole_site));
        Audit { format: AUDIT_FORMAT, cluster: self.cluster, time, outage: None, pages: self.pages, changes }
    }
}

fn errors(page: &PageClaims) -> BTreeSet<&str> {
    page.faults.iter().filter(|fault| fault.severity == Severity::Error).map(|fault| fault.message.as_str()).collect()
}
