//! The `[links]` table: which links to other sites are asked for, and how often.

use std::num::NonZeroU32;
use std::time;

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
