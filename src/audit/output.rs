//! Findings for the terminal, as JSON, and as GitHub annotations.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{Finding, Findings, PassedOver, Scope};
use crate::diagnostic::{Diagnostic, Severity};
use crate::report::count;

/// Beyond these, the other places of one cause are only counted.
const MOST_PLACES: usize = 8;

/// One entry for all the `places` of one cause. The code follows the message, as it is what silencing takes.
pub fn terminal(findings: &Findings, places: &[&Finding]) -> String {
    let [first, others @ ..] = places else { return String::new() };
    let message = format!("{} [{}]", first.diagnostic.message, first.code.name());
    let mut text = Diagnostic { message, ..first.diagnostic.clone() }.styled();
    let margin = " ".repeat(first.line().to_string().len());
    if !others.is_empty() {
        let mut named: Vec<String> =
            others.iter().take(MOST_PLACES).map(|other| format!("{}:{}", other.path(), other.line())).collect();
        named.extend((others.len() > MOST_PLACES).then(|| "…".to_owned()));
        text += &format!("\n{margin} = in {}: {}", count(others.len(), "more place"), named.join(", "));
    }
    let owners = places.iter().filter_map(|place| findings.owners.get(place.path())).flatten();
    let owners = Vec::from_iter(owners.map(String::as_str).collect::<BTreeSet<_>>());
    if !owners.is_empty() {
        text += &format!("\n{margin} = owner: {}", owners.join(", "));
    }
    text + "\n\n"
}

pub fn summary(findings: &Findings) -> String {
    let causes = findings.causes();
    let counted = |severity, name| {
        let own = causes.iter().filter(|places| places[0].diagnostic.severity == severity);
        let (entries, places) = (own.clone().count(), own.map(Vec::len).sum::<usize>());
        if places > entries { format!("{} in {places} places", count(entries, name)) } else { count(entries, name) }
    };
    let (errors, warnings) = (counted(Severity::Error, "error"), counted(Severity::Warning, "warning"));
    let mut text = format!("{}: {errors}, {warnings}", count(findings.pages, "page"));
    let others =
        [(findings.fixed, "fixed"), (findings.silenced, "silenced"), (findings.in_baseline, "in the baseline")];
    for (number, what) in others.into_iter().filter(|(number, _)| *number > 0) {
        text += &format!(", {number} {what}");
    }
    text
}

/// The end of `check`'s summary.
pub fn fixable(findings: &Findings) -> String {
    match findings.shown.iter().filter(|finding| finding.fix.is_some()).count() {
        0 => String::new(),
        number => format!("\n`--fix` mends {number} of them."),
    }
}

/// A line for each.
pub fn passed_over(entries: &[PassedOver]) -> String {
    let line = |PassedOver { what, count: number, why }: &PassedOver| {
        let is_kind = what.ends_with(" file") || what == "block" || what == "anchor";
        format!("Passed over {}: {why}\n", if is_kind { count(*number, what) } else { what.clone() })
    };
    entries.iter().map(line).collect()
}

/// A field that would be empty is left out, unless the first format had it.
pub fn json(findings: &Findings, scope: &Scope) -> Value {
    let entry = |finding: &Finding| {
        let Diagnostic { severity, message, help, .. } = &finding.diagnostic;
        let mut entry = json!({"path": finding.path(), "line": finding.line(), "severity": severity,
                               "code": finding.code.name(), "message": message, "help": help,
                               "text": finding.source_line});
        if let Some(owners) = findings.owners.get(finding.path()) {
            entry["owners"] = json!(owners);
        }
        entry
    };
    let mut report = json!({"format": 1, "findings": findings.shown.iter().map(entry).collect::<Vec<_>>(),
                            "pages": findings.pages, "silenced": findings.silenced,
                            "in_baseline": findings.in_baseline});
    let shared = findings.causes().into_iter().filter(|places| places.len() > 1).map(|places| {
        json!({"code": places[0].code.name(), "message": places[0].diagnostic.message, "places": places.len()})
    });
    for (name, value) in
        [("causes", shared.collect()), ("passed_over", json!(scope.passed_over)), ("fixed", json!(findings.fixed))]
    {
        if value != json!([]) && value != json!(0) {
            report[name] = value;
        }
    }
    report
}

/// A workflow command. `root` is the project's directory within the repository.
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
