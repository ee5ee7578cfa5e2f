//! The shells of one part of a guide: which are open, and which the guide is in.

use super::terminal::Terminal;
use crate::record::Machine;
use crate::shell::quote;
use crate::verify::account::Given;
use crate::verify::scratch::Scratch;
use crate::verify::{Access, Plan, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    First,
    /// A later login, which reads the profile in the home directory.
    Again,
    /// The guide opened this shell.
    Nested {
        by_ssh: bool,
    },
}

pub struct Shells<'a> {
    pub(super) access: &'a Access<'a>,
    pub plan: &'a Plan<'a>,
    pub(super) scratch: &'a Scratch,
    /// `None` before the first step, and after logging out.
    pub terminal: Option<Terminal>,
    next_login: Login,
    /// The `prompt=` texts that have turned out to be a program's, and not the shell's.
    pub program_prompts: Vec<String>,
    pub given: Given,
    /// The login node's system and scheduler.
    pub machine: Machine,
}

/// Where the guide was before a step.
#[derive(Clone, Debug)]
pub struct Bookmark {
    /// The shells that were open. The list is empty if the step was to log in first.
    pub shells: Vec<String>,
    /// The current directory. `None` if a program, and not the shell, was waiting for the step.
    pub directory: Option<String>,
}

impl Bookmark {
    /// Whether its shell is still among the `open` ones.
    pub fn is_reachable(&self, open: &[String]) -> bool {
        open.starts_with(&self.shells)
    }

    pub fn is_nested(&self) -> bool {
        self.shells.len() > 1
    }
}

impl<'a> Shells<'a> {
    pub fn new(access: &'a Access<'a>, plan: &'a Plan<'a>, scratch: &'a Scratch) -> Self {
        let (program_prompts, given, machine) = Default::default();
        Self { access, plan, scratch, terminal: None, next_login: Login::First, program_prompts, given, machine }
    }

    /// Starts a shell, which is not prepared yet.
    pub fn start(&mut self) -> Result<Login, Stop> {
        let login = std::mem::replace(&mut self.next_login, Login::Again);
        self.terminal = Some(Terminal::open(self.access, self.scratch)?);
        Ok(login)
    }

    /// Fails if the shell that the guide should be in has closed.
    pub fn open_terminal(&mut self) -> Result<&mut Terminal, Stop> {
        let terminal = self.terminal.as_mut().ok_or_else(|| Stop::Fail("no shell is open".to_owned()))?;
        terminal.check()?;
        Ok(terminal)
    }

    /// The terminal, if the guide's shell is at its prompt.
    pub fn idle(&mut self) -> Option<&mut Terminal> {
        self.terminal.as_mut().filter(|terminal| terminal.is_idle())
    }

    /// A name for each open shell, the outermost first.
    pub fn names(&self) -> Vec<String> {
        self.terminal.as_ref().map(Terminal::shells).unwrap_or_default()
    }

    pub fn leave_to(&mut self, depth: usize) {
        if let Some(terminal) = self.terminal.as_mut().filter(|_| depth > 0) {
            terminal.leave_to(depth, self.scratch);
        } else if let Some(terminal) = self.terminal.take() {
            terminal.close(self.scratch);
        }
    }

    pub fn bookmark(&mut self) -> Bookmark {
        let reply = self
            .idle()
            .and_then(|terminal| terminal.ask_builtins("builtin pwd").ok())
            .filter(|text| text.starts_with('/'));
        Bookmark { directory: reply.map(|text| text.trim_end_matches('\n').to_owned()), shells: self.names() }
    }

    /// The place of the first step, in the login shell that is open.
    pub fn first_bookmark(&self) -> Bookmark {
        Bookmark { shells: self.names().into_iter().take(1).collect(), directory: Some(self.scratch.home.clone()) }
    }

    /// Runs builtins in the guide's shell, and returns whether they print anything.
    pub fn prints(&mut self, script: &str) -> bool {
        self.idle().is_some_and(|terminal| terminal.ask_builtins(script).is_ok_and(|text| !text.is_empty()))
    }

    /// Goes back to the bookmark's directory. Returns whether the guide is now where the bookmark says.
    pub fn enter_directory(&mut self, bookmark: &Bookmark) -> bool {
        let has_moved = bookmark.directory.as_ref().zip(self.terminal.as_mut()).is_none_or(|(directory, terminal)| {
            let script = format!(r#"[[ $PWD == {0} ]] || builtin cd -- {0}"#, quote(directory));
            terminal.source(&script).is_ok_and(|reply| reply.status == 0)
        });
        has_moved && self.names() == bookmark.shells
    }

    /// Notices the shells that have closed while nothing was typed, as an allocation does at its time limit.
    pub fn notice_closed(&mut self) {
        let _ = self.idle().map(|terminal| terminal.ask_builtins(":"));
    }
}
