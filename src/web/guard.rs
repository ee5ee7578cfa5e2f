//! Decides which hosts may be asked. Anyone who can edit a page can write a link, and the check runs inside the
//! centre's network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::config::HostPattern;
use crate::names::is_in;

/// Top-level domains that have a meaning only inside one network.
const LOCAL_DOMAINS: &str = "localhost localdomain local internal intranet lan home corp private arpa";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// The request must go to these addresses, whatever a second look-up would say. With none, the name is unknown.
    Public(Vec<IpAddr>),
    /// Likewise, for a host inside the network that the settings allow.
    Private(Vec<IpAddr>),
    Refused,
}

/// `look_up` gives the addresses of a name.
pub fn route(host: &str, allowed: &[HostPattern], look_up: impl FnOnce() -> Vec<IpAddr>) -> Route {
    let is_allowed = allowed.iter().any(|pattern| pattern.fits(host));
    let literal = host.parse::<IpAddr>().ok();
    // No public domain starts with a digit, and resolvers read such a name as an address in an odd notation.
    let is_public_domain = |domain: &str| domain.starts_with(char::is_alphabetic) && !is_in(LOCAL_DOMAINS, domain);
    let is_local_name = literal.is_none()
        && !host.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, domain)| is_public_domain(domain));
    if is_local_name && !is_allowed {
        return Route::Refused;
    }
    let addresses = literal.map_or_else(look_up, |address| vec![address]);
    let is_private = is_local_name || !addresses.iter().all(is_public) || is_allowed && addresses.is_empty();
    match (is_private, is_allowed) {
        (false, _) => Route::Public(addresses),
        (true, true) => Route::Private(addresses),
        (true, false) => Route::Refused,
    }
}

fn is_public(address: &IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", carriers' shared space, protocol assignments, benchmarks, and multicast with all above it.
    let is_special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(is_special || address.is_private() || address.is_loopback() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let inner = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they hold, and Teredo hides one.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => inner(high, low),
        [0x2001, 0, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::{Route, route};
    use crate::config::HostPattern;

    const INSIDE: &str = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 0.0.0.0 224.0.0.1 \
                          ::1 :: fe80::1 fd00:ec2::254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:7f00:1::";

    fn addresses(list: &str) -> Vec<IpAddr> {
        list.split(' ').map(|address| address.parse().unwrap()).collect()
    }

    #[test]
    fn an_address_inside_the_network_is_refused_as_it_is_and_behind_a_name() {
        for inside in INSIDE.split(' ') {
            assert_eq!(route(inside, &[], || unreachable!()), Route::Refused, "{inside}");
            assert_eq!(route("a.org", &[], || addresses(&format!("192.0.2.1 {inside}"))), Route::Refused, "{inside}");
        }
    }

    #[test]
    fn a_local_name_is_refused_without_a_look_up() {
        for name in ["localhost", "localhost.", "node17", "metadata.google.internal", "2130706433", "0x7f.1"] {
            assert_eq!(route(name, &[], || unreachable!()), Route::Refused, "{name}");
        }
    }

    #[test]
    fn a_public_host_is_held_to_the_addresses_that_were_judged() {
        let public = addresses("192.0.2.1 2001:db8::1");
        assert_eq!(route("a.org", &[], || public.clone()), Route::Public(public));
    }

    #[test]
    fn the_settings_allow_only_the_hosts_that_they_name() {
        let (allowed, inside) = ([HostPattern::try_from("*.A.org".to_owned()).unwrap()], addresses("10.0.0.7"));
        assert_eq!(route("wiki.a.org", &allowed, || inside.clone()), Route::Private(inside.clone()));
        for host in ["wiki-a.org", "wiki.a.org.b.org", "10.0.0.7"] {
            assert_eq!(route(host, &allowed, || inside.clone()), Route::Refused, "{host}");
        }
    }
}
