//! The options for typing a line, and the ways in which the line can end.

use std::time::{Duration, Instant};

/// Sees a command's output, and decides how long it may go on.
pub trait Watcher {
    fn output(&mut self, text: &str);

    /// The output has stopped for now, and this is its last line.
    fn rests_at(&mut self, _line: &str) {}

    /// Called several times a second. Return false to stop waiting for the command, which is left running.
    fn goes_on(&mut self) -> bool;

    /// Returns the reply to a command that asks whether it may cancel jobs.
    fn cancel(&mut self, _words: &[String]) -> String {
        "no".to_owned()
    }
}

/// What to expect of a typed line.
#[derive(Clone, Copy, Default)]
pub struct Typing<'a> {
    pub answers: &'a [(String, String)],
    /// The prompts of programs at which to stop.
    pub prompts: &'a [&'a str],
    pub opening: Option<Opening>,
    /// The command's number, which the hooks find in `$__rb_label` while the line runs. It is 0 for runbook's own
    /// scripts.
    pub label: usize,
    /// A pattern for the names of the variables that [`Session::variables`](super::Session::variables) is to give.
    pub variables: &'a str,
    /// The line may turn line editing on.
    pub may_set_options: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Nested,
    /// The new shell replaces the current one, as with `exec`.
    Replacing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The command ended with this exit code, and the same shell prompts again.
    Status(i32),
    /// A new shell is open.
    Entered,
    /// The shell ended, and an outer one prompts. The exit code is that of the command which had opened the shell.
    Left(i32),
    /// The outermost shell ended.
    Closed(Option<i32>),
    /// The shell had ended before it read the line, which did not run anywhere.
    Lost,
    /// A program waits at one of the expected prompts.
    AtPrompt,
    /// The command printed this and waits for input. It is still running.
    Question(String),
    /// A shell opened that runbook cannot follow. It is still running.
    Unsupported(String),
    /// The watcher gave up.
    Stopped,
}

/// A watcher that collects the output. It gives up at a time limit, at a size limit, or when a signal comes.
pub(super) struct Bounded {
    pub text: String,
    deadline: Instant,
    /// The function that counts the signals received, and its count when the wait began.
    signals: (fn() -> u8, u8),
}

impl Bounded {
    pub const MOST_KEPT: usize = 32 << 20;

    pub fn new(limit: Duration, signals: fn() -> u8) -> Self {
        Self { text: String::new(), deadline: Instant::now() + limit, signals: (signals, signals()) }
    }
}

impl Watcher for Bounded {
    fn output(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn goes_on(&mut self) -> bool {
        let (count, before) = self.signals;
        Instant::now() < self.deadline && self.text.len() < Self::MOST_KEPT && count() == before
    }
}
