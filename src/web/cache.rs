//! What earlier runs learnt about each link. It holds no time for a link that works, so a quiet night changes nothing.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::follow::Outcome;
use crate::config::Links;
use crate::diagnostic::{Result, Severity};
use crate::record::{AUDIT_FORMAT, Audits, Store};

const FILE: &str = "links.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Known {
    Holds,
    /// The host answers, but not to a program or a stranger.
    Closed,
    Moved(String),
    /// It has failed, but not yet on two nights.
    Failing {
        since: Timestamp,
    },
    Dead {
        since: Timestamp,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cache {
    format: u32,
    /// By URL, without its fragment.
    pub links: BTreeMap<String, Known>,
}

impl Cache {
    /// A damaged file is reported, and everything is asked for again.
    pub fn read(root: &Path, cluster: &str) -> Result<Self> {
        let stored = match Audits::new(root).read(cluster, FILE) {
            Err(damage) if damage.severity == Severity::Warning => {
                damage.help("restore it from git, or run `runbook audit --links` to write it anew").print();
                None
            }
            stored => stored?,
        };
        Ok(stored.unwrap_or(Self { format: AUDIT_FORMAT, links: BTreeMap::new() }))
    }

    pub fn write(&self, root: &Path, cluster: &str) -> Result<()> {
        let _lock = Store::new(root).lock()?;
        Audits::new(root).write(cluster, FILE, self)
    }

    /// A link that did not fail has its own day, chosen by its hash.
    pub(super) fn is_due(&self, url: &str, now: Timestamp, settings: &Links) -> bool {
        let Some(Known::Holds | Known::Closed | Known::Moved(_)) = self.links.get(url) else { return true };
        let [a, b, c, d, ..] = *blake3::hash(url.as_bytes()).as_bytes();
        let day = now.as_second() / 86_400 + i64::from(u32::from_le_bytes([a, b, c, d]));
        day % i64::from(settings.recheck_days.get()) == 0
    }

    pub(super) fn note(&mut self, url: &str, outcome: Outcome, now: Timestamp, settings: &Links) {
        let is_long = |since: Timestamp| now.duration_since(since).as_secs_f64() >= settings.dead_after.0.as_secs_f64();
        let known = match (outcome, self.links.remove(url)) {
            (Outcome::Holds, _) => Known::Holds,
            (Outcome::Closed, _) => Known::Closed,
            (Outcome::Moved(to), _) => Known::Moved(to),
            (Outcome::Fails(reason, _), Some(Known::Failing { since } | Known::Dead { since, .. })) => {
                if is_long(since) { Known::Dead { since, reason } } else { Known::Failing { since } }
            }
            (Outcome::Fails(..), _) => Known::Failing { since: now },
            (Outcome::Unknown, Some(before)) => before,
            (Outcome::Unknown | Outcome::Forbidden, _) => return,
        };
        self.links.insert(url.to_owned(), known);
    }
}

#[cfg(test)]
mod tests {
    use jiff::{SignedDuration, Timestamp};

    use super::{Cache, Known, Outcome};
    use crate::config::Links;
    use crate::web::hosts::Network;

    fn at(hours: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hours)
    }

    #[test]
    fn a_link_is_dead_only_after_failing_on_two_nights_in_a_row() {
        let (mut cache, settings) = (Cache { format: 1, links: [].into() }, Links::default());
        let fails = Outcome::Fails("404".to_owned(), Network::Public);
        for (hours, outcome, known) in [
            (0, fails.clone(), Known::Failing { since: at(0) }),
            (24, Outcome::Holds, Known::Holds),
            (48, fails.clone(), Known::Failing { since: at(48) }),
            (49, fails.clone(), Known::Failing { since: at(48) }),
            (72, Outcome::Unknown, Known::Failing { since: at(48) }),
            (96, fails, Known::Dead { since: at(48), reason: "404".to_owned() }),
        ] {
            cache.note("u", outcome, at(hours), &settings);
            assert_eq!(cache.links["u"], known);
        }
    }

    #[test]
    fn a_link_that_holds_is_due_once_a_week_and_one_that_fails_every_night() {
        let links = [("good".to_owned(), Known::Holds), ("bad".to_owned(), Known::Failing { since: at(0) })].into();
        let cache = Cache { format: 1, links };
        let nights = |url| (0..14).filter(|day| cache.is_due(url, at(24 * day), &Links::default())).count();
        assert_eq!(["good", "bad", "new"].map(nights), [2, 14, 14]);
    }
}
