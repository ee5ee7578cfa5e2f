//! The rows of `runbook status` as text.

use jiff::Timestamp;

use super::report::Row;
use crate::diagnostic::Severity;
use crate::health::Heading;
use crate::record::FalseClaim;
use crate::report::{age, count, paint};

pub fn of_standings(rows: &[Row]) -> String {
    if rows.is_empty() {
        return "No page here has a step, or the result of an audit.\n".to_owned();
    }
    let (paths, clusters) = (width(rows, |row| &row.path), width(rows, |row| &row.cluster));
    let mut text = String::new();
    for row in rows.iter().filter(|row| row.run.is_some() || row.as_of.is_some() || !row.faults.is_empty()) {
        let word = paint(row.heading.name(), &format!("{:<11}", row.heading.name()));
        text += &format!("{:paths$}  {:clusters$}  {word}  {}\n", row.path, row.cluster, one_line(&remark(row)));
        text.extend(row.faults.iter().map(|fault| fault_line(row, fault)));
    }
    let pages = reviews(rows).len();
    text.extend((pages > 0).then(|| format!("{} to review: see `runbook status --review`\n", count(pages, "page"))));
    text
}

pub fn to_review(rows: &[Row]) -> String {
    let paths = width(rows, |row| &row.path);
    let line = |(row, why): (&Row, &str)| {
        format!("{}\n", one_line(&format!("{:paths$}  {why}  {}", row.path, row.owners.join(" "))).trim_end())
    };
    if rows.is_empty() { "No page needs a review.\n".to_owned() } else { reviews(rows).into_iter().map(line).collect() }
}

/// A page is listed once, however many clusters have asked for it.
fn reviews(rows: &[Row]) -> Vec<(&Row, &str)> {
    let mut reviews: Vec<_> = rows.iter().filter_map(|row| Some((row, row.review.as_deref()?))).collect();
    reviews.dedup_by_key(|(row, _)| &row.path);
    reviews
}

fn width(rows: &[Row], cell: fn(&Row) -> &String) -> usize {
    rows.iter().map(|row| cell(row).chars().count()).max().unwrap_or_default()
}

fn remark(row: &Row) -> String {
    let ago = |time: Option<Timestamp>| {
        time.map(|time| age(Timestamp::now().as_second() - time.as_second())).unwrap_or_default()
    };
    let run = row.run.as_ref().filter(|run| run.time.is_some());
    let was = run.map(|run| format!("was {} {}", run.verdict, ago(run.time)));
    match (row.heading, run) {
        (Heading::Stale, _) => was.unwrap_or_else(|| format!("was checked {}", ago(row.as_of))),
        (Heading::Unavailable, Some(run)) => {
            let before = was.filter(|_| run.verdict != row.heading.name()).map(|was| format!(" ({was})"));
            let reason = run.reason.as_deref().unwrap_or_default();
            format!("tried {}{}: {reason}", ago(run.tried), before.unwrap_or_default())
        }
        (Heading::Unanswered, _) => format!("tried {}: {}", ago(row.as_of), row.outage.as_deref().unwrap_or_default()),
        (heading, _) => {
            let extent = match heading {
                Heading::PartlyVerified => row.blocks.map(|blocks| blocks.to_string()),
                Heading::Checked => row.what_holds.clone(),
                _ => None,
            };
            ago(row.as_of) + &extent.map(|extent| format!(": {extent}")).unwrap_or_default()
        }
    }
}

fn fault_line(row: &Row, fault: &FalseClaim) -> String {
    let severity = if fault.severity == Severity::Error { "error" } else { "warning" };
    let help = fault.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    let words = format!("{}:{}: {}{help}", fault.file.as_ref().unwrap_or(&row.path), fault.line, fault.message);
    format!("    {}: {}\n", paint(severity, severity), one_line(&words))
}

/// What a cluster or a page has said must not steer the terminal.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
