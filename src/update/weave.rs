//! Puts new output among the author's remarks, and says where each old line has gone.

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::guide::remarks::{self, Remark};

/// Changed lines are paired by their likeness, up to this many pairs. More are paired in order.
const MOST_PAIRS: usize = 10_000;

/// The lines that replace those in one place of a page.
#[derive(Default)]
pub struct Woven {
    pub lines: Vec<String>,
    /// For each old line, the index of the line that now stands for it.
    pub moved: Vec<Option<usize>>,
    /// The old and the new index of each line that is the author's.
    pub kept: Vec<(usize, usize)>,
}

pub fn weave(page: &[&str], remarks: &[Remark], live: &[String]) -> Woven {
    let (shown, live) = (remarks::without(page, remarks), Vec::from_iter(live.iter().map(String::as_str)));
    let successors = successors(&shown, &live);
    let mut woven = Woven::default();
    let (mut next_shown, mut remarks) = (0, remarks.iter().peekable());
    // The index that each live line has got.
    let mut placed: Vec<usize> = Vec::new();
    let mut place_until = |woven: &mut Woven, end: usize| {
        for line in &live[placed.len().min(end)..end] {
            placed.push(woven.lines.len());
            woven.lines.push((*line).to_owned());
        }
    };
    let mut lost = Vec::new();
    for (line, text) in page.iter().enumerate() {
        let column = remarks.next_if(|remark| remark.line == line).map(|remark| remark.column);
        if column == Some(0) {
            // A remark stays before all output, after all of it, or above the line that it was above.
            let next = successors[next_shown..].iter().flatten().next().copied().unwrap_or(live.len());
            place_until(&mut woven, if next_shown == 0 && !shown.is_empty() { 0 } else { next });
            woven.kept.push((line, woven.lines.len()));
            woven.moved.push(Some(woven.lines.len()));
            woven.lines.push((*text).to_owned());
            continue;
        }
        let (successor, note) = (successors[next_shown], &text[column.unwrap_or(text.len())..]);
        match successor {
            Some(successor) => {
                place_until(&mut woven, successor + 1);
                woven.lines.last_mut().into_iter().for_each(|last| last.push_str(note));
            }
            None if note.is_empty() => {}
            None => woven.lines.push(format!("# {}", note.trim_start().trim_start_matches("# "))),
        }
        woven.moved.push(successor.map(|_| woven.lines.len() - 1));
        if successor.is_none_or(|successor| live[successor] != shown[next_shown]) {
            lost.push((line, shown[next_shown]));
        }
        next_shown += 1;
    }
    place_until(&mut woven, live.len());
    // A line may have changed places with others.
    for (line, text) in lost {
        if let Some(same) = live.iter().position(|line| *line == text) {
            woven.moved[line] = Some(placed[same]);
        }
    }
    woven
}

/// For each old line, the new line that is equal to it or has replaced it. The order of the lines is kept.
fn successors(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (from, to) = (operation.old_range(), operation.new_range());
        let is_uneven = matches!(operation, DiffOp::Replace { .. }) && from.len() != to.len();
        let pairs = if is_uneven && from.len() * to.len() <= MOST_PAIRS {
            most_alike(&old[from.clone()], &new[to.clone()])
        } else {
            (0..from.len().min(to.len())).map(|line| (line, line)).collect()
        };
        pairs.into_iter().for_each(|(old, new)| successors[from.start + old] = Some(to.start + new));
    }
    successors
}

/// The pairs of lines, in order, whose likeness has the greatest sum.
fn most_alike(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    // Lines with nothing in common still make a pair.
    let likeness = |one: usize, other: usize| 0.01 + strsim::sorensen_dice(old[one], new[other]);
    let mut best = vec![vec![0.0_f64; new.len() + 1]; old.len() + 1];
    for (one, other) in (0..old.len()).rev().flat_map(|one| (0..new.len()).rev().map(move |other| (one, other))) {
        let paired = likeness(one, other) + best[one + 1][other + 1];
        best[one][other] = paired.max(best[one + 1][other]).max(best[one][other + 1]);
    }
    let (mut one, mut other, mut pairs) = (0, 0, Vec::new());
    while one < old.len() && other < new.len() {
        if best[one][other] <= likeness(one, other) + best[one + 1][other + 1] {
            pairs.push((one, other));
            (one, other) = (one + 1, other + 1);
        } else if best[one][other] <= best[one + 1][other] {
            one += 1;
        } else {
            other += 1;
        }
    }
    pairs
}
