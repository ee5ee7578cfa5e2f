//! One request, by `curl`. Unlike a library in the binary, it knows the site's proxy and its certificates.

use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;

use super::address::Address;
use crate::diagnostic::{Diagnostic, Result};

const USER_AGENT: &str = concat!("runbook/", env!("CARGO_PKG_VERSION"), " (link check)");
/// Only the status is wanted, and a link may lead to a large download.
const MOST_BYTES: &str = "262144";
/// curl's exit codes.
const UNKNOWN_HOST: i32 = 6;
const NO_CONNECTION: i32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Head,
    Get,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Answered {
        status: u16,
        location: String,
        retry_after: Option<Duration>,
    },
    UnknownHost,
    NoConnection,
    /// A time-out, a certificate that curl does not trust, a proxy that refuses: a browser may well get through.
    Unclear,
}

/// It follows no redirect. `at` holds the addresses that the guard has judged.
pub fn request(method: Method, address: &Address, at: &[IpAddr], timeout: Duration) -> Result<Reply> {
    let has_proxy = has_proxy(address);
    // Many clusters leave it to their proxy to look up outside names.
    if at.is_empty() && !has_proxy {
        return Ok(Reply::UnknownHost);
    }
    let seconds = format!("{:.3}", timeout.as_secs_f64());
    let mut options = vec!["-q", "--silent", "--globoff", "--proto", "=http,https", "--user-agent", USER_AGENT];
    options.extend(["--max-time", &seconds, "--output", "/dev/null", "--dump-header", "-"]);
    options.extend(["--write-out", "\n%{http_code} %{redirect_url}", "--config", "-"]);
    options.extend(if method == Method::Head { &["--head"][..] } else { &["--max-filesize", MOST_BYTES] });
    // Any user can read a process's arguments, and a query may hold a token.
    let mut settings = format!("url = \"{}\"\n", address.url());
    if !at.is_empty() && address.host.parse::<IpAddr>().is_err() {
        let written = |one: &IpAddr| if one.is_ipv6() { format!("[{one}]") } else { one.to_string() };
        let list = Vec::from_iter(at.iter().map(written)).join(",");
        settings += &format!("resolve = \"{}:{}:{list}\"\n", address.host, address.port);
    }
    let curl = duct::cmd("curl", options).stdin_bytes(settings).stdout_capture().stderr_null().unchecked();
    let ran = curl.run().map_err(|cause| {
        Diagnostic::io("run", "curl", &cause).help("install curl, or set `nightly = false` under [links]")
    })?;
    Ok(read(&String::from_utf8_lossy(&ran.stdout), Timestamp::now()).unwrap_or(match ran.status.code() {
        Some(UNKNOWN_HOST) => Reply::UnknownHost,
        // It may be the proxy that is down.
        Some(NO_CONNECTION) if !has_proxy => Reply::NoConnection,
        _ => Reply::Unclear,
    }))
}

fn has_proxy(address: &Address) -> bool {
    let own = if address.scheme() == "https" { &["https_proxy", "HTTPS_PROXY"][..] } else { &["http_proxy"] };
    own.iter().chain(&["all_proxy", "ALL_PROXY"]).any(|name| std::env::var_os(name).is_some_and(|to| !to.is_empty()))
}

/// `said` is the headers, and a last line with the status and the target of a redirect.
fn read(said: &str, now: Timestamp) -> Option<Reply> {
    let (headers, last) = said.rsplit_once('\n')?;
    let (status, location) = last.split_once(' ')?;
    let status = status.parse().ok().filter(|status| *status >= 200)?;
    let mut fields = headers.lines().filter_map(|line| line.split_once(':'));
    let retry_after = fields.rfind(|(name, _)| name.eq_ignore_ascii_case("retry-after")).and_then(|(_, value)| {
        let until = || jiff::fmt::rfc2822::parse(value.trim()).ok().map(|time| time.timestamp().duration_since(now));
        let seconds = value.trim().parse().ok().map(Duration::from_secs);
        seconds.or_else(|| Some(until()?.try_into().unwrap_or_default()))
    });
    Some(Reply::Answered { status, location: location.to_owned(), retry_after })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Reply, read};

    #[test]
    fn retry_after_is_a_number_of_seconds_or_a_date() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        for (value, seconds) in
            [("90", 90), ("Sun, 01 Mar 2026 12:00:30 GMT", 30), ("Sun, 01 Mar 2026 11:00:00 GMT", 0)]
        {
            let retry_after = Some(Duration::from_secs(seconds));
            let reply = read(&format!("HTTP/2 429\r\nretry-after: {value}\r\n\r\n\n429 "), now);
            assert_eq!(reply, Some(Reply::Answered { status: 429, location: String::new(), retry_after }));
        }
    }

    #[test]
    fn a_proxy_that_refuses_the_tunnel_gives_no_answer() {
        assert_eq!(read("HTTP/1.1 403 Forbidden\r\n\r\n\n000 ", jiff::Timestamp::UNIX_EPOCH), None);
    }
}
