//! Findings for the terminal, as JSON, and as GitHub annotations.

use std::path::Path;

use serde_json::{Value, json};

use super::{Finding, Findings};
use crate::diagnostic::{Diagnostic, Severity};
use crate::report::count;

/// The code follows the message, as it is what silencing takes.
pub fn terminal(finding: &Finding) -> String {
    let message = format!("{} [{}]", finding.diagnostic.message, finding.code.name());
    format!("{}\n\n", Diagnostic { message, ..finding.diagnostic.clone() }.styled())
}

pub fn summary(findings: &Findings) -> String {
    let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| findings.count(severity));
    let mut text =
        format!("{}: {}, {}", count(findings.pages, "page"), count(errors, "error"), count(warnings, "warning"));
    for (number, what) in [(findings.silenced, "silenced"), (findings.in_baseline, "in the baseline")] {
        if number > 0 {
            text += &format!(", {number} {what}");
        }
    }
    text
}

pub fn json(findings: &Findings) -> Value {
    let entry = |finding: &Finding| {
        let Diagnostic { severity, message, help, .. } = &finding.diagnostic;
        json!({"path": finding.path(), "line": finding.line(), "severity": severity, "code": finding.code.name(),
               "message": message, "help": help, "text": finding.source_line})
    };
    json!({"format": 1, "findings": findings.shown.iter().map(entry).collect::<Vec<_>>(),
           "pages": findings.pages, "silenced": findings.silenced, "in_baseline": findings.in_baseline})
}

/// A workflow command. `root` is the project's folder within the repository.
pub fn annotation(finding: &Finding, root: &Path) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let Diagnostic { severity, message, help, place, .. } = &finding.diagnostic;
    let place = place.as_ref().map(|place| {
        let file = escaped(&root.join(&place.path).to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        format!("file={file},line={},", place.line)
    });
    let level = if *severity == Severity::Error { "error" } else { "warning" };
    let text = help.as_ref().map_or_else(|| message.clone(), |help| format!("{message}\n{help}"));
    format!("::{level} {}title={}::{}\n", place.unwrap_or_default(), finding.code.name(), escaped(&text))
}
