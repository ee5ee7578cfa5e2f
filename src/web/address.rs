//! A URL that may be asked for.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'\\').add(b'<').add(b'>');

/// curl is given a URL that is put together from these parts, so it cannot see another host than the guard did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    is_secure: bool,
    /// In lower case, and without the brackets of IPv6.
    pub host: String,
    pub port: u16,
    /// The path and the query.
    pub path: String,
}

impl Address {
    /// `None` unless it is HTTP or HTTPS, with a host in ASCII and with no user or password.
    pub fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split('#').next()?.split_once("://")?;
        let is_secure = scheme.eq_ignore_ascii_case("https");
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (host, port) = match authority.strip_prefix('[') {
            Some(rest) => rest.split_once(']').filter(|(host, _)| host.parse::<std::net::Ipv6Addr>().is_ok())?,
            None => {
                let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
                authority.split_at(authority.find(|c| !is_in_name(c)).unwrap_or(authority.len()))
            }
        };
        let port = match port {
            "" if is_secure => 443,
            "" => 80,
            port => port.strip_prefix(':')?.parse().ok()?,
        };
        let path = format!("/{}", utf8_percent_encode(path.strip_prefix('/').unwrap_or(path), UNSENDABLE));
        let is_web = is_secure || scheme.eq_ignore_ascii_case("http");
        (is_web && !host.is_empty()).then(|| Self { is_secure, host: host.to_ascii_lowercase(), port, path })
    }

    pub fn scheme(&self) -> &'static str {
        if self.is_secure { "https" } else { "http" }
    }

    pub fn url(&self) -> String {
        let host = if self.host.contains(':') { format!("[{}]", self.host) } else { self.host.clone() };
        let is_usual = self.port == if self.is_secure { 443 } else { 80 };
        let port = if is_usual { String::new() } else { format!(":{}", self.port) };
        format!("{}://{host}{port}{}", self.scheme(), self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn a_url_is_put_together_again_without_its_fragment() {
        for (written, sent) in [
            ("HTTPS://Example.org", "https://example.org/"),
            ("http://example.org:80?q=é#part", "http://example.org/?q=%C3%A9"),
            ("http://[2001:db8::1]:8080/a b", "http://[2001:db8::1]:8080/a%20b"),
        ] {
            assert_eq!(Address::parse(written).unwrap().url(), sent);
        }
    }

    #[test]
    fn credentials_other_schemes_and_odd_hosts_are_refused() {
        let refused = "https://me:secret@a.org/ https://me@a.org/ https://a.org:1@b.org/ https://a.org\\@b.org/ \
                       file:///etc/passwd ftp://a.org/ http:/// http://%61.org/ http://a.org:port/ http://[a.org]/";
        for url in refused.split(' ') {
            assert_eq!(Address::parse(url), None, "{url}");
        }
    }
}
