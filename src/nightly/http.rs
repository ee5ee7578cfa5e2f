//! JSON over HTTP, by `curl`. Unlike a library in the binary, it knows the site's proxy and its certificates.

use std::io::Write;

use serde_json::Value;

use crate::diagnostic::{Diagnostic, Result};

pub struct Reply {
    pub status: u16,
    pub body: String,
}

/// The headers go to curl on its input, because any user can read a process's arguments.
pub fn request(method: &str, url: &str, headers: &[String], body: Option<&Value>) -> Result<Reply> {
    let failed = |cause| Diagnostic::io("run", "curl", &cause);
    let mut file = tempfile::NamedTempFile::new().map_err(failed)?;
    let mut settings = vec![("url", url.to_owned()), ("request", method.to_owned())];
    settings.extend(headers.iter().map(|header| ("header", header.clone())));
    if let Some(body) = body {
        file.write_all(body.to_string().as_bytes()).map_err(failed)?;
        settings.extend(["Content-Type: application/json", "Expect:"].map(|header| ("header", header.to_owned())));
        settings.push(("data-binary", format!("@{}", file.path().display())));
    }
    let quoted = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"").replace(['\r', '\n'], "");
    let settings: String = settings.iter().map(|(name, value)| format!("{name} = \"{}\"\n", quoted(value))).collect();
    let options = [
        "-q",
        "--silent",
        "--show-error",
        "--globoff",
        "--max-time",
        "60",
        "--write-out",
        "\n%{http_code}",
        "--config",
        "-",
    ];
    let curl = duct::cmd("curl", options).stdin_bytes(settings).stdout_capture().stderr_capture();
    let ran = curl.unchecked().run().map_err(failed)?;
    let said = String::from_utf8_lossy(&ran.stdout);
    let reply = said
        .rsplit_once('\n')
        .and_then(|(body, status)| Some(Reply { status: status.parse().ok()?, body: body.to_owned() }));
    let cause = String::from_utf8_lossy(&ran.stderr);
    reply
        .filter(|_| ran.status.success())
        .ok_or_else(|| Diagnostic::error(format!("cannot reach {url}: {}", cause.trim())))
}
