//! Matches the lines on a page to the live ones, in order or not. A line of `...` stands for any lines.

use std::cell::Cell;

use super::Rules;
use crate::verify::output::ELLIPSIS;

/// The most pairs of lines to compare. Both searches can take the product of the two lengths. A search that reaches
/// this limit counts as no match.
const MOST_TRIES: usize = 5_000_000;

/// Whether the page's lines match the `live` ones. `same` compares a line of the page with the live line at an index.
pub fn arranged(page: &[&str], live: &[&str], rules: Rules, same: impl Fn(&str, usize) -> bool) -> bool {
    let (count, tries) = (live.len(), Cell::new(0));
    let same = |shown: &str, line| tries.replace(tries.get() + 1) < MOST_TRIES && same(shown, line);
    let runs: Vec<&[&str]> = page.split(|line| line.trim() == ELLIPSIS).collect();
    let shown: usize = runs.iter().map(|run| run.len()).sum();
    if shown > count || runs.len() == 1 && shown < count {
        return false;
    }
    if rules.unordered {
        // When both sides are sorted, the first free line is nearly always the match.
        let (mut page, mut order) = (runs.concat(), Vec::from_iter(0..count));
        page.sort_by_key(|line| line.trim_start());
        order.sort_by_key(|line| live[*line].trim_start());
        return each_has_its_own(&page, count, &|shown, place| same(shown, order[place]));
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

/// Whether each line of the page can have a live line of its own. A line with a masked value may match several, so an
/// earlier choice may have to be revised.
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
        (arranged(page, live, Rules { unordered, ..Rules::default() }, same), tries.get())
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
