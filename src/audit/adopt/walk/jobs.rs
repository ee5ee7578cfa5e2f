//! What stands in the way of the scheduler's own commands.

use super::outside::risk_of;
use crate::audit::adopt::dry;
use crate::audit::adopt::obstacle::Obstacle;
use crate::audit::adopt::placeholders::is_job_variable;
use crate::audit::adopt::workspace::Workspace;
use crate::names::{is_in, last_part};
use crate::placeholder::{is_job_id, looks_made_up};
use crate::scheduler::WORDS;
use crate::scheduler::request::Request;
use crate::scheduler::words::{interactive_commands, only_shows};

/// `words` are a command that asks for a job, up to its operands.
pub fn of_options(workspace: &Workspace, words: &[&str], request: Option<&Request>) -> Vec<Obstacle> {
    let awaited = request.iter().flat_map(|own| own.options.iter().filter_map(|given| dry::awaited(own, given)));
    let ids = awaited.flat_map(|value| value.split([':', ',', '?'])).filter(|id| id.parse::<u64>().is_ok());
    let examples = ids.filter(|id| !workspace.shell.ids.iter().any(|own| own == id));
    let inline = WORDS.iter().find_map(|known| (known.inline_script)(words)).unwrap_or_default();
    let options =
        Vec::from_iter(words[1..].iter().copied().filter(|word| inline.is_empty() || !word.ends_with(inline)));
    examples.map(|id| Obstacle::ExampleJob(id.to_owned())).chain(risk_of(workspace, words[0], &options)).collect()
}

/// For a command that asks the scheduler about its queue, or changes a job.
pub fn of_query(workspace: &Workspace, words: &[&str]) -> Vec<Obstacle> {
    let ids = words[1..].iter().map(|word| word.rsplit(['=', ':', 'j']).next().unwrap_or(word));
    let ids: Vec<&str> = ids
        .filter_map(|word| word.split(['_', '.', '[', ',']).next())
        .filter(|id| id.len() > 2 && id.parse::<u64>().is_ok())
        .collect();
    let names_the_last = workspace.shell.has_job
        && words.iter().any(|word| word.contains('<') || is_job_id(word) || is_job_variable(word));
    let is_known = |id: &str| {
        workspace.shell.ids.iter().any(|own| own == id) || only_shows(words) && workspace.fills.has_value(id)
    };
    let examples = Vec::from_iter(ids.iter().filter(|id| !is_known(id)));
    let mut found = Vec::from_iter(examples.into_iter().map(|id| Obstacle::ExampleJob((*id).to_owned())));
    if !only_shows(words) && ids.is_empty() && !names_the_last && !matches!(words, [_, "--version" | "--help" | "-V"]) {
        found.push(Obstacle::Risk(format!("this `{}` may change or name other jobs", words[0])));
    }
    found
}

/// The words of a query that stand for a name of the reader's.
pub fn stand_ins<'w>(words: &[&'w str]) -> Vec<&'w str> {
    // The words after `scontrol show` are the scheduler's own, however they look.
    let is_stand_in = |word: &str| {
        word.contains('[')
            || word.contains('$') && !word.contains("USER")
            || word.len() > 1 && looks_made_up(word) && !words.contains(&"show")
    };
    words[1..].iter().copied().filter(|word| !word.starts_with('-') && is_stand_in(word)).collect()
}

pub fn opens_a_shell(words: &[&str]) -> bool {
    interactive_commands(words).any(|command| command.is_empty() || is_a_shell(command))
}

fn is_a_shell(command: &[&str]) -> bool {
    let Some((shell, options)) = command.split_first() else { return false };
    is_in("bash $SHELL", last_part(shell)) && options.iter().all(|option| is_in("-i -l --login", option))
}
