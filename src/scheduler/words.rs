//! Recognises the schedulers' commands, variables and messages. A cluster may have the commands of several schedulers,
//! so most functions here check all of them.

use std::collections::HashSet;

use super::interface::Words;
use super::known::WORDS;
use crate::names::last_part;

/// The submit commands of schedulers that runbook does not support, each with the scheduler's name.
const FOREIGN: [(&str, &str); 5] = [
    ("bsub", "LSF"),
    ("condor_submit", "HTCondor"),
    ("condor_submit_dag", "HTCondor"),
    ("oarsub", "OAR"),
    ("pjsub", "Fujitsu TCS"),
];

/// The messages that those schedulers print for a new job. Each row has the start of the line, a text inside it, and
/// the scheduler's name.
const FOREIGN_ANNOUNCEMENTS: [(&str, &str, &str); 3] = [
    ("Job <", "> is submitted to ", "LSF"),
    ("", " job(s) submitted to cluster ", "HTCondor"),
    ("Your job", " has been submitted", "Grid Engine"),
];

fn any(program: &str, list: fn(&Words) -> &[&str]) -> bool {
    WORDS.iter().any(|words| list(words).contains(&last_part(program)))
}

/// Here and in the functions below, `program` may include its directory.
pub fn asks_for_a_job(program: &str) -> bool {
    any(program, |words| words.job_commands)
}

/// See [`Words::interactive_commands`].
pub fn interactive_commands<'a>(words: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    WORDS.into_iter().flat_map(|known| (known.interactive_commands)(words))
}

pub fn only_lists(program: &str) -> bool {
    any(program, |words| words.listing_commands)
}

/// True if a command line only shows what the scheduler knows.
pub fn only_shows(words: &[&str]) -> bool {
    let fits = |command: &&str| words.starts_with(&Vec::from_iter(command.split(' ')));
    words.first().is_some_and(|program| only_lists(program))
        || WORDS.iter().any(|own| own.showing_commands.iter().any(fits))
}

pub fn takes_job_ids(program: &str) -> bool {
    any(program, |words| words.id_commands)
}

pub fn is_scheduler_command(program: &str) -> bool {
    asks_for_a_job(program) || only_lists(program) || takes_job_ids(program)
}

pub fn cancel_commands() -> [&'static str; WORDS.len()] {
    WORDS.map(|words| words.cancel)
}

/// Returns the name of the scheduler that a command line submits to, if runbook does not support it.
pub fn foreign_submission(words: &[&str]) -> Option<&'static str> {
    match words {
        [program, "batch" | "submit", ..] if last_part(program) == "flux" => Some("Flux"),
        [program, ..] => FOREIGN.iter().find(|(name, _)| *name == last_part(program)).map(|(_, scheduler)| *scheduler),
        [] => None,
    }
}

/// Returns the name of an unsupported scheduler, if `line` is its message about a new job.
pub fn foreign_announcement(line: &str) -> Option<&'static str> {
    let fits = |(start, inside, _): &&(&str, &str, &str)| line.starts_with(start) && line.contains(inside);
    FOREIGN_ANNOUNCEMENTS.iter().find(fits).map(|(.., scheduler)| *scheduler)
}

/// A bash expansion for the first of these variables that is set, or else for `fallback`.
fn first_set(names: impl DoubleEndedIterator<Item = &'static str>, fallback: &str) -> String {
    names.rev().fold(fallback.to_owned(), |rest, name| format!("${{{name}:-{rest}}}"))
}

/// A bash expansion for the id of the job that the shell runs in. It is empty outside a job.
pub fn job_expansion() -> String {
    first_set(WORDS.iter().map(|words| words.job_variable), "")
}

/// The same, but in the job that carries runbook itself it is the id of that job.
pub fn carrier_expansion() -> String {
    first_set(WORDS.iter().map(|words| words.job_variable), "${RUNBOOK_JOB-}")
}

/// A bash expansion for the name of the node that the shell runs on.
pub fn node_expansion() -> String {
    first_set(WORDS.iter().filter_map(|words| words.node_variable), "${HOSTNAME-}")
}

/// The job numbers that the schedulers' messages announce in `text`, in order.
/// A number alone on a line counts only if `bare` is set.
pub fn announced_ids(text: &str, bare: bool) -> Vec<&str> {
    let (mut ids, mut seen) = (Vec::new(), HashSet::new());
    for line in text.lines().map(str::trim) {
        let mut leads = WORDS.iter().flat_map(|words| words.announcements);
        let after_lead = leads.find_map(|lead| Some(line.split_once(lead)?.1));
        let rest = after_lead.unwrap_or(if bare && !line.contains(' ') { line } else { "" });
        let (id, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        if !id.is_empty() && (after.is_empty() || after.starts_with([' ', '.', ';', '['])) && seen.insert(id) {
            ids.push(id);
        }
    }
    ids
}

/// Whether a line says that the account has as many jobs as it may.
pub fn is_job_limit(line: &str) -> bool {
    WORDS.iter().flat_map(|words| words.job_limits).any(|sign| line.contains(sign))
}

/// Whether a job may have been refused for its time, in words that do not name the limit.
pub fn is_about_time_limit(said: &str) -> bool {
    WORDS.iter().flat_map(|words| words.time_refusals).any(|sign| said.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::announced_ids;

    #[test]
    fn job_numbers_are_read_from_every_kind_of_announcement() {
        let text = "Submitted batch job 7\nsalloc: Pending job allocation 8\nsalloc: Granted job allocation 8\n9[].pbs\n10;c1\n11 cats";
        assert_eq!(announced_ids(text, true), ["7", "8", "9", "10"]);
        assert_eq!(announced_ids(text, false), ["7", "8"]);
    }
}
