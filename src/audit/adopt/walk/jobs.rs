//! Follows the scheduler's commands on paper.

use super::Walk;
use crate::audit::adopt::dry;
use crate::audit::adopt::obstacle::Obstacle;
use crate::audit::adopt::placeholders::is_job_variable;
use crate::bash::Simple;
use crate::names::{is_in, last_part};
use crate::placeholder::{is_job_id, looks_made_up};
use crate::scheduler::WORDS;
use crate::scheduler::request::{Request, Word, operands};
use crate::scheduler::words::{interactive_commands, only_shows};

impl Walk<'_, '_> {
    pub(super) fn job(&mut self, words: &[Word], simple: &Simple) {
        self.workspace.shell.has_job = true;
        let request = Request::of_command(words, false);
        let rest = operands(words, request.as_ref());
        let awaited = request.iter().flat_map(|own| own.options.iter().filter_map(|given| dry::awaited(own, given)));
        let ids = awaited.flat_map(|value| value.split([':', ',', '?'])).filter(|id| id.parse::<u64>().is_ok());
        let examples = ids.filter(|id| !self.workspace.shell.ids.iter().any(|own| own == id));
        self.found.extend(examples.map(|id| Obstacle::ExampleJob(id.to_owned())));
        let all: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let options = &all[1..all.len() - rest.len()];
        let inline = WORDS.iter().find_map(|known| (known.inline_script)(&all)).unwrap_or_default();
        let options =
            Vec::from_iter(options.iter().copied().filter(|word| inline.is_empty() || !word.ends_with(inline)));
        self.may_write_to(all[0], self.outside_among(&options));
        let submitter = WORDS.iter().find(|known| known.submit == last_part(all[0]));
        let opens = interactive_commands(&all).any(|command| command.is_empty() || is_a_shell(command));
        match (submitter, rest.first()) {
            _ if opens => {}
            (Some(known), _) if let Some(commands) = (known.inline_script)(&all) => self.inline(commands),
            (Some(_), Some(script)) => self.run(&script.text),
            (None, Some(_)) => self.command(rest, simple),
            (_, None) if simple.fed => {}
            (_, None) => self.found.push(Obstacle::other(format!("this `{}` names nothing to run", all[0]))),
        }
    }

    /// A command that asks the scheduler about its queue, or changes a job.
    pub(super) fn query(&mut self, words: &[&str]) {
        let ids = words[1..].iter().map(|word| word.rsplit(['=', ':', 'j']).next().unwrap_or(word));
        let ids: Vec<&str> = ids
            .filter_map(|word| word.split(['_', '.', '[', ',']).next())
            .filter(|id| id.len() > 2 && id.parse::<u64>().is_ok())
            .collect();
        let names_the_last = self.workspace.shell.has_job
            && words.iter().any(|word| word.contains('<') || is_job_id(word) || is_job_variable(word));
        let is_known = |id: &str| {
            self.workspace.shell.ids.iter().any(|own| own == id)
                || only_shows(words) && self.workspace.fills.has_value(id)
        };
        let examples = Vec::from_iter(ids.iter().filter(|id| !is_known(id)));
        self.found.extend(examples.into_iter().map(|id| Obstacle::ExampleJob((*id).to_owned())));
        if !only_shows(words)
            && ids.is_empty()
            && !names_the_last
            && !matches!(words, [_, "--version" | "--help" | "-V"])
        {
            self.found.push(Obstacle::Risk(format!("this `{}` may change or name other jobs", words[0])));
        }
        // The words after `scontrol show` are the scheduler's own, however they look.
        let is_stand_in = |word: &str| {
            word.contains('[')
                || word.contains('$') && !word.contains("USER")
                || word.len() > 1 && looks_made_up(word) && !words.contains(&"show")
        };
        words[1..]
            .iter()
            .filter(|word| !word.starts_with('-') && is_stand_in(word))
            .for_each(|word| self.stand_in(word));
    }
}

fn is_a_shell(command: &[&str]) -> bool {
    let Some((shell, options)) = command.split_first() else { return false };
    is_in("bash $SHELL", last_part(shell)) && options.iter().all(|option| is_in("-i -l --login", option))
}
