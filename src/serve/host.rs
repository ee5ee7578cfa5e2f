//! Decides which `Host` headers are answered.
//!
//! Another web site can point its own name at this machine, and a browser would then let it read the served site (DNS
//! rebinding). It cannot make the browser send an IP address or one of this machine's own names, so only those are
//! answered.

use std::net::IpAddr;

pub struct Hosts {
    names: Vec<String>,
}

impl Hosts {
    /// `host` is the name that the user gave, and `address` is where the server listens.
    pub fn new(host: &str, address: IpAddr) -> Self {
        let mut names = vec!["localhost".to_owned(), host.to_lowercase()];
        if !address.is_loopback() {
            let machine = crate::system::host_name().to_lowercase();
            names.extend(machine.split('.').next().map(String::from));
            names.push(machine);
        }
        Self { names }
    }

    /// Returns whether a request with this header is answered. Any port is allowed, because an ssh tunnel changes it.
    pub fn allow(&self, header: &str) -> bool {
        let name = match header.rsplit_once(':') {
            Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => header,
        };
        let name = name.trim_end_matches('.').to_lowercase();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || self.names.contains(&name)
    }
}

#[cfg(test)]
mod tests {
    use super::Hosts;

    #[test]
    fn only_addresses_and_this_machines_names_are_answered() {
        let hosts = Hosts::new("login1", [127, 0, 0, 1].into());
        for header in ["127.0.0.1:8000", "[::1]:9", "[::1]", "LOCALHOST:1", "login1"] {
            assert!(hosts.allow(header), "{header}");
        }
        for header in ["", "example.org:8000", "localhost.example.org", "127.0.0.1.example.org"] {
            assert!(!hosts.allow(header), "{header}");
        }
    }
}
