//! Keeps other people's jobs, processes and names, and the account's other work, out of published output.
//!
//! Tables and rows of a known form are judged in any output. If a command is known to list such things in some other
//! form, each line of its output must be shown to be the run's own or harmless, or else it is dropped.

mod heading;
mod listings;
mod own;
mod owners;
mod programs;
mod reader;
mod reading;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use heading::Heading;
pub use listings::{Listings, Noted};
pub use own::{Item, OwnedByRun};
pub use reading::Reading;

use crate::compare::ELLIPSIS;
use crate::compare::{heading_for, matters};
use crate::scheduler::announced_ids;
use crate::scheduler::printed::{self, Subject};

/// What a line of output is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A heading, or a rule below one.
    Heading,
    OwnedByRun,
    Foreign,
    Unknown,
}

/// The `output` of a command, as it may be published. `reading` says what the command lists.
pub fn hide<'a>(output: &'a str, reading: &Reading, own: &OwnedByRun) -> Cow<'a, str> {
    let lines: Vec<&str> = output.lines().collect();
    // A line with one of the run's rows may then have another's too.
    let owner = if reading.joins_rows() { &OwnedByRun::default() } else { own };
    let (mut kinds, tables) = recognise(&lines, reading, owner);
    let subjects = reading.unbounded(tables);
    if !subjects.is_empty() {
        let is_open = |(index, kind): (usize, &Kind)| {
            (*kind == Kind::Unknown && !is_harmless(lines[index], reading, own)).then_some(index)
        };
        let open = Vec::from_iter(kinds.iter().enumerate().filter_map(is_open));
        judge(&open, &lines, &mut kinds, &subjects, reading, owner);
    }
    // Such a heading would come and go with other people's jobs.
    let drops_headings = !kinds.contains(&Kind::OwnedByRun)
        && lines.iter().zip(&kinds).any(|(line, kind)| *kind == Kind::Heading && printed::heads_only_rows(line));
    let is_kept = |kind: &Kind| *kind != Kind::Foreign && !(drops_headings && *kind == Kind::Heading);
    let kept = lines.iter().zip(&kinds).filter(|(_, kind)| is_kept(kind)).map(|(line, _)| owners::anonymous(line, own));
    if kinds.iter().all(is_kept) && kept.clone().all(|line| matches!(line, Cow::Borrowed(_))) {
        return output.into();
    }
    kept.map(|line| line + "\n").collect::<String>().into()
}

/// Finds headings, and the rows that have an id or a user in a known place. Also counts the tables that have such rows.
fn recognise(lines: &[&str], reading: &Reading, own: &OwnedByRun) -> (Vec<Kind>, usize) {
    let (mut kinds, mut tables) = (Vec::<Kind>::with_capacity(lines.len()), 0);
    // `record` holds the indentation of a record's first line, and its kind.
    let (mut table, mut record): (Option<Heading>, Option<(usize, Kind)>) = (None, None);
    let kind_of = |subject, key: &str| {
        if reading.is_confined(subject) || own.has(subject, key) { Kind::OwnedByRun } else { Kind::Foreign }
    };
    for line in lines {
        let (text, last) = (line.trim_start(), kinds.last().copied());
        let indent = line.len() - text.len();
        let inner = record.filter(|(outer, _)| indent > *outer || text.is_empty()).map(|(_, kind)| kind);
        record = record.filter(|_| inner.is_some() && !text.is_empty());
        table = table.filter(|_| !text.is_empty());
        let is_rule = || text.chars().all(|c| "-=+| ".contains(c)) && last == Some(Kind::Heading);
        kinds.push(if let Some((subject, key)) = heading::record(text) {
            tables += 1;
            record.insert((indent, kind_of(subject, key))).1
        } else if let Some(kind) = inner {
            kind
        } else if text.is_empty() || reading.spells(text) {
            Kind::Unknown
        } else if is_rule() {
            Kind::Heading
        } else if let Some(heading) = Heading::of(line, reading.lists()) {
            tables += usize::from(heading.key.is_some_and(|(subject, _)| reading.lists_only(subject)));
            table = Some(heading);
            Kind::Heading
        } else {
            let implied = || Heading::of(heading_for(line)?, true)?.key_in(line);
            let row = table.as_ref().and_then(|table| table.key_in(line)).or_else(implied);
            // A table of jobs may have no id, but a user.
            let row = row.filter(|(subject, key)| {
                *subject != Subject::People || !own.has(*subject, key) || reading.lists_only(*subject)
            });
            row.or_else(|| heading::gpu_process(text)).map_or(Kind::Unknown, |(subject, key)| kind_of(subject, key))
        });
    }
    (kinds, tables)
}

/// Decides on the `open` lines, which may be rows about any of the `subjects`.
fn judge(
    open: &[usize],
    lines: &[&str],
    kinds: &mut [Kind],
    subjects: &[Subject],
    reading: &Reading,
    own: &OwnedByRun,
) {
    for &index in open {
        let is_own = subjects.iter().any(|subject| own.is_identified_in(*subject, lines[index]));
        kinds[index] = if is_own { Kind::OwnedByRun } else { Kind::Foreign };
    }
    // A format may show no ids. Each job or process of the run then accounts for one row with its name, the latest.
    if !kinds.contains(&Kind::OwnedByRun) {
        let mut unseen: Vec<(Subject, &Item)> =
            subjects.iter().flat_map(|of| own.items(*of).iter().map(|item| (*of, item))).collect();
        for &index in open.iter().rev() {
            let is_it = |(subject, item): &(Subject, &Item)| {
                own.is_named_in(*subject, item, lines[index], reading.is_the_accounts())
            };
            if let Some(item) = unseen.iter().position(is_it) {
                unseen.swap_remove(item);
                kinds[index] = Kind::OwnedByRun;
            }
        }
    }
    for index in 1..lines.len() {
        if lines[index].trim().is_empty() && kinds[index - 1] == Kind::Foreign {
            kinds[index] = Kind::Foreign;
        }
    }
}

/// Whether a line is no row: a message, a summary of the load, or what the guide itself prints.
fn is_harmless(line: &str, reading: &Reading, own: &OwnedByRun) -> bool {
    let text = line.trim();
    let is_summary = ["top - ", "Tasks: ", "Threads: ", "%Cpu"].iter().any(|start| text.starts_with(start))
        || text.get(1..).is_some_and(|rest| rest.starts_with("iB Mem") || rest.starts_with("iB Swap"))
        || text.contains(",  load average: ");
    let is_job_number =
        text.strip_prefix('[').is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || "] ".contains(c)));
    let announces = announced_ids(text, true).first().is_some_and(|id| own.has(Subject::Jobs, id));
    text == ELLIPSIS
        || !matters(text)
        || is_summary
        || is_job_number
        || announces
        || printed::is_complaint(text)
        || reading.may_say(text)
}
