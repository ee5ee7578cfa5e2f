//! Matches the lines on a page to the live ones, in order or not. A line of `...` stands for any lines.

use std::cell::Cell;

use super::Rules;
use super::matching::each_has_its_own;

/// The line that stands for any lines.
pub const ELLIPSIS: &str = "...";

/// The most pairs of lines to compare. Both searches can take the product of the two lengths. A search that reaches
/// this limit counts as no match.
const MOST_TRIES: usize = 5_000_000;

/// If the page's lines match the `live` ones, returns each with the index of its live line. `same` compares such a
/// pair.
pub fn arranged<'p>(
    page: &[&'p str],
    live: &[&str],
    rules: Rules,
    same: impl Fn(&str, usize) -> bool,
) -> Option<Vec<(&'p str, usize)>> {
    let (count, tries) = (live.len(), Cell::new(0));
    let same = |shown: &str, line| tries.replace(tries.get() + 1) < MOST_TRIES && same(shown, line);
    let runs: Vec<&[&str]> = page.split(|line| line.trim() == ELLIPSIS).collect();
    let shown: usize = runs.iter().map(|run| run.len()).sum();
    if shown > count || runs.len() == 1 && shown < count {
        return None;
    }
    if rules.unordered {
        // When both sides are sorted, the first free line is nearly always the match.
        let (mut page, mut order) = (runs.concat(), Vec::from_iter(0..count));
        page.sort_by_key(|line| line.trim_start());
        order.sort_by_key(|line| live[*line].trim_start());
        let taken_by = each_has_its_own(&page, count, &|shown, place| same(shown, order[place]))?;
        return Some(taken_by.into_iter().zip(order).filter_map(|(shown, line)| Some((page[shown?], line))).collect());
    }
    let lies_at = |run: &[&str], start: usize| run.iter().enumerate().all(|(offset, line)| same(line, start + offset));
    let (mut pairs, mut from) = (Vec::with_capacity(shown), 0);
    let end = count - runs.last()?.len();
    for (index, run) in runs.iter().enumerate() {
        let mut starts = match index {
            0 => 0..1,
            _ if index + 1 == runs.len() => end..end + 1,
            _ => from..(end + 1).saturating_sub(run.len()),
        };
        let start = starts.find(|start| lies_at(run, *start))?;
        from = start + run.len();
        pairs.extend(run.iter().copied().zip(start..));
    }
    Some(pairs)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::{MOST_TRIES, Rules, arranged};

    /// Whether the lines agree, and how many pairs were tried.
    fn tried(page: &[&str], live: &[&str], unordered: bool) -> (bool, usize) {
        let tries = Cell::new(0);
        let same = |shown: &str, line: usize| {
            tries.set(tries.get() + 1);
            shown == live[line]
        };
        (arranged(page, live, Rules { unordered, ..Rules::default() }, same).is_some(), tries.get())
    }

    #[test]
    fn shuffled_lines_are_tried_once_each() {
        let numbers: Vec<String> = (0..4000).map(|number| number.to_string()).collect();
        let page: Vec<&str> = numbers.iter().map(String::as_str).collect();
        let live: Vec<&str> = (0..4000).map(|index| page[index * 7 % 4000]).collect();
        assert_eq!(tried(&page, &live, true), (true, 4000));
    }

    #[test]
    fn a_search_without_end_is_given_up_as_a_difference() {
        let page = [vec!["..."], vec!["a"; 2000], vec!["b", "..."]].concat();
        assert_eq!(tried(&page, &vec!["a"; 40_000], false), (false, MOST_TRIES));
    }
}
