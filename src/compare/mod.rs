//! Whether the output on a page agrees with the live output.
//!
//! Only the live output is searched for values that change from run to run. Where it has such a value, the page may
//! show any word. So a page never needs wildcards.

mod arrange;
mod chatter;
mod dates;
mod expressions;
mod matching;
mod measurements;
mod names;
mod pattern;
mod round;
mod rules;
mod shapes;
mod tables;
mod volatile;

pub use rules::Rules;
pub use shapes::heading_for;
use std::cell::{LazyCell, OnceCell};

pub use arrange::ELLIPSIS;
use arrange::arranged;
pub use chatter::matters;
use names::Uses;
pub use names::{Kind, Names};
use pattern::Pattern;

use crate::guide::Step;
use crate::guide::remarks::{self, Remark};

pub fn agrees(page: &[&str], live: &[&str], rules: Rules) -> bool {
    if rules.exact {
        // `--update` indents a line that would be taken for something else.
        let same = |shown: &str, line: usize| {
            [Some(shown), shown.strip_prefix(crate::page::INDENT)].contains(&Some(live[line]))
        };
        let page: Vec<&str> = page.iter().map(|line| line.trim_end()).skip_while(|line| line.is_empty()).collect();
        return arranged(
            &page[..page.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)],
            live,
            rules,
            same,
        )
        .is_some();
    }
    let counts = |line: &&str| matters(line) && !(rules.backgrounds && chatter::is_job_number(line));
    let [page, live] = [page, live].map(|lines| lines.iter().copied().filter(counts).collect::<Vec<_>>());
    let same_words = |shown: &str, line: usize| shown.split_whitespace().eq(live[line].split_whitespace());
    if arranged(&page, &live, rules, same_words).is_some() || masked(&page, &live, rules) {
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
    let patterns: Vec<OnceCell<Pattern>> = live.iter().map(|_| OnceCell::new()).collect();
    let pattern = |line: usize| {
        let gaps = || volatile::gaps(live[line], live.get(line + 1).unwrap_or(&""), tables.at(line), rules);
        patterns[line].get_or_init(|| Pattern::new(live[line], gaps()))
    };
    let names_in = |shown: &str, line: usize| {
        // A `volatile` pattern may match only on the page, at a place where this run printed nothing.
        let unmasked =
            || rules.volatile.iter().fold(shown.to_owned(), |shown, mask| mask.replace_all(&shown, "").into_owned());
        pattern(line).matches(shown).or_else(|| rules.volatile.first().and_then(|_| pattern(line).matches(&unmasked())))
    };
    let Some(pairs) = arranged(page, live, rules, |shown, line| names_in(shown, line).is_some()) else { return false };
    let (mut on_page, mut in_live) = (Uses::default(), Uses::default());
    for (shown, line) in pairs.into_iter().filter(|(_, line)| pattern(*line).names().next().is_some()) {
        on_page.note(&pattern(line).rest(), names_in(shown, line).unwrap_or_default());
    }
    // The lines that `...` stands for count too, because any of them might have been the one that is shown.
    let has_names = |line: &usize| rules.names.is_some_and(|names| names.in_line(live[*line]).next().is_some());
    (0..live.len()).filter(has_names).for_each(|line| in_live.note(&pattern(line).rest(), pattern(line).names()));
    on_page.fit(&in_live)
}

#[cfg(test)]
mod tests;
