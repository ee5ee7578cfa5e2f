//! Lays a page's lines on the live ones: in order or not, with `...` for any lines.

use super::Rules;
use crate::verify::output::ELLIPSIS;

/// Whether the page's lines can be laid on `count` live ones.
pub fn arranged(page: &[&str], count: usize, rules: Rules, same: impl Fn(&str, usize) -> bool) -> bool {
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
