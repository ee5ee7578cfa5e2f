//! One run: asks for the links that are due, several hosts at a time, and notes the answers.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use rayon::prelude::{ParallelBridge, ParallelIterator};

use super::address::Address;
use super::cache::{Cache, Known};
use super::follow::{Outcome, follow};
use super::hosts::{Hosts, Network};
use crate::config::Links;
use crate::diagnostic::{Diagnostic, Result};

const HOSTS_AT_ONCE: usize = 8;
/// How many hosts whose links held are asked, to learn whether there is a network.
const WITNESSES: usize = 3;

/// Brings `cache` up to date, and returns what is known of each link that can be judged now.
pub fn run<'u>(settings: &Links, cache: &mut Cache, urls: &BTreeSet<&'u str>) -> Result<BTreeMap<&'u str, Known>> {
    let (now, hosts) = (Timestamp::now(), Hosts::new(settings));
    let wanted = urls.iter().filter(|url| !settings.ignore.iter().any(|prefix| prefix.fits(url)));
    let links = wanted.filter_map(|url| Some((*url, Address::parse(url)?)));
    let (mut due, resting): (Vec<_>, Vec<_>) = links.partition(|(url, _)| cache.is_due(url, now, settings));
    // A run may end before all are asked, and a link that was never asked for must get its turn.
    due.sort_by_key(|(url, _)| cache.links.contains_key(*url));
    let mut outcomes = ask(&hosts, &due)?;

    // A failure says something about a link only if other links work from here.
    let is_in_doubt = |outcome: &Outcome| match outcome {
        Outcome::Fails(_, network) => !hosts.has_reached(*network),
        _ => false,
    };
    let is_offline = || !hosts.has_reached(Network::Public) && !hosts.has_reached(Network::Private);
    if is_offline() || outcomes.values().any(is_in_doubt) {
        let mut seen = BTreeSet::new();
        let held = resting.iter().filter(|(url, _)| matches!(cache.links[*url], Known::Holds | Known::Moved(_)));
        let witnesses = held.filter(|(_, address)| seen.insert(&address.host)).take(WITNESSES);
        outcomes.extend(ask(&hosts, &Vec::from_iter(witnesses.cloned()))?);
    }
    if is_offline() {
        return Ok(BTreeMap::new());
    }

    let mut judged: BTreeSet<&str> = resting.iter().map(|(url, _)| *url).collect();
    for (url, outcome) in outcomes {
        if outcome == Outcome::Unknown || is_in_doubt(&outcome) {
            judged.remove(url);
        } else {
            cache.note(url, outcome, now, settings);
            judged.insert(url);
        }
    }
    Ok(judged.into_iter().filter_map(|url| Some((url, cache.links.get(url)?.clone()))).collect())
}

fn ask<'u>(hosts: &Hosts, links: &[(&'u str, Address)]) -> Result<BTreeMap<&'u str, Outcome>> {
    let mut by_host = BTreeMap::<&str, Vec<_>>::new();
    links.iter().for_each(|link| by_host.entry(&link.1.host).or_default().push(link));
    let mut queues = Vec::from_iter(by_host.into_values());
    queues.sort_by_key(|queue| std::cmp::Reverse(queue.len()));
    // These threads only wait, so their number has nothing to do with the cores.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(queues.len().clamp(1, HOSTS_AT_ONCE)).build();
    let pool = pool.map_err(|cause| Diagnostic::error(format!("cannot start the link check: {cause}")))?;
    let outcome = |(url, address): &(&'u str, Address)| Ok((*url, follow(hosts, address)?));
    pool.install(|| queues.into_iter().par_bridge().flat_map_iter(|queue| queue.into_iter().map(outcome)).collect())
}
