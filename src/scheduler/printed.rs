//! Finds the parts of a scheduler command's output that change from run to run, so that the rest can be compared with a
//! page. It also finds the parts that are about jobs and people.

use super::interface::Printed;
pub use super::interface::{Column, Query, Subject, values};
use super::known::KNOWN;
use super::{pbs, slurm};
use crate::names::{is_in, last_part};
pub use pbs::{headings, heads_only_rows};
pub use slurm::{has_odd_heading, lasting_columns, user_column};

fn all() -> impl Iterator<Item = &'static Printed> {
    KNOWN.into_iter().map(|family| family.printed)
}

pub fn is_chatter(line: &str) -> bool {
    let mut chatter = all().flat_map(|printed| printed.chatter);
    chatter.any(|(start, inside)| line.starts_with(start) && line.contains(inside))
}

pub fn changing() -> impl Iterator<Item = &'static str> {
    all().flat_map(|printed| printed.changing).copied()
}

pub fn is_ending(state: &str) -> bool {
    all().flat_map(|printed| printed.endings).any(|ending| state.starts_with(ending))
}

/// True if the note on a waiting job ends in the reason that means "not yet looked at".
pub fn has_no_reason(note: &str) -> bool {
    all().filter_map(|printed| printed.no_reason).any(|reason| note.ends_with(reason))
}

/// Whether a number is a job id, if it follows this start of a command or of an option line in a job script.
pub fn takes_a_job(command: &str) -> bool {
    // The number may be in quotes, or not the first of a list.
    let list = command.trim_end_matches(|c: char| c.is_ascii_digit() || "_.,".contains(c));
    let command = if command.ends_with(',') { list } else { command }.trim_end_matches(['"', '\'']);
    let words =
        Vec::from_iter(command.split([' ', '\t', '\n', '"', '\'']).filter(|word| !word.is_empty()).map(last_part));
    let lead = words.last().map_or("", |word| word.trim_end_matches('='));
    KNOWN.into_iter().any(|family| {
        let (printed, known) = (family.printed, family.words);
        let has_ids = words.iter().any(|word| is_in(printed.id_takers, word));
        // After the program that a job is to run, the options are that program's.
        let request = words.iter().rposition(|word| *word == known.directive || known.job_commands.contains(word));
        let wants_a_value =
            |word: &str| word.starts_with('-') && (word.len() == 2 || word.starts_with("--") && !word.contains('='));
        let is_requesting = request.is_some_and(|start| {
            words[start..].windows(2).all(|pair| pair[1].starts_with('-') || wants_a_value(pair[0]))
        });
        let is_plain = command.ends_with(char::is_whitespace) && !is_in(printed.number_options, lead);
        let is_led_by = |options| !lead.is_empty() && is_in(options, lead);
        has_ids && (is_plain || is_led_by(printed.id_options)) || is_requesting && is_led_by(printed.dependency_options)
    })
}

pub fn query<'a>(program: &str, arguments: &[&'a str]) -> Option<Query<'a>> {
    all().find_map(|printed| (printed.query)(program, arguments))
}

pub fn shapes() -> impl Iterator<Item = (&'static str, &'static str)> {
    all().flat_map(|printed| printed.shapes).copied()
}

/// The job's id, if this is the first line of all that is known about a job.
pub fn record_id(line: &str) -> Option<&str> {
    let rest =
        all().flat_map(|printed| printed.records).find_map(|start| line.strip_prefix(start)).map(str::trim_start);
    rest.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn is_complaint(line: &str) -> bool {
    all().flat_map(|printed| printed.complaints).any(|start| line.starts_with(start))
}

pub fn is_state(word: &str) -> bool {
    is_ending(word) || is_in("PENDING RUNNING COMPLETING CONFIGURING SUSPENDED", word)
}

/// Whether a scheduler's list of jobs or people may have this heading, which is in upper case.
pub fn is_heading(name: &str) -> bool {
    all().any(|own| [own.known_headings, own.load, own.limits, own.more_headings].iter().any(|list| is_in(list, name)))
}

/// The column of a table that has the id of each row's job.
pub fn id_column(headings: &[String]) -> Option<usize> {
    headings.iter().position(|heading| is_in("JOBID JOBIDRAW STEPID ARRAY_JOB_ID", heading))
}

/// Whether these headings are those of a scheduler's table.
pub fn is_table(headings: &[String]) -> bool {
    headings.iter().any(|heading| all().any(|printed| is_in(printed.known_headings, heading)))
}

/// Returns `None` for a heading that no scheduler uses. `headings` are all the headings of the same table.
pub fn column(heading: &str, headings: &[String]) -> Option<Column> {
    let is_listed = |list: fn(&Printed) -> &str| all().any(|printed| is_in(list(printed), heading));
    let limit = is_listed(|printed| printed.limits).then_some(Column::Limit);
    let load = is_listed(|printed| printed.load).then_some(Column::Load);
    limit.or_else(|| slurm::column(heading, headings)).or(load)
}
