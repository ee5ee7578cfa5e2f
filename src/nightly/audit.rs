//! The night's `runbook audit`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::programs::Runbook;
use crate::diagnostic::{Result, Severity};
use crate::report::count;
use crate::report::summary::plain;

/// The summary shares the text of a pull request with that of the guides.
const LONGEST_LIST: usize = 4000;
const MOST_PLACES: usize = 3;
/// The exit code of an audit that the cluster did not answer, or that found nothing to ask.
const INCOMPLETE: i32 = 4;

#[derive(Deserialize)]
struct Report {
    pages: usize,
    judged: usize,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    path: String,
    line: usize,
    severity: Severity,
    message: String,
}

/// Audits the pages on one cluster, and returns a summary in Markdown. A false claim is no error here.
pub fn audit(runbook: Runbook, cluster: &str, with_links: bool) -> Result<String> {
    let options = Vec::from_iter(with_links.then(|| "--links".into()));
    let (code, report) = runbook.report("audit", cluster, options, &[0, 1, INCOMPLETE])?;
    Ok(summary(cluster, &report, code == INCOMPLETE))
}

fn summary(cluster: &str, Report { pages, judged, findings }: &Report, is_incomplete: bool) -> String {
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.iter().partition(|found| found.severity == Severity::Error);
    let mut text = format!(
        "## Pages on {cluster}\n\nAudited {} and judged {}: {}, {}.\n",
        count(*pages, "page"),
        count(*judged, "claim"),
        count(errors.len(), "error"),
        count(warnings.len(), "warning"),
    );
    if is_incomplete {
        text += "\n**The audit is not complete.** The run's log says why.\n";
    }
    let mut causes: BTreeMap<&str, BTreeSet<(&str, usize)>> = BTreeMap::new();
    for error in errors {
        causes.entry(&error.message).or_default().insert((&error.path, error.line));
    }
    let mut list = String::new();
    for (message, places) in &causes {
        let mut named: Vec<_> = places.iter().take(MOST_PLACES).map(|(path, line)| format!("{path}:{line}")).collect();
        named.extend((places.len() > MOST_PLACES).then(|| count(places.len() - MOST_PLACES, "more place")));
        let entry = format!("- {} ({})\n", plain(message), plain(&named.join(", ")));
        if list.len() + entry.len() > LONGEST_LIST {
            list += "\nThe rest is in the run's log.\n";
            break;
        }
        list += &entry;
    }
    if list.is_empty() { text } else { format!("{text}\n### Out of date\n\n{list}") }
}
