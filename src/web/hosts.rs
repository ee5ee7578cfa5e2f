//! Keeps to each host's pace: one request at a time, a pause between two, and none after it has asked for a rest.

use std::collections::HashMap;
use std::net::ToSocketAddrs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::address::Address;
use super::curl::{self, Method, Reply};
use super::guard::{self, Route};
use crate::config::Links;
use crate::diagnostic::Result;

const LONGEST_REST: Duration = Duration::from_secs(60);
/// After so many requests in a row with no clear reply, a host is left alone for this run.
const MOST_UNCLEAR: usize = 4;

/// A machine may reach its own network and not the internet, or the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Public,
    Private,
}

pub enum Asked {
    Got(Reply, Network),
    /// The guard, or `ignore`, forbids it.
    Forbidden,
    /// The host wants a rest, or the time is up.
    Later,
}

#[derive(Default)]
struct Host {
    route: Option<Route>,
    free_at: Option<Instant>,
    unclear: usize,
    wants_rest: bool,
}

pub struct Hosts<'a> {
    settings: &'a Links,
    started: Instant,
    by_name: Mutex<HashMap<String, Arc<Mutex<Host>>>>,
    reached: [AtomicBool; 2],
}

impl<'a> Hosts<'a> {
    pub fn new(settings: &'a Links) -> Self {
        Self { settings, started: Instant::now(), by_name: Mutex::default(), reached: Default::default() }
    }

    /// Whether any host there has served a page or a redirect. An error may be a proxy's own.
    pub fn has_reached(&self, network: Network) -> bool {
        self.reached[network as usize].load(Ordering::Relaxed)
    }

    pub fn ask(&self, method: Method, address: &Address) -> Result<Asked> {
        if self.settings.ignore.iter().any(|prefix| prefix.fits(&address.url())) {
            return Ok(Asked::Forbidden);
        }
        if self.started.elapsed() > self.settings.max_time.0 {
            return Ok(Asked::Later);
        }
        let name = &address.host;
        let host = self.by_name.lock().unwrap_or_else(PoisonError::into_inner).entry(name.clone()).or_default().clone();
        let mut host = host.lock().unwrap_or_else(PoisonError::into_inner);
        let look_up = || (name.as_str(), 0).to_socket_addrs().into_iter().flatten().map(|found| found.ip()).collect();
        let route = host.route.get_or_insert_with(|| guard::route(name, &self.settings.private_hosts, look_up));
        let (network, at) = match route.clone() {
            Route::Public(at) => (Network::Public, at),
            Route::Private(at) => (Network::Private, at),
            Route::Refused => return Ok(Asked::Forbidden),
        };
        let mut may_retry = true;
        while !host.wants_rest && host.unclear < MOST_UNCLEAR {
            std::thread::sleep(host.free_at.map_or(Duration::ZERO, |at| at.saturating_duration_since(Instant::now())));
            let reply = curl::request(method, address, &at, self.settings.timeout.0)?;
            let pause = if reply == Reply::UnknownHost { Duration::ZERO } else { self.settings.pause.0 };
            host.free_at = Instant::now().checked_add(pause);
            host.unclear = if reply == Reply::Unclear { host.unclear + 1 } else { 0 };
            match reply {
                Reply::Answered { status: 429 | 503, retry_after: Some(rest), .. }
                    if may_retry && rest <= LONGEST_REST =>
                {
                    (may_retry, host.free_at) = (false, Instant::now().checked_add(rest.max(pause)));
                }
                Reply::Answered { status: 429, .. } | Reply::Answered { status: 503, retry_after: Some(_), .. } => {
                    host.wants_rest = true;
                }
                _ => {
                    let is_served = matches!(reply, Reply::Answered { status: ..400, .. });
                    self.reached[network as usize].fetch_or(is_served, Ordering::Relaxed);
                    return Ok(Asked::Got(reply, network));
                }
            }
        }
        Ok(Asked::Later)
    }
}
