//! Keeps the lines of a run in the order of its guides, however they run.

use std::collections::BTreeMap;

/// Lines have a numbered place. Those of the first place that is still open are shown at once, and the others wait.
pub struct Log<Line> {
    current: usize,
    /// The lines of each later place, and whether it has closed.
    waiting: BTreeMap<usize, (Vec<Line>, bool)>,
}

impl<Line> Log<Line> {
    pub fn new() -> Self {
        Self { current: 0, waiting: BTreeMap::new() }
    }

    pub fn is_due(&self, place: usize) -> bool {
        place <= self.current
    }

    /// Returns the lines to show now.
    pub fn add(&mut self, place: usize, lines: Vec<Line>, closes: bool) -> Vec<Line> {
        if place < self.current {
            return lines;
        }
        let entry = self.waiting.entry(place).or_default();
        entry.0.extend(lines);
        entry.1 |= closes;
        let mut due = Vec::new();
        while let Some((lines, has_closed)) = self.waiting.remove(&self.current) {
            due.extend(lines);
            if !has_closed {
                break;
            }
            self.current += 1;
        }
        due
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_later_place_waits_for_those_before_it() {
        let mut log = super::Log::new();
        let added = [(2, "e", false), (0, "a", false), (1, "c", false), (1, "d", true), (0, "b", true), (2, "f", true)];
        let shown = added.map(|(place, line, closes)| log.add(place, vec![line], closes).concat());
        assert_eq!(shown, ["", "a", "", "", "bcde", "f"]);
    }
}
