//! Follows one link through its redirects, and says what its end means.

use super::address::Address;
use super::curl::{Method, Reply};
use super::hosts::{Asked, Hosts, Network};
use crate::diagnostic::Result;

const MOST_REDIRECTS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Holds,
    Moved(String),
    Fails(String, Network),
    /// The host answers, but not to a program or a stranger.
    Closed,
    /// It may not be asked for.
    Forbidden,
    /// Nothing was learnt this time.
    Unknown,
}

pub fn follow(hosts: &Hosts, start: &Address) -> Result<Outcome> {
    let (mut here, mut moved_to, mut is_permanent) = (start.clone(), start.clone(), true);
    for _ in 0..=MOST_REDIRECTS {
        // Many servers answer HEAD wrongly, so only its good news is believed.
        let asked = match hosts.ask(Method::Head, &here)? {
            Asked::Got(Reply::Answered { status: 400.., .. } | Reply::Unclear, _) => hosts.ask(Method::Get, &here)?,
            asked => asked,
        };
        let (status, location, network) = match asked {
            Asked::Got(Reply::Answered { status, location, .. }, network) => (status, location, network),
            Asked::Got(Reply::UnknownHost, network) => {
                return Ok(Outcome::Fails(format!("there is no host {}", here.host), network));
            }
            Asked::Got(Reply::NoConnection, network) => {
                return Ok(Outcome::Fails(format!("{} takes no connection", here.host), network));
            }
            Asked::Got(Reply::Unclear, _) | Asked::Later => return Ok(Outcome::Unknown),
            Asked::Forbidden => return Ok(Outcome::Forbidden),
        };
        match status {
            200..=299 if is_worth_writing(start, &moved_to) => return Ok(Outcome::Moved(moved_to.url())),
            200..=299 => return Ok(Outcome::Holds),
            301 | 302 | 303 | 307 | 308 => {
                let Some(next) = Address::parse(&location) else { return Ok(Outcome::Forbidden) };
                is_permanent &= matches!(status, 301 | 308);
                if is_permanent {
                    moved_to = next.clone();
                }
                here = next;
            }
            404 | 410 | 500 | 502 | 504 => return Ok(Outcome::Fails(format!("the server answers {status}"), network)),
            _ => return Ok(Outcome::Closed),
        }
    }
    // Sites that want a cookie send a program round in circles.
    Ok(Outcome::Closed)
}

/// A final `/` is not worth an edit, and a query that the server adds belongs to one visit.
fn is_worth_writing(old: &Address, new: &Address) -> bool {
    let query = |address: &Address| address.path.split_once('?').map(|(_, query)| query.to_owned());
    old.url().trim_end_matches('/') != new.url().trim_end_matches('/') && (query(new).is_none() || query(old).is_some())
}
