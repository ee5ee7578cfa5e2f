//! Whether the output on a page agrees with the live output.
//!
//! Only the live output is searched for values that change from run to run. Where it has such a value, the page may
//! show any word. So a page never needs wildcards.

mod arrange;
mod chatter;
mod pattern;
pub mod remarks;
mod rules;
mod tables;
mod volatile;

pub use rules::Rules;
use std::cell::{LazyCell, RefCell};
use std::collections::HashMap;

use arrange::arranged;
pub use chatter::matters;
use pattern::Pattern;
use remarks::Remark;

use crate::guide::Step;

pub fn agrees(page: &[&str], live: &[&str], rules: Rules) -> bool {
    if rules.exact {
        // `--update` indents a line that would be taken for something else.
        let same = |shown: &str, line: usize| {
            [Some(shown), shown.strip_prefix(super::update::INDENT)].contains(&Some(live[line]))
        };
        let page: Vec<&str> = page.iter().map(|line| line.trim_end()).skip_while(|line| line.is_empty()).collect();
        return arranged(
            &page[..page.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)],
            live,
            rules,
            same,
        );
    }
    let counts = |line: &&str| matters(line) && !(rules.backgrounds && chatter::is_job_number(line));
    let [page, live] = [page, live].map(|lines| lines.iter().copied().filter(counts).collect::<Vec<_>>());
    let same_words = |shown: &str, line: usize| shown.split_whitespace().eq(live[line].split_whitespace());
    if arranged(&page, &live, rules, same_words) || masked(&page, &live, rules) {
        return true;
    }
    if !live.iter().any(|line| line.contains("STATE") || line.starts_with("| Processes:")) {
        return false;
    }
    let [page, live] = [page, live].map(|lines| tables::without_load(&lines));
    let [page, live] = [&page, &live].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    masked(&page, &live, rules)
}

/// The author's remarks below one of a step's commands, or for `None` in its `output` block.
pub fn remarks_in(step: &Step, command: Option<usize>, live: &[&str], rules: Rules) -> Vec<Remark> {
    let is_above_a_command = command.is_some_and(|index| index + 1 < step.commands().len());
    remarks::find(&step.shown_at(command), live, is_above_a_command, |shown, line| agrees(&[shown], &[line], rules))
}

fn masked(page: &[&str], live: &[&str], rules: Rules) -> bool {
    let tables = LazyCell::new(|| tables::tables_of(live));
    let patterns = RefCell::new(HashMap::new());
    arranged(page, live, rules, |shown, line| {
        let text = live[line];
        let own = rules.volatile.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range());
        let pattern = || {
            Pattern::new(
                text,
                volatile::spans(text, live.get(line + 1).unwrap_or(&""), tables.at(line), rules.words),
                own.collect(),
            )
        };
        // A `volatile` pattern may match only on the page, at a place where this run printed nothing.
        let unmasked =
            || rules.volatile.iter().fold(shown.to_owned(), |shown, mask| mask.replace_all(&shown, "").into_owned());
        let mut patterns = patterns.borrow_mut();
        let pattern = patterns.entry(line).or_insert_with(pattern);
        pattern.matches(shown) || !rules.volatile.is_empty() && pattern.matches(&unmasked())
    })
}

#[cfg(test)]
mod tests;
