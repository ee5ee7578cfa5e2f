//! Whether the output on a page agrees with the live output.
//!
//! Only the live side is searched for values that change from run to run. Where it has one, any word on the page will
//! do, so a page never needs wildcards.

mod pattern;
mod tables;
mod volatile;

use std::cell::{LazyCell, RefCell};
use std::collections::HashMap;

use regex::Regex;

use super::output::ELLIPSIS;
use pattern::Pattern;

/// Lines that come and go with the state of the queue or of the shell, by how they start and what they hold.
const CHATTER: [(&str, &str); 16] = [
    ("srun: job ", " queued and waiting"),
    ("srun: job ", " has been allocated"),
    ("srun: Job ", " step creation "),
    ("srun: Step created for ", ""),
    ("salloc: Pending job allocation", ""),
    ("salloc: job ", " queued and waiting"),
    ("salloc: job ", " has been allocated"),
    ("salloc: Granted job allocation", ""),
    ("salloc: Waiting for resource", ""),
    ("salloc: Nodes ", " are ready"),
    ("salloc: Relinquishing job", ""),
    ("salloc: Job allocation ", " has been revoked"),
    ("qsub: waiting for job", ""),
    ("qsub: job ", ""),
    ("Connection to ", " closed."),
    ("Shared connection to ", " closed."),
];

#[derive(Clone, Copy, Default)]
pub struct Rules<'a> {
    pub unordered: bool,
    pub exact: bool,
    pub volatile: &'a [Regex],
    /// This run's hosts, user and job ids.
    pub words: &'a [String],
}

/// Whether a line says anything that a page must show.
pub fn matters(line: &str) -> bool {
    let line = line.trim();
    let is_job_notice = line.starts_with('[')
        && line.split_once(']').is_some_and(|(number, rest)| {
            number[1..].parse::<u32>().is_ok()
                && ["Done ", "Terminated ", "Killed "]
                    .iter()
                    .any(|word| rest.trim_start_matches(['+', '-', ' ']).starts_with(word))
        });
    !(["", "exit", "logout"].contains(&line)
        || is_job_notice
        || CHATTER.iter().any(|(start, inside)| line.starts_with(start) && line.contains(inside)))
}

pub fn agrees(page: &[&str], live: &[&str], rules: Rules) -> bool {
    if rules.exact {
        // `--update` indents a line that would be taken for something else.
        let same = |shown: &str, line: usize| {
            [Some(shown), shown.strip_prefix(super::update::INDENT)].contains(&Some(live[line]))
        };
        let page: Vec<&str> = page.iter().map(|line| line.trim_end()).skip_while(|line| line.is_empty()).collect();
        return arranged(
            &page[..page.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)],
            live.len(),
            rules,
            same,
        );
    }
    let [page, live] = [page, live].map(|lines| lines.iter().copied().filter(|line| matters(line)).collect::<Vec<_>>());
    let same_words = |shown: &str, line: usize| shown.split_whitespace().eq(live[line].split_whitespace());
    if arranged(&page, live.len(), rules, same_words) || masked(&page, &live, rules) {
        return true;
    }
    if !live.iter().any(|line| line.contains("STATE") || line.starts_with("| Processes:")) {
        return false;
    }
    let [page, live] = [page, live].map(|lines| tables::without_load(&lines));
    let [page, live] = [&page, &live].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    masked(&page, &live, rules)
}

fn masked(page: &[&str], live: &[&str], rules: Rules) -> bool {
    let tables = LazyCell::new(|| tables::tables_of(live));
    let patterns = RefCell::new(HashMap::new());
    arranged(page, live.len(), rules, |shown, line| {
        let text = live[line];
        let own = rules.volatile.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range());
        let pattern = || Pattern::new(text, volatile::spans(text, tables.at(line), rules.words), own.collect());
        // A guide's own mask may match on the page alone, where this run printed nothing.
        let unmasked =
            || rules.volatile.iter().fold(shown.to_owned(), |shown, mask| mask.replace_all(&shown, "").into_owned());
        let mut patterns = patterns.borrow_mut();
        let pattern = patterns.entry(line).or_insert_with(pattern);
        pattern.matches(shown) || !rules.volatile.is_empty() && pattern.matches(&unmasked())
    })
}

/// Whether the page's lines can be laid on `count` live ones.
fn arranged(page: &[&str], count: usize, rules: Rules, same: impl Fn(&str, usize) -> bool) -> bool {
    let runs: Vec<&[&str]> = page.split(|line| line.trim() == ELLIPSIS).collect();
    let shown: usize = runs.iter().map(|run| run.len()).sum();
    if shown > count || runs.len() == 1 && shown < count {
        return false;
    }
    if rules.unordered {
        return each_has_its_own(&runs.concat(), count, &same);
    }
    let lies_at = |run: &[&str], start: usize| run.iter().enumerate().all(|(offset, line)| same(line, start + offset));
    let [first, middle @ .., last] = &runs[..] else { return lies_at(page, 0) };
    let (mut from, end) = (first.len(), count - last.len());
    lies_at(first, 0)
        && lies_at(last, end)
        && middle.iter().all(|run| {
            let start = (from..(end + 1).saturating_sub(run.len())).find(|start| lies_at(run, *start));
            start.inspect(|start| from = start + run.len()).is_some()
        })
}

/// A matching in which no live line serves twice. A line with a masked value may suit several, so choices are revised.
fn each_has_its_own(page: &[&str], count: usize, same: &impl Fn(&str, usize) -> bool) -> bool {
    fn place(
        shown: usize,
        page: &[&str],
        taken_by: &mut [Option<usize>],
        tried: &mut [bool],
        same: &impl Fn(&str, usize) -> bool,
    ) -> bool {
        let free = (0..taken_by.len()).find(|line| taken_by[*line].is_none() && same(page[shown], *line));
        let line = free.or_else(|| {
            (0..taken_by.len()).find(|&line| {
                let Some(other) = taken_by[line].filter(|_| !tried[line] && same(page[shown], line)) else {
                    return false;
                };
                tried[line] = true;
                page[other] != page[shown] && place(other, page, taken_by, tried, same)
            })
        });
        line.inspect(|line| taken_by[*line] = Some(shown)).is_some()
    }
    let mut taken_by = vec![None; count];
    (0..page.len()).all(|shown| place(shown, page, &mut taken_by, &mut vec![false; count], same))
}

#[cfg(test)]
mod tests;
