//! Questions for the login node that are gathered first, and then asked several at a time.
//!
//! A page is judged until it asks nothing new. A question with no answer yet gives [`Reason::Pending`].

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::login::Login;
use super::reason::Reason;
use crate::shell::{Reply, quote};

/// The scripts of one batch are all one command line for bash.
const MOST_IN_A_BATCH: usize = 200;
/// How many seconds a question may take, if it starts programs.
pub const PROGRAM_SECONDS: u32 = 120;
/// And if it only looks at files.
pub const FILE_SECONDS: u32 = 10;

pub struct Questions<'a> {
    pub login: &'a Login,
    /// `None` while a question waits.
    answers: RefCell<HashMap<String, Option<Answered>>>,
    waiting: RefCell<Vec<(String, u32)>>,
    is_pending: Cell<bool>,
}

#[derive(Clone)]
pub struct Answered {
    /// `None` if the script was stopped at its time limit.
    pub status: Option<i32>,
    pub text: String,
}

impl<'a> Questions<'a> {
    pub fn new(login: &'a Login) -> Self {
        Self { login, answers: RefCell::default(), waiting: RefCell::default(), is_pending: Cell::default() }
    }

    pub fn ask(&self, script: &str) -> Result<Reply, Reason> {
        let Answered { status, text } = self.ask_within(script, PROGRAM_SECONDS)?;
        Ok(Reply { status: status.ok_or(Reason::NoAnswer)?, text })
    }

    pub fn ask_within(&self, script: &str, seconds: u32) -> Result<Answered, Reason> {
        let mut answers = self.answers.borrow_mut();
        match answers.get(script) {
            Some(Some(answered)) => return Ok(answered.clone()),
            _ if self.login.is_down() => return Err(Reason::Unavailable),
            Some(None) => {}
            None => {
                answers.insert(script.to_owned(), None);
                self.waiting.borrow_mut().push((script.to_owned(), seconds));
            }
        }
        self.is_pending.set(true);
        Err(Reason::Pending)
    }

    /// Whether the item that is being judged waits for an answer. What depends on that answer is not worth asking.
    pub fn is_pending(&self) -> bool {
        self.is_pending.get()
    }

    /// Judges each item again and again, until all that it asks has been answered.
    pub fn settle<'i, I, T>(&self, items: &'i [I], mut judge: impl FnMut(&'i I) -> T) -> Vec<T> {
        let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
        while results.iter().any(Option::is_none) {
            for (item, result) in items.iter().zip(&mut results).filter(|(_, result)| result.is_none()) {
                self.is_pending.set(false);
                *result = Some(judge(item)).filter(|_| !self.is_pending());
            }
            while !self.waiting.borrow().is_empty() && !self.login.is_down() {
                self.ask_batch();
            }
        }
        self.is_pending.set(false);
        results.into_iter().flatten().collect()
    }

    pub fn settle_one<T>(&self, mut judge: impl FnMut() -> T) -> T {
        self.settle(&[()], |()| judge()).remove(0)
    }

    fn ask_batch(&self) {
        let (mut waiting, mut answers) = (self.waiting.borrow_mut(), self.answers.borrow_mut());
        let (count, mark) = (waiting.len().min(MOST_IN_A_BATCH), format!("@{:016x} ", fastrand::u64(..)));
        let pairs: String =
            waiting[..count].iter().map(|(script, seconds)| format!(" {seconds} {}", quote(script))).collect();
        let Ok(reply) = self.login.run_now(&format!("__rb_batch {}{pairs}", quote(&mark))) else { return };
        for piece in reply.text.split(&mark).skip(1) {
            let (head, text) = piece.split_once('\n').unwrap_or((piece, ""));
            let (index, status) = head.split_once(' ').unwrap_or_default();
            if let Some((script, _)) = index.parse().ok().and_then(|index: usize| waiting.get(index)) {
                answers.insert(script.clone(), Some(Answered { status: status.parse().ok(), text: text.to_owned() }));
            }
        }
        let before = waiting.len();
        waiting.retain(|(script, _)| answers[script].is_none());
        if waiting.len() == before {
            self.login.go_down(&reply.text);
        }
    }
}
