//! The `[links]` table: which links lead to other sites, which of them are asked for, and how often.

use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::time;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::duration::Duration;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Links {
    /// Whether `runbook nightly` checks the links to other sites.
    pub nightly: bool,
    /// Links that start with one of these are never asked for.
    pub ignore: Vec<Prefix>,
    /// Hosts that may be asked though their address is private, loopback or link-local. `*.example.org` names many.
    pub private_hosts: Vec<HostPattern>,
    /// A link is reported when it fails again at least this long after it first failed.
    pub dead_after: Duration,
    /// A link that did not fail is asked for again once in this many days. With 1, every run asks for it.
    pub recheck_days: NonZeroU32,
    /// The wait between two requests to one host.
    pub pause: Duration,
    /// How long one request may take.
    pub timeout: Duration,
    /// How long one run may ask. The links that are left are not judged.
    pub max_time: Duration,
}

impl Default for Links {
    fn default() -> Self {
        const WEEK: NonZeroU32 = NonZeroU32::new(7).unwrap();
        let seconds = |count| Duration(time::Duration::from_secs(count));
        Self {
            nightly: true,
            ignore: Vec::new(),
            private_hosts: Vec::new(),
            dead_after: seconds(12 * 3600),
            recheck_days: WEEK,
            pause: seconds(1),
            timeout: seconds(20),
            max_time: seconds(15 * 60),
        }
    }
}

/// The start of a URL.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Prefix(String);

impl TryFrom<String> for Prefix {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme)) && !text.contains('*') {
            return Ok(Self(text));
        }
        Err(format!("`{text}` is not the start of a link, such as https://portal.example.org/"))
    }
}

impl Prefix {
    pub fn fits(&self, url: &str) -> bool {
        url.starts_with(&self.0)
    }
}

/// A name, an address, or `*.` and a domain.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct HostPattern(String);

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.strip_prefix("*.").unwrap_or(&text);
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if is_name || text.parse::<std::net::IpAddr>().is_ok() {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        Err(format!("`{text}` is no host, such as wiki.example.org, *.example.org or 10.0.0.7"))
    }
}

impl HostPattern {
    /// `host` is in lower case.
    pub fn fits(&self, host: &str) -> bool {
        self.0.strip_prefix('*').map_or(host == self.0, |domain| host.ends_with(domain))
    }
}

/// What follows `base_url` in `url`, if that is a part of this site. Another version or language is built by itself.
pub fn own_path<'u>(base_url: &str, url: &'u str) -> Option<&'u str> {
    static EDITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^(?:latest|stable|dev|v?[0-9][0-9.]*|[a-z]{2}(?:[-_][A-Z]{2})?)(?:$|[/#?])").unwrap()
    });
    let (base, url) = (without_scheme(base_url)?.trim_end_matches('/'), without_scheme(url)?);
    let rest = url.strip_prefix(base).filter(|rest| rest.is_empty() || rest.starts_with(['/', '#', '?']))?;
    Some(rest.trim_start_matches('/')).filter(|path| !EDITION.is_match(path))
}

fn without_scheme(url: &str) -> Option<&str> {
    url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))
}

#[cfg(test)]
mod tests {
    use super::own_path;

    #[test]
    fn only_what_is_below_the_base_is_the_sites_own() {
        let own = |url| own_path("https://a.org/hpc/", url);
        assert_eq!(["http://a.org/hpc/jobs/#x", "https://a.org/hpc"].map(own), [Some("jobs/#x"), Some("")]);
        let others = ["https://a.org/hpc2/", "https://a.org/", "https://a.org/hpc/fi/jobs/", "https://a.org/hpc/v2.1/"];
        assert_eq!(others.map(own), [None; 4]);
    }
}
