//! Decides which piece of work starts next. It has no clock and runs nothing.

use std::collections::{BTreeSet, VecDeque};

pub struct Line {
    /// Each piece by its number, with the names of what it shares with others.
    waiting: VecDeque<(usize, BTreeSet<String>)>,
    running: Vec<(usize, BTreeSet<String>)>,
    /// The running pieces that wait to be run again with no other beside them, and the one whose turn that is.
    wanting_quiet: VecDeque<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    Start(usize),
    Wait,
    Done,
}

impl Line {
    /// `pieces` are in the order in which they should start.
    pub fn new(pieces: impl IntoIterator<Item = (usize, BTreeSet<String>)>) -> Self {
        Self { waiting: pieces.into_iter().collect(), running: Vec::new(), wanting_quiet: VecDeque::new() }
    }

    pub fn next(&mut self) -> Next {
        let is_free =
            |(_, shares): &(usize, BTreeSet<String>)| self.running.iter().all(|(_, used)| used.is_disjoint(shares));
        let place = self.waiting.iter().position(is_free).filter(|_| self.wanting_quiet.is_empty());
        match place.and_then(|place| self.waiting.remove(place)) {
            Some(piece) => Next::Start(self.running.push_mut(piece).0),
            None if self.waiting.is_empty() => Next::Done,
            None => Next::Wait,
        }
    }

    /// Whether a running piece is now alone. From the first call on, no other starts until it has ended.
    pub fn is_alone(&mut self, piece: usize) -> bool {
        if !self.wanting_quiet.contains(&piece) {
            self.wanting_quiet.push_back(piece);
        }
        self.wanting_quiet.len() == self.running.len() && self.wanting_quiet.front() == Some(&piece)
    }

    pub fn end(&mut self, piece: usize) {
        self.running.retain(|(number, _)| *number != piece);
        self.wanting_quiet.retain(|number| *number != piece);
    }
}

#[cfg(test)]
mod tests {
    use super::{Line, Next};

    fn line(shares: &[&str]) -> Line {
        Line::new(shares.iter().map(|names| names.split_whitespace().map(String::from).collect()).enumerate())
    }

    #[test]
    fn those_that_share_something_take_turns_and_hold_up_no_other() {
        let mut line = line(&["licence", "licence disk", "", "disk"]);
        assert_eq!([(); 4].map(|()| line.next()), [Next::Start(0), Next::Start(2), Next::Start(3), Next::Wait]);
        line.end(0);
        assert_eq!(line.next(), Next::Wait);
        line.end(3);
        assert_eq!([(); 2].map(|()| line.next()), [Next::Start(1), Next::Done]);
    }

    #[test]
    fn those_that_must_run_alone_do_so_one_by_one() {
        let mut line = line(&["", "", "", ""]);
        (0..3).for_each(|piece| assert_eq!(line.next(), Next::Start(piece)));
        assert_eq!((line.is_alone(1), line.is_alone(0), line.next()), (false, false, Next::Wait));
        line.end(2);
        assert_eq!((line.is_alone(0), line.is_alone(1)), (false, true));
        line.end(1);
        assert_eq!((line.is_alone(0), line.next()), (true, Next::Wait));
        line.end(0);
        assert_eq!(line.next(), Next::Start(3));
    }
}
