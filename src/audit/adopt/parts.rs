//! Finds where a page can be parted: at the start of a section into which nothing flows from above.

use std::collections::HashMap;

use super::marker::{Choice, Kind};
use super::walk::needs_no_set_up;
use crate::audit::page::Page;
use crate::example::module_command::{Change, changes};
use crate::example::{Call, Example};
use crate::placeholder::{bracketed, is_job_id};
use crate::scheduler::announced_ids;
use crate::scheduler::words::{asks_for_a_job, is_scheduler_command};

/// The first step whose work a step needs, and the first whose work it may need. Both are indexes among the steps.
#[derive(Clone, Copy)]
struct Reach {
    surely: usize,
    perhaps: usize,
}

/// What the steps so far have left, each with the index of the step that it comes from.
#[derive(Default)]
struct Left {
    /// Files, variables with their `$`, and job ids.
    names: HashMap<String, usize>,
    job: Option<usize>,
    shell: Option<usize>,
    directory: Option<usize>,
    environment: Option<usize>,
    /// A program that may have made any file.
    unknown_files: Option<usize>,
}

/// Sets `begins_part` and `may_need_more`. `steps` are the page's listings that become steps. With `is_trying`, what
/// only may flow holds nothing together, until a step has failed without it.
pub fn cut(page: &Page, steps: &mut [(usize, &mut Choice)], is_trying: bool) {
    let (mut left, mut reaches) = (Left::default(), Vec::new());
    for (number, (index, choice)) in steps.iter().enumerate() {
        let (listing, is_dry) = (&page.listings[*index], choice.is(&Kind::Dry));
        if choice.logs_in {
            (left.shell, left.directory, left.environment) = (None, None, None);
        }
        reaches.push(left.reach(number, &listing.example, &listing.fence.text(), choice));
        if !is_dry {
            left.add(number, &listing.example, choice);
        }
    }
    let (mut first_needed, mut is_free) = (usize::MAX, vec![false; steps.len()]);
    for (number, (reach, (_, choice))) in reaches.iter().zip(steps.iter()).enumerate().rev() {
        first_needed = first_needed.min(if is_trying && !choice.learnt.needs_earlier_steps {
            reach.surely
        } else {
            reach.perhaps
        });
        is_free[number] = first_needed >= number;
    }
    // A dry run blocks nothing, so nothing needs to be parted from one.
    let (mut start, mut may_block, mut section) = (0, false, 0);
    for (number, (index, choice)) in steps.iter_mut().enumerate() {
        let listing = &page.listings[*index];
        if is_free[number] && may_block && listing.section != section && page.source.is_own(listing.fence.open.start) {
            (choice.begins_part, start, may_block) = (true, number, false);
        }
        choice.may_need_more = reaches[number].perhaps < start;
        (may_block, section) = (may_block || !choice.is(&Kind::Dry), listing.section);
    }
}

impl Left {
    fn reach(&self, number: usize, example: &Example, text: &str, choice: &Choice) -> Reach {
        let purges = example.calls.iter().flat_map(changes).next() == Some(Change::Purge);
        let has_modules = example.calls.iter().any(|call| !changes(call).is_empty());
        if choice.is(&Kind::Dry) {
            let perhaps = self.environment.filter(|_| has_modules && !purges).unwrap_or(number);
            return Reach { surely: self.shell.unwrap_or(number), perhaps: perhaps.min(self.shell.unwrap_or(number)) };
        }
        let bare = text.replace("${", "$");
        let words = bare.split(|c: char| !c.is_alphanumeric() && !"_.-$".contains(c));
        let variables = bare.match_indices('$').map(|(at, _)| {
            &bare[at..bare[at + 1..]
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .map_or(bare.len(), |end| at + 1 + end)]
        });
        let numbers = text.split(|c: char| !c.is_ascii_digit());
        let implied = example.calls.iter().filter(|call| call.program() == "make").map(|_| "Makefile");
        let named = words.clone().chain(variables).chain(numbers).chain(implied);
        let named = named
            .filter(|name| !choice.makes.iter().any(|own| own == name))
            .filter_map(|name| self.names.get(name).copied());
        let names_a_job =
            choice.names_the_last_job || words.chain(bracketed(text).map(|span| &text[span])).any(is_job_id);
        let goes_to = example.calls.iter().find_map(target_of_cd);
        let is_relative = |target: &str| !target.starts_with(['/', '~', '$']);
        let stays = choice.directory.is_none() && example.calls.first().and_then(target_of_cd).is_none_or(is_relative);
        let sure =
            [self.job.filter(|_| names_a_job), self.shell, self.directory.filter(|_| stays && goes_to.is_some())];
        let surely = named.chain(sure.into_iter().flatten()).min().unwrap_or(number);
        let asks_the_queue = |call: &Call| is_scheduler_command(call.program()) && !asks_for_a_job(call.program());
        let possible = [
            self.directory.filter(|_| stays),
            self.environment.filter(|_| !purges && !example.calls.iter().all(|call| needs_no_set_up(call.program()))),
            self.environment.filter(|_| !purges && (text.contains('$') || example.calls.is_empty())),
            self.unknown_files.filter(|_| choice.has_guesses),
            self.job.filter(|_| choice.has_guesses || example.calls.iter().any(asks_the_queue)),
        ];
        Reach { surely, perhaps: possible.into_iter().flatten().fold(surely, usize::min) }
    }

    fn add(&mut self, number: usize, example: &Example, choice: &Choice) {
        let shown = example.passages.iter().filter_map(|passage| passage.output.as_ref());
        let ids = shown.flat_map(|output| announced_ids(&output.text, true)).map(String::from);
        self.names.extend(choice.makes.iter().cloned().chain(ids).map(|name| (name, number)));
        if choice.is(&Kind::Submit) || example.calls.iter().any(|call| asks_for_a_job(call.program())) {
            self.job = Some(number);
        }
        self.unknown_files = self.unknown_files.or(choice.has_guesses.then_some(number));
        self.shell = self.shell.or(Some(number)).filter(|_| choice.depth > 0);
        if !choice.is(&Kind::Run) {
            return;
        }
        self.directory = choice.directory.as_ref().map(|_| number).or(self.directory);
        for call in &example.calls {
            match (target_of_cd(call), &changes(call)[..]) {
                (Some(target), _) if target.starts_with(['/', '~', '$']) => self.directory = Some(number),
                (Some(_), _) => self.directory = self.directory.or(Some(number)),
                (_, [Change::Purge, ..]) => self.environment = Some(number),
                (_, []) if !["export", "source", ".", "alias", "set", "ulimit", "umask"].contains(&call.program()) => {}
                _ => self.environment = self.environment.or(Some(number)),
            }
        }
    }
}

fn target_of_cd(call: &Call) -> Option<&str> {
    (call.program() == "cd").then(|| call.arguments().next().unwrap_or("~"))
}
