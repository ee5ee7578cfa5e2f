//! What a caller says of a line that it has typed, and what it hears back.

use std::time::{Duration, Instant};

/// Sees a command's output, and decides how long it may go on.
pub trait Watcher {
    fn output(&mut self, text: &str);

    /// The output has stopped for now, and this is its last line.
    fn rests_at(&mut self, _line: &str) {}

    /// Called several times a second. False gives up on the command, which is left running.
    fn goes_on(&mut self) -> bool;

    /// The line to give a command that asks whether it may cancel jobs.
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
    /// The hooks find this in `$__rb_label` while the line runs. It is 0 for runbook's own scripts.
    pub label: usize,
    /// A pattern for the names of the variables that [`Session::variables`](super::Session::variables) is to give.
    pub variables: &'a str,
    /// The line may turn line editing on.
    pub may_set_options: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Nested,
    /// By `exec`.
    Replacing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The same shell prompts again.
    Status(i32),
    /// A new shell is open.
    Entered,
    /// The shell ended, and one around it prompts, with this status of the command that had opened it.
    Left(i32),
    /// The outermost shell ended.
    Closed(Option<i32>),
    /// The shell had ended before it read the line, which did not run anywhere.
    Lost,
    /// A program waits at one of the expected prompts.
    AtPrompt,
    /// It waits for input after printing this, and is still running.
    Question(String),
    /// A shell opened that cannot be followed, and is still running.
    Unsupported(String),
    /// The watcher gave up.
    Stopped,
}

/// Keeps the output, for a while or until a signal comes.
pub(super) struct Bounded {
    pub text: String,
    deadline: Instant,
    /// What counts the signals received, and its count when the wait began.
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
