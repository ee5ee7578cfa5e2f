//! Batch scripts that end while their work still runs in the background.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::bash::Simple;
use crate::diagnostic::Diagnostic;
use crate::example::is_gap;
use crate::example::passage::{Kind, Passage};
use crate::guide::Action;
use crate::names::is_in;

/// These end at once, or do not wait for the work.
const BRIEF: &str = ": [ cat cd date echo exit export hostname let ls mkdir printf pwd set sleep test touch true unset";

pub fn unawaited(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let is_submitted = page.step_of(listing).is_some_and(|step| step.action == Action::Submit);
    if !is_submitted && !listing.example.headers.iter().any(|header| header.has_shebang || header.has_commands) {
        return Vec::new();
    }
    let scripts = listing.example.passages.iter().filter(|passage| passage.kind != Kind::Typed);
    let warning = Diagnostic::warning("the job ends before this background command does, and the scheduler kills it")
        .help("add `wait` at the end of the script");
    let finding = |passage| Some(page.finding(Code::MissingWait, &last_unawaited(passage)?, warning.clone()));
    scripts.filter(|passage| passage.line.backgrounds).filter_map(finding).collect()
}

/// The last `&`, unless what follows it waits, or is work of its own such as the client of a server.
fn last_unawaited(passage: &Passage) -> Option<std::ops::Range<usize>> {
    let (text, commands) = (&passage.text, &passage.line.commands);
    let is_sign = |at: &usize| {
        passage.is_bare(*at)
            && !text[..*at].ends_with(['&', '>', '<', '|', '\\'])
            && !text[at + 1..].starts_with(['&', '>'])
    };
    let at = text.rmatch_indices('&').map(|(at, _)| at).find(is_sign)?;
    let (before, after): (Vec<&Simple>, Vec<&Simple>) = commands.iter().partition(|command| command.at < at);
    let started = before.iter().rfind(|command| !command.status_is_dropped)?;
    let is_brief = |command: &&Simple| {
        is_in(BRIEF, command.program()) || command.words == started.words || is_sibling(command, started)
    };
    let waits = commands.iter().any(|command| {
        ["wait", "trap"].contains(&command.program()) && (command.at > at || command.program() == "trap")
    });
    (!waits && after.iter().all(is_brief) && !text[at..].lines().any(is_gap)).then(|| passage.span(at..at + 1))
}

/// As in `srun ./solve a &` and `srun ./solve b`.
fn is_sibling(one: &Simple, other: &Simple) -> bool {
    one.words.len() == other.words.len()
        && one.words.len() > 2
        && one.words[..one.words.len() - 1] == other.words[..one.words.len() - 1]
}
