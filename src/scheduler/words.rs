//! The schedulers' commands, variables and messages. Any cluster may have those of several, so most questions are put
//! to all of them.

use std::collections::HashSet;

use super::{pbs, slurm};
use crate::names::last_part;

/// Tells something of a command line, given its words.
type CommandTest<'a> = &'a dyn Fn(&[&str]) -> bool;

pub struct Words {
    /// As in `needs=slurm`.
    pub need: &'static str,
    pub title: &'static str,
    /// The `need` of another scheduler whose commands this one may come with.
    pub imitates: Option<&'static str>,
    /// What starts a line of options in a batch script.
    pub directive: &'static str,
    /// The command that submits a batch script.
    pub submit: &'static str,
    pub cancel: &'static str,
    /// The commands that ask for a job of any kind.
    pub job_commands: &'static [&'static str],
    /// Those that only show the queue or the nodes.
    pub listing_commands: &'static [&'static str],
    /// Those whose arguments may be job ids.
    pub id_commands: &'static [&'static str],
    /// Whether a command line submits a batch job, given the words after [`Self::submit`].
    pub submits: fn(&[&str]) -> bool,
    /// A `case` pattern for the arguments of [`Self::submit`], with a space at each end, that ask for a terminal.
    pub interactive: &'static str,
    /// A `case` pattern for the options of [`Self::submit`] whose value may be a file, and is no batch script.
    pub file_options: &'static str,
    /// Whether a command line opens a shell. The second argument says that of the command which it starts.
    pub opens_shell: fn(&[&str], CommandTest) -> bool,
    /// The `sh` commands that a command line submits in place of a script.
    pub inline_script: for<'a> fn(&[&'a str]) -> Option<&'a str>,
    /// Whether a command line sends its job to another cluster.
    pub goes_elsewhere: fn(&[&str]) -> bool,
    /// Holds the id of the job that a process runs in.
    pub job_variable: &'static str,
    /// Holds the folder that a job was submitted from.
    pub folder_variable: &'static str,
    /// Commands, with their first word, that only show something, besides [`Self::listing_commands`].
    pub showing_commands: &'static [&'static str],
    /// Holds the scheduler's name for the node, where that may differ from the host name.
    pub node_variable: Option<&'static str>,
    /// These choose the controller that the commands talk to.
    pub controller_variables: &'static [&'static str],
    /// Patterns for the variables that a clean login shell keeps.
    pub kept_variables: &'static [&'static str],
    /// A `case` pattern for the path from which a node runs a batch script.
    pub spooled_script: &'static str,
    /// What stands before the id in a message about a new job.
    pub announcements: &'static [&'static str],
    /// Parts of the messages that blame the cluster.
    pub outages: &'static [&'static str],
    /// Parts of the messages in which one of [`Self::job_commands`] refuses a job.
    pub refusals: &'static [&'static str],
    /// What starts any error of [`Self::submit`]. A site's plugins print advice so too, and take the job.
    pub submission_error: &'static str,
    /// What starts the one refusal that does not start with the program's name.
    pub trial_refusal: Option<&'static str>,
    /// What starts the message that a task of a job has failed.
    pub task_error: Option<&'static str>,
    /// Questions that a command asks after Ctrl-C, to which the answer is `y`.
    pub questions: &'static [&'static str],
}

pub const WORDS: [&Words; 2] = [&slurm::WORDS, &pbs::WORDS];

/// The submit commands of schedulers that runbook cannot follow, and the schedulers' names.
const FOREIGN: [(&str, &str); 5] = [
    ("bsub", "LSF"),
    ("condor_submit", "HTCondor"),
    ("condor_submit_dag", "HTCondor"),
    ("oarsub", "OAR"),
    ("pjsub", "Fujitsu TCS"),
];

/// What those print for a new job, by how the line starts and what it holds.
const FOREIGN_ANNOUNCEMENTS: [(&str, &str, &str); 3] = [
    ("Job <", "> is submitted to ", "LSF"),
    ("", " job(s) submitted to cluster ", "HTCondor"),
    ("Your job", " has been submitted", "Grid Engine"),
];

fn any(program: &str, list: fn(&Words) -> &[&str]) -> bool {
    WORDS.iter().any(|words| list(words).contains(&last_part(program)))
}

/// `program` may have its folder, here and below.
pub fn asks_for_a_job(program: &str) -> bool {
    any(program, |words| words.job_commands)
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

pub fn cancel_commands() -> [&'static str; 2] {
    WORDS.map(|words| words.cancel)
}

/// The scheduler that a command line submits to, if runbook cannot follow that one.
pub fn foreign_submission(words: &[&str]) -> Option<&'static str> {
    match words {
        [program, "batch" | "submit", ..] if last_part(program) == "flux" => Some("Flux"),
        [program, ..] => FOREIGN.iter().find(|(name, _)| *name == last_part(program)).map(|(_, scheduler)| *scheduler),
        [] => None,
    }
}

/// Likewise, by a line of output.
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
